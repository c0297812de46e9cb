package uof

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

// The topics of payloads that a connection makes. A routing key never starts with a slash.
const (
	// topicLink opens a link. Its query holds the settings, and its data the producers.
	topicLink = "/link"
	// topicReply is an answer of the API.
	topicReply = "/reply"
	// topicRefused reports a recovery that did not start. Its data is the cause.
	topicRefused = "/refused"
	// topicAlive is a message from the alives' own queue, which may be ahead of the odds.
	topicAlive = "/alive"
	// topicMark asks for a receipt. Its data is the receipt's ID.
	topicMark = "/mark"
)

// The topics of requests.
const (
	// askRecovery has queries for IDs, and the producer for its stream.
	askRecovery = "recovery"
	// askNames and askLiveNames have resources for IDs. The second is for those that cannot wait.
	askNames, askLiveNames = "names", "live_names"
	// askReceipt tells the connection that all up to a mark is durable.
	askReceipt = "receipt"
)

type decoder struct {
	state
	recorded bool
	parser   parser
	spent    spentText

	// Of the current payload:
	out adapter.Out
	now int64
	// sender is nil for an answer of the API, or a producer that is not followed.
	sender *producer
	// deltaAt and asideAt are the places of those envelopes in out, counted from 1.
	deltaAt, asideAt int
	key              []byte
	specifiers       [][]byte
	// handedBack has the markets that it let go of, and that have a successor.
	handedBack []*market
}

func newDecoder(recorded bool) feed.Decoder {
	d := &decoder{recorded: recorded}
	d.init()
	return d
}

// Decode implements feed.Decoder.
func (d *decoder) Decode(p *feed.Payload) ([]feed.Envelope, error) {
	d.out.Reset()
	d.now = p.Time
	d.sender = nil
	d.deltaAt = 0
	d.asideAt = 0
	var err error
	if strings.HasPrefix(p.Topic, "/") && p.Topic != topicAlive {
		err = d.readOwn(p)
	} else if err = d.readMessage(p); err != nil {
		d.unreadable()
	}
	return d.out.Envelopes, err
}

func (d *decoder) readOwn(p *feed.Payload) error {
	topic, query, _ := strings.Cut(p.Topic, "?")
	values, _ := url.ParseQuery(query) // The connection wrote it.
	switch topic {
	case topicLink:
		return d.openLink(values, p.Data)
	case topicRefused:
		d.refused(values, string(p.Data))
		return nil
	case topicMark:
		d.ask(askReceipt, "", string(p.Data))
		return nil
	}
	return d.readReply(p.Data, values.Get("for"))
}

func (d *decoder) readMessage(p *feed.Payload) error {
	m := &d.parser.message
	err := d.parser.parse(p.Data)
	if p.Problem != "" {
		return errors.New(p.Problem)
	}
	if d.recorded && isReply(m.root) {
		return d.readReply(p.Data, "")
	}
	if err != nil {
		return err
	}
	if !isMessage(m.root) {
		if keyWord(p.Topic, keyType) != string(m.root) {
			return fmt.Errorf("<%.40s> is not a message of the feed", m.root)
		}
		d.omit(unknownMessageType, string(m.root)) // A new type, which its routing key vouches for.
		return nil
	}
	if err := d.dispatch(m, p.Topic); err != nil {
		return fmt.Errorf("<%s>: %w", m.root, err)
	}
	return nil
}

func (d *decoder) dispatch(m *message, routingKey string) error {
	if m.timestamp <= 0 || m.product <= 0 && !isResult(m.root) {
		return errors.New("it lacks its product or timestamp")
	}
	d.hear(m)
	if d.sender == nil && !isResult(m.root) {
		if m.event != nil {
			d.omit(unfollowedProducer, fmt.Sprintf("<%s> of producer %d", m.root, m.product))
		}
		return nil
	}
	switch string(m.root) {
	case "alive":
		d.alive(m, routingKey == topicAlive)
		return nil
	case "snapshot_complete":
		d.snapshotComplete(m)
		return nil
	}
	if err := m.checkIDs(); err != nil {
		return err
	}
	if d.sender != nil {
		// In this order: what is said of another producer's market comes before taking it over.
		d.aside()
		d.delta()
	}
	switch string(m.root) {
	case "odds_change":
		d.oddsChange(m, routingKey)
	case "bet_stop":
		d.betStop(m)
	case "fixture_change":
		d.fixtureChange(m, routingKey)
	default:
		d.result(m, routingKey)
	}
	return nil
}

func isMessage(root []byte) bool {
	switch string(root) {
	case "odds_change", "bet_stop", "fixture_change", "alive", "snapshot_complete":
		return true
	}
	return isResult(root)
}

func isResult(root []byte) bool {
	switch string(root) {
	case "bet_settlement", "bet_cancel", "rollback_bet_settlement", "rollback_bet_cancel":
		return true
	}
	return false
}

// The places of words in a routing key.
const keyType, keySport = 3, 4

func keyWord(key string, place int) string {
	for range place {
		_, key, _ = strings.Cut(key, ".")
	}
	word, _, _ := strings.Cut(key, ".")
	return word
}

// numbered adds an envelope to a producer's stream. A recording has one stream, as a
// market cannot move between two that are both playing.
func (d *decoder) numbered(kind feed.Kind, p *producer) *feed.Envelope {
	if d.recorded {
		p = d.recording()
	}
	p = d.producers.Edit(p.stream)
	if kind == feed.Delta {
		p.Seq++
	}
	e := d.out.Add(kind, p.stream)
	e.Seq = p.Seq
	e.Lagging = p.Up && p.Overdue
	return e
}

// delta returns the sender's envelope for this message.
func (d *decoder) delta() *feed.Envelope {
	if d.deltaAt == 0 {
		e := d.numbered(feed.Delta, d.sender)
		// A recovered or replayed one may have its first date, which is no lateness.
		if m := &d.parser.message; d.recorded || !m.recovered() && !d.account().Replay {
			e.Time = m.timestamp
			e.Backdated = !d.recorded && !d.sender.Up // It may have waited in the spool.
		}
		d.deltaAt = len(d.out.Envelopes)
	}
	return &d.out.Envelopes[d.deltaAt-1]
}

func (d *decoder) aside() *feed.Envelope {
	if d.asideAt == 0 {
		d.out.Add(feed.Aside, "")
		d.asideAt = len(d.out.Envelopes)
	}
	return &d.out.Envelopes[d.asideAt-1]
}

// change starts a change to a market. Only its owner may speak of it in sequence:
// any other stream would take it over.
func (d *decoder) change(m *market) *feed.MarketChange {
	var c *feed.MarketChange
	if d.sender != nil && d.sender.ID == m.Owner {
		c = d.delta().AddMarket()
	} else {
		c = d.aside().AddMarket()
	}
	c.ID = append(c.ID, m.id...)
	return c
}

func (d *decoder) remark(format string, args ...any) {
	d.out.Add(feed.Aside, "").Remark = fmt.Sprintf(format, args...)
}

func (d *decoder) ask(topic, stream, id string) {
	if !d.recorded {
		e := d.aside()
		e.Requests = append(e.Requests, feed.Request{Topic: topic, Stream: stream, IDs: []string{id}})
	}
}
