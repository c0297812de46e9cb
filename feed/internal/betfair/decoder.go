// Package betfair connects to Betfair's Exchange Stream API, and reads it and the
// historical files that share its format.
//
// Betfair has no sequence number: order and completeness rest on TCP. The
// decoder numbers the messages itself, and declares a loss when it cannot read
// one.
package betfair

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// maxSegmentBytes bounds a message that comes in segments.
const maxSegmentBytes = 128 << 20

// maxConflateMS is the most that a subscription can ask for. Betfair imposes more
// on a delayed app key.
const maxConflateMS = 120_000

// Decoder implements feed.Decoder.
type Decoder struct {
	adapter.Memory
	recorded bool
	streams  *adapter.Table[stream]
	// unnamed has the markets whose names have been asked for and have not come.
	unnamed *adapter.Table[struct{}]
	message message
	// Decode returns single for a message, whose envelope that is, and out for anything else.
	single [1]feed.Envelope
	out    []feed.Envelope
}

// stream is what the decoder remembers of one connection or file.
type stream struct {
	// Epoch counts the subscriptions that began with an image.
	Epoch uint64 `json:"epoch"`
	Seq   uint64 `json:"seq"`
	// Subscription is the id that current messages carry.
	Subscription uint64 `json:"subscription,omitempty"`
	// Interrupted is set from a disconnect to the next image or catch-up.
	Interrupted bool `json:"interrupted,omitempty"`
	// Lost is set from an unreadable message to the next image. A catch-up would
	// patch a state that we do not have.
	Lost bool `json:"lost,omitempty"`
	// Delayed is set while a live subscription's prices are minutes old.
	Delayed bool `json:"delayed,omitempty"`
	// Segments holds the start of a message. One market may be split over
	// several, so nothing is applied before the last.
	Segments [][]byte `json:"segments,omitempty"`

	// Criteria identifies the subscription. It is empty until a connection has told of
	// one, and so in a recording, which has no use for clocks and nobody to ask for names.
	Criteria string `json:"criteria,omitempty"`
	Clocks   clocks `json:"clocks,omitzero"`
	// ClocksAtMS is when the clocks were sent or when they arrived, whichever is earlier.
	ClocksAtMS int64 `json:"clocks_at_ms,omitempty"`
	// Worked is set once the subscription has brought the markets into sync.
	Worked bool `json:"worked,omitempty"`
	// Virtual is set if the subscription's virtual prices are served first.
	Virtual bool `json:"virtual,omitempty"`
	// Expected and ExpectedSports list the markets and the event types that the next image should have.
	Expected       []string `json:"expected,omitempty"`
	ExpectedSports []string `json:"expected_sports,omitempty"`
}

// NewDecoder returns a Decoder. In a recording, a stream may begin without an
// image, and first sight of a market then counts as one.
func NewDecoder(recorded bool) *Decoder {
	d := &Decoder{recorded: recorded}
	d.message.envelope = &d.single[0]
	d.streams = adapter.NewTable[stream](&d.Memory, "streams")
	d.unnamed = adapter.NewTable[struct{}](&d.Memory, "unnamed")
	return d
}

// Detect reports whether line looks like a Betfair market change message.
func Detect(line []byte) bool { return wire.Find(line, "op").Is("mcm") }

// EventTime returns the publish time of a message in Unix milliseconds, or 0.
func EventTime(line []byte) int64 {
	ms, _ := wire.Find(line, "pt").Time()
	return ms
}

// Decode implements feed.Decoder.
func (d *Decoder) Decode(p *feed.Payload) ([]feed.Envelope, error) {
	d.out = d.out[:0]
	if p.Topic == catalogueTopic {
		err := d.readCatalogue(p)
		return d.out, err
	}
	s := d.streams.Edit(p.Stream)
	complete, err := d.read(s, p)
	if err != nil {
		d.declareLoss(s, p.Stream)
	} else if complete {
		err = d.noteDelay(s)
		if s.Virtual || p.Topic == virtualTopic {
			d.message.preferVirtualPrices()
		}
		if d.number(s, p) {
			return d.single[:], err
		}
	}
	return d.out, err
}

// noteDelay marks every message of a delayed subscription as lagging, and
// returns an error for the one that reveals it.
func (d *Decoder) noteDelay(s *stream) (err error) {
	m := &d.message
	if m.conflateMS.Set && !d.recorded {
		if s.Delayed = m.conflateMS.Value > maxConflateMS; s.Delayed {
			err = fmt.Errorf("the app key is a delayed one (conflateMs is %d), so no market opens: use a live key", m.conflateMS.Value)
		}
	}
	m.envelope.Lagging = m.envelope.Lagging || s.Delayed
	return err
}

// read fills d.message, and reports whether there is one to pass on.
func (d *Decoder) read(s *stream, p *feed.Payload) (complete bool, err error) {
	if p.Problem != "" {
		return false, errors.New(p.Problem)
	}
	if p.Topic == subscriptionTopic {
		return false, d.subscribe(s, p)
	}
	m := &d.message
	m.reset()
	if !m.readPrices(p.Data) {
		m.reset()
		err = m.read(p.Data)
	}
	if err != nil || !m.isChange {
		if m.clockRefused {
			s.Clocks = clocks{}
		}
		return false, err
	}
	if d.superseded(s, m) {
		return false, nil
	}
	return d.join(s, p.Data)
}

// superseded reports whether m belongs to an earlier subscription. Ids start
// again on a new connection, which a recording shows only by its first message.
func (d *Decoder) superseded(s *stream, m *message) bool {
	opens := m.changeType == image || m.changeType == catchUp
	if m.subscription >= s.Subscription || opens && d.recorded {
		s.Subscription = m.subscription
		return false
	}
	return m.subscription != 0
}

// join holds segments back, and reads them as one message when the last comes.
func (d *Decoder) join(s *stream, data []byte) (complete bool, err error) {
	m := &d.message
	begun := len(s.Segments) > 0
	continues := m.segment == middleSegment || m.segment == lastSegment
	switch {
	case m.changeType == heartbeat && m.segment == unsegmented:
		return !begun, nil // It cannot vouch for prices whose changes are held back.
	case continues && !begun:
		return false, errors.New("a segment came without its SEG_START")
	case begun && !continues && m.changeType != image:
		return false, errors.New("a segmented message has no SEG_END")
	case !continues:
		s.Segments = nil
	}
	if m.segment == unsegmented {
		return true, nil
	}
	s.Segments = append(s.Segments, slices.Clone(data))
	if m.segment != lastSegment {
		return false, checkSize(s.Segments)
	}
	m.reset()
	for _, segment := range s.Segments {
		if err := m.read(segment); err != nil {
			return false, err
		}
	}
	s.Segments = nil
	return true, nil
}

func checkSize(segments [][]byte) error {
	size := 0
	for _, segment := range segments {
		size += len(segment)
	}
	if size > maxSegmentBytes {
		return fmt.Errorf("a segmented message is larger than %d MiB", maxSegmentBytes>>20)
	}
	return nil
}

// number gives the message its place in the stream. One that comes before the first image has none.
func (d *Decoder) number(s *stream, p *feed.Payload) (placed bool) {
	m := &d.message
	e := m.envelope
	switch {
	case m.changeType == image:
		if s.Epoch == 0 || s.Interrupted {
			s.Epoch++
			s.Seq = 0
		}
		s.Interrupted = false
		s.Lost = false
		e.Kind = feed.Snapshot
		e.Routine = true
		m.dropMovedMarkets()
	case s.Epoch == 0 && (!d.recorded || m.changeType == heartbeat):
		return false
	case s.Epoch == 0:
		s.Epoch = 1
		e.Kind = feed.Snapshot
	case m.changeType == heartbeat:
		e.Kind = feed.Heartbeat
	default:
		s.Seq++
		e.Backdated = m.changeType == catchUp
		if m.changeType == catchUp && !s.Lost {
			e.Resumes = true
			s.Interrupted = false
		}
	}
	e.Stream = p.Stream
	e.Epoch = s.Epoch
	e.Seq = s.Seq
	e.KeepNames = !d.recorded
	e.KeepVolumes = true
	if s.Criteria != "" {
		s.noteClocks(m, p.Time)
		d.askForNames(e)
		if m.changeType == image || m.changeType == catchUp {
			s.reportMissing(m)
		}
	}
	return true
}

func (d *Decoder) declareLoss(s *stream, name string) {
	if s.Epoch == 0 && d.recorded {
		// What was lost may be the start of a market, so first sight is no image.
		s.Epoch = 1
		d.out = append(d.out, feed.Envelope{Kind: feed.Snapshot, Stream: name, Epoch: s.Epoch})
	}
	s.Lost = true
	s.Segments = nil
	s.Clocks = clocks{}
	d.out = append(d.out, feed.Envelope{Kind: feed.Loss, Stream: name})
}

// Disconnect implements feed.Decoder.
func (d *Decoder) Disconnect(name string) {
	for key := range d.streams.Keys() {
		switch {
		case name != "" && name != key:
		case d.recorded:
			d.streams.Delete(key)
		default:
			s := d.streams.Edit(key)
			s.Interrupted = true
			s.Subscription = 0
			s.Segments = nil
		}
	}
}
