package polymarket

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// maxRows bounds the markets that the decoder remembers.
const maxRows = 1_000_000

type decoder struct {
	adapter.Memory
	recorded bool
	streams  *adapter.Table[stream]
	markets  *adapter.Table[market]
	// books is apart from markets because a sequenced price change rewrites its row.
	books   *adapter.Table[book]
	awaited adapter.Awaited
	// numberings has one row, of which learned is a copy.
	numberings *adapter.Table[numbering]
	learned    numbering

	// Of the current payload:
	payload *feed.Payload
	frame   frame
	ladders wire.Reader
	out     adapter.Out
	// positions are those of the price change in hand.
	positions []position
	// linkGap is set if a change to any of the link's markets may have gone missing.
	linkGap bool
}

// stream is one connection, or the recording.
type stream struct {
	// Epoch counts its links.
	Epoch  uint64 `json:"epoch"`
	Seq    uint64 `json:"seq"`
	Linked bool   `json:"linked,omitempty"`
	// Strange is the last unknown event type, which is reported once.
	Strange string `json:"strange,omitempty"`
	// Counters follows the link's numbers under perLink and perLinkWithBooks.
	Counters [2]cursor `json:"counters,omitzero"`
	// Booked and Changed are set once the link has carried a book, and a numbered change.
	Booked  bool `json:"booked,omitempty"`
	Changed bool `json:"changed,omitempty"`
}

// market is what rarely changes about one condition.
type market struct {
	ID string `json:"id"`
	// Tokens lacks the second in a recording that has yet to mention it.
	Tokens [2]string `json:"tokens"`
	// Stream is the only one whose prices count for it.
	Stream string `json:"stream,omitempty"`
	Stage  stage  `json:"stage,omitempty"`
	// Paused is set while Gamma lists it as taking no orders.
	Paused bool `json:"paused,omitempty"`
	// Decided is set once it has a result.
	Decided bool   `json:"decided,omitempty"`
	GammaID string `json:"gamma_id,omitempty"`
}

// stage is how near a market is to its end. The values are stored.
type stage uint8

const (
	listed stage = iota
	// unlisted is missing from Gamma's last poll.
	unlisted
	closed
	// resolved on the market channel's word, which Gamma may not have heard yet.
	resolved
	// settled has Gamma's payouts.
	settled
)

func (m *market) token(id []byte) int {
	for i, token := range &m.Tokens {
		if token != "" && token == string(id) {
			return i
		}
	}
	return -1
}

func newDecoder(recorded bool) *decoder {
	d := &decoder{recorded: recorded}
	d.streams = adapter.NewTable[stream](&d.Memory, "streams")
	d.markets = adapter.NewTable[market](&d.Memory, "markets")
	d.books = adapter.NewTable[book](&d.Memory, "books")
	d.awaited = adapter.NewAwaited(&d.Memory)
	d.numberings = adapter.NewTable[numbering](&d.Memory, "numbering")
	d.numberings.Restored = func(_ string, n *numbering) { d.learned = *n }
	return d
}

// Decode implements feed.Decoder.
func (d *decoder) Decode(p *feed.Payload) ([]feed.Envelope, error) {
	d.payload = p
	d.out.Reset()
	var err error
	switch {
	case p.Topic == topicMarkets:
		err = d.readListings()
	case p.Topic == topicPoll:
		err = d.readPoll()
	case string(p.Data) == "PONG":
		// It can go on for hours after prices have stopped, so it is no sign of life.
	case isNotice(p.Data):
		d.out.Add(feed.Aside, p.Stream).Remark = fmt.Sprintf("Polymarket says %q", p.Data)
	default:
		err = d.readFrame()
	}
	return d.out.Envelopes, err
}

func (d *decoder) readFrame() error {
	p := d.payload
	s := d.streams.Edit(p.Stream)
	if !s.Linked {
		*s = stream{Linked: true, Epoch: s.Epoch + 1, Strange: s.Strange}
		d.out.Add(feed.Begin, p.Stream).Epoch = s.Epoch
	}
	err := d.frame.read(p.Data)
	if p.Problem != "" {
		err = errors.New(p.Problem)
	}
	if err != nil {
		d.out.Add(feed.Loss, p.Stream)
		return err
	}
	e := d.out.Add(feed.Aside, p.Stream)
	e.OpenByDefault = d.recorded
	d.linkGap = false
	for i := range d.frame.events {
		d.readEvent(s, e, &d.frame.events[i])
	}
	if e.Kind == feed.Delta {
		s.Seq++
		e.Epoch = s.Epoch
		e.Seq = s.Seq
	}
	if d.linkGap {
		d.out.Add(feed.Loss, p.Stream).Remark = "seq may count the whole connection's changes, so all its markets wait for new books"
	}
	return nil
}

// readEvent makes e a delta, and so a sign of life, only for an event about a book:
// news of other markets may still come while prices are stuck.
func (d *decoder) readEvent(s *stream, e *feed.Envelope, ev *event) {
	// A first book bears the time of its last change, which says nothing of the link.
	if d.recorded || ev.kind.Is("price_change") {
		e.Time = max(e.Time, ev.time())
	}
	switch string(ev.kind.Text) {
	case "book":
		e.Kind = feed.Delta
		d.replaceBook(s, e, ev)
	case "price_change":
		e.Kind = feed.Delta
		d.changeBook(s, e, ev)
	case "last_trade_price":
		e.Kind = feed.Delta
		d.noteTrade(s, e, ev)
	case "market_resolved":
		if d.recorded {
			e.Kind = feed.Delta // It has a place in the recording's time.
		}
		d.resolve(e, ev)
	case "tick_size_change", "best_bid_ask", "new_market":
	default:
		kind := fmt.Sprintf("%.40q", ev.kind.Text)
		e.Report.Omit("unknown_field", "event_type "+kind)
		if kind != s.Strange {
			s.Strange = kind
			e.Remark = "ignored a message of the unknown event_type " + kind
		}
	}
}

// Disconnect implements feed.Decoder.
func (d *decoder) Disconnect(name string) {
	for key := range d.streams.Keys() {
		if name == "" || name == key {
			d.streams.Edit(key).Linked = false
		}
	}
}

// Forget implements feed.Decoder.
func (d *decoder) Forget(id string) {
	if m := d.markets.Get(id); m != nil && !m.Decided && m.Stage != settled && !d.recorded {
		d.awaited.Add(id, cmp.Or(m.GammaID, id))
	}
	d.markets.Delete(id)
	d.books.Delete(id)
}

// marketOf returns the market that an event names, or nil.
func (d *decoder) marketOf(ev *event) *market {
	if len(ev.market.Text) == shortIDBytes {
		return d.markets.Get(paddedID(string(ev.market.Text)))
	}
	return d.markets.GetBytes(ev.market.Text)
}

func (m *market) change(e *feed.Envelope) *feed.MarketChange {
	c := e.AddMarket()
	c.ID = append(c.ID, m.ID...)
	return c
}

func (m *market) selection(c *feed.MarketChange, token int) *feed.SelectionChange {
	s := c.AddSelection()
	s.ID = append(s.ID, m.Tokens[token]...)
	return s
}
