package kalshi

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// decoder implements feed.Decoder.
type decoder struct {
	adapter.Memory
	recorded bool
	streams  *adapter.Table[stream]
	exchange *adapter.Table[exchangeStatus]
	markets  *adapter.Table[market]
	// unlisted holds what was lately heard of markets that no poll has listed.
	unlisted *adapter.Table[market]
	series   *adapter.Table[restSeries]
	events   *adapter.Table[event]
	games    *adapter.Table[game]
	awaited  adapter.Awaited

	// Of the payload in hand:
	stream *stream
	now    int64
	frame  frame
	out    adapter.Out
	bids   [2][]bid
}

// stream is what the decoder remembers of the feed's one stream.
type stream struct {
	// Epoch counts the book subscriptions. Begun is set while one's link lasts, and
	// Sid is 0 until it is known.
	Epoch uint64 `json:"epoch"`
	Begun bool   `json:"begun,omitempty"`
	Sid   uint64 `json:"sid,omitempty"`
	Seq   uint64 `json:"seq"`
	// Losses counts the times that every book became unreliable.
	Losses uint64 `json:"losses"`

	LifecycleSid uint64 `json:"lifecycle_sid,omitempty"`
	LifecycleSeq uint64 `json:"lifecycle_seq,omitempty"`
	// Polls counts those begun, the last at PolledAt. A lifecycle event may have gone
	// missing if Doubt is set: it is the number of the first poll that will settle that.
	Polls    uint64 `json:"polls,omitempty"`
	PolledAt int64  `json:"polled_at,omitempty"`
	Doubt    uint64 `json:"doubt,omitempty"`
	// HeardSince is the time from which no lifecycle event has been missed.
	HeardSince int64 `json:"heard_since,omitempty"`

	Pricing pricing `json:"pricing,omitzero"`
	// ToldOfTickers and ToldOfTrades keep a remark from being made twice.
	ToldOfTickers bool `json:"told_of_tickers,omitempty"`
	ToldOfTrades  bool `json:"told_of_trades,omitempty"`
}

func newDecoder(recorded bool) *decoder {
	d := &decoder{recorded: recorded}
	d.streams = adapter.NewTable[stream](&d.Memory, "streams")
	d.exchange = adapter.NewTable[exchangeStatus](&d.Memory, "exchange")
	d.markets = adapter.NewTable[market](&d.Memory, "markets")
	d.unlisted = adapter.NewTable[market](&d.Memory, "strangers")
	d.series = adapter.NewTable[restSeries](&d.Memory, "series")
	d.events = adapter.NewTable[event](&d.Memory, "events")
	d.games = adapter.NewTable[game](&d.Memory, "games")
	d.awaited = adapter.NewAwaited(&d.Memory)
	return d
}

// Decode implements feed.Decoder.
func (d *decoder) Decode(p *feed.Payload) (_ []feed.Envelope, err error) {
	d.out.Reset()
	d.stream = d.streams.Edit("")
	d.now = p.Time
	switch topic, ageMS, only := readTopic(p.Topic); topic {
	case topicPing:
		if d.stream.Begun {
			d.numbered(feed.Heartbeat, d.stream.Seq)
		}
	case topicStatus:
		err = d.takeStatus(p)
	case topicPoll:
		d.stream.Polls++
		d.stream.PolledAt = p.Time
		d.forgetUnlisted()
	case topicPolled:
		d.endPoll(string(p.Data) == partialPoll)
	case topicListing, topicReply, topicResults:
		err = d.takeReply(origin{topic, ageMS}, only, p.Data)
	default:
		if err = d.takeFrame(p); err != nil {
			// Pings carry no number, so nothing would show whether this one mattered.
			d.lose()
			d.doubt()
		}
	}
	return d.out.Envelopes, err
}

// Disconnect implements feed.Decoder.
func (d *decoder) Disconnect(string) {
	s := d.streams.Edit("")
	s.Begun = false
	s.Sid = 0
	s.LifecycleSid = 0
	s.LifecycleSeq = 0
}

// Forget implements feed.Decoder.
func (d *decoder) Forget(ticker string) {
	if m := d.markets.Get(ticker); m != nil && m.Result == "" && !d.recorded {
		d.awaited.Add(ticker, ticker)
	}
	d.markets.Delete(ticker)
}

func (d *decoder) takeFrame(p *feed.Payload) error {
	if p.Problem != "" {
		return errors.New(p.Problem)
	}
	f := &d.frame
	if err := f.read(p.Data); err != nil {
		return err
	}
	kind := string(f.kind.Text)
	if kind == "orderbook_snapshot" || kind == "orderbook_delta" {
		return d.takeBook(p.Topic)
	}
	if !d.countOther() {
		return nil
	}
	switch kind {
	case "subscribed":
		return d.takeSubscribed()
	case lifecycleChannel:
		return d.takeLifecycle()
	case "ticker":
		return d.takeTicker()
	case tradeChannel:
		return d.takeTrade()
	case "error":
		failure := readFailure(f.msg)
		d.remark(failure.String())
		if failure.endsSubscription() {
			d.lose()
		}
	case "":
		d.takeCommand(p.Data)
	case "event_fee_update":
		if d.events.GetBytes(f.field("event_ticker").Text) != nil {
			d.request(topicPollSoon, nil)
		}
	case "ok", "unsubscribed", "event_lifecycle":
	default:
		d.out.Report().Omit("unknown_field", fmt.Sprintf("type %.40q", f.kind.Text))
	}
	return nil
}

func (d *decoder) takeSubscribed() error {
	s := d.stream
	channel := d.frame.field("channel")
	sid, err := d.frame.field("sid").Uint()
	switch {
	case err != nil:
		return fmt.Errorf("sid: %w", err)
	case channel.Is(bookChannel) && (d.recorded || sid != s.Sid):
		d.adopt(sid)
	case channel.Is(lifecycleChannel) && (d.recorded || sid != s.LifecycleSid):
		s.LifecycleSid = sid
		s.LifecycleSeq = 0
		s.HeardSince = d.now
	}
	return nil
}

// adopt makes sid the book subscription.
func (d *decoder) adopt(sid uint64) {
	s := d.stream
	s.Begun = s.Begun && s.Sid == 0 && s.Seq == 0
	d.begin()
	s.Sid = sid
}

// begin opens an epoch, unless one is open.
func (d *decoder) begin() {
	if s := d.stream; !s.Begun {
		s.Epoch++
		s.Begun = true
		s.Sid = 0
		s.Seq = 0
		s.Losses++
		d.numbered(feed.Begin, 0)
	}
}

func (d *decoder) lose() {
	d.stream.Losses++
	d.out.Add(feed.Loss, "")
}

func (d *decoder) numbered(kind feed.Kind, seq uint64) *feed.Envelope {
	e := d.out.Add(kind, "")
	e.Epoch = d.stream.Epoch
	e.Seq = seq
	return e
}

func (d *decoder) remark(text string) { d.out.Add(feed.Aside, "").Remark = text }

func (d *decoder) request(topic string, tickers []string) {
	d.out.Add(feed.Aside, "").Requests = []feed.Request{{Topic: topic, IDs: tickers}}
}

// isRepeat is false after a wild number, which would otherwise make repeats of all that follow it.
func isRepeat(seq, last uint64) bool { return seq <= last && !adapter.Renumbered(seq, last) }

// advance takes a number on the book subscription, and reports whether it is new.
// Kalshi never sends a frame again, so nothing waits for a hole to fill.
func (d *decoder) advance(seq uint64) bool {
	s := d.stream
	if isRepeat(seq, s.Seq) {
		d.numbered(feed.Delta, seq) // for the engine to count and drop
		return false
	}
	if seq != s.Seq+1 {
		s.Losses++
		if e := d.numbered(feed.Begin, seq-1); s.Seq > 0 {
			e.Remark = fmt.Sprintf("seq %d came after %d, so every market waits for a snapshot", seq, s.Seq)
		}
	}
	s.Seq = seq
	return true
}

// place gives a book frame its place in the sequence, and reports whether to apply it.
func (d *decoder) place(isSnapshot bool) (bool, error) {
	s := d.stream
	f := &d.frame
	sid, sidErr := f.sid.Uint()
	seq, seqErr := f.seq.Uint()
	if sidErr != nil || seqErr != nil || seq == 0 || f.ticker.Type != wire.String {
		return false, fmt.Errorf("an %s lacks its sid, seq or market_ticker", f.kind.Text)
	}
	// A recording may show a new connection only by its numbers.
	restarted := d.recorded && (sid != s.Sid || isSnapshot && seq == 1 || adapter.Renumbered(seq, s.Seq))
	if restarted || !s.Begun || s.Sid == 0 && sid != 0 {
		d.adopt(sid)
	}
	return sid == s.Sid && d.advance(seq), nil
}

// countOther counts a frame that is not a book's, since replies use up numbers too.
// It reports whether the frame is new.
func (d *decoder) countOther() bool {
	s := d.stream
	f := &d.frame
	if !f.sid.Scalar() || !f.seq.Scalar() {
		return true
	}
	sid, _ := f.sid.Uint() // A number that is unreadable shows as a hole at the next.
	seq, _ := f.seq.Uint()
	// A recording may join connections, on each of which sids start again.
	otherChannel := f.kind.Is("ticker") || f.kind.Is(tradeChannel) || f.kind.Is(lifecycleChannel)
	switch {
	case sid == 0 || seq == 0:
	case sid == s.Sid && !otherChannel:
		if !d.advance(seq) {
			return false
		}
		d.numbered(feed.Delta, seq)
	case sid == s.LifecycleSid && !d.recorded:
		if isRepeat(seq, s.LifecycleSeq) {
			return false
		}
		if seq != s.LifecycleSeq+1 {
			d.remark(fmt.Sprintf("lifecycle seq %d came after %d, so every market waits for REST", seq, s.LifecycleSeq))
			d.lose() // A market may have paused and reopened, which cancels its orders.
			d.doubt()
		}
		s.LifecycleSeq = seq
	}
	return true
}
