package betfair

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

type changeType uint8

const (
	delta changeType = iota
	image
	catchUp
	heartbeat
)

type segment uint8

const (
	unsegmented segment = iota
	firstSegment
	middleSegment
	lastSegment
)

var (
	changeTypes = map[string]changeType{"SUB_IMAGE": image, "RESUB_DELTA": catchUp, "HEARTBEAT": heartbeat}
	segments    = map[string]segment{"SEG_START": firstSegment, "SEG": middleSegment, "SEG_END": lastSegment}
)

// message is one line of the stream, or the segments of one message together.
type message struct {
	in       wire.Reader
	envelope *feed.Envelope
	// versions has the definition's version, or 0, for each of the envelope's
	// markets.
	versions []uint64
	header
	compact wire.Compact
	// bytes and runners count those of all the lines that read has added.
	bytes, runners int
}

type header struct {
	hasOp, isChange bool
	subscription    uint64
	changeType      changeType
	segment         segment
	conflateMS      feed.Optional[uint64]
	// clocks share the memory of the lines that were read.
	clocks       clocks
	clockRefused bool
}

func (m *message) reset() {
	m.envelope.Reset()
	m.versions = m.versions[:0]
	m.header = header{}
	m.bytes = 0
	m.runners = 0
}

// read adds one line to the message.
func (m *message) read(data []byte) error {
	m.in.Reset(data)
	m.bytes += len(data)
	for key := range m.in.Object() {
		if string(key) == "mc" {
			for range m.in.Array() {
				m.market()
			}
		} else if v := m.in.Value(); !v.Null() {
			m.in.Fail(m.field(key, v))
		}
	}
	if err := m.in.Close(); err != nil {
		return err
	}
	if !m.hasOp {
		return errors.New("op is missing")
	}
	return nil
}

func (m *message) field(key []byte, v wire.Value) (err error) {
	known := true
	switch string(key) {
	case "op":
		m.hasOp = true
		m.isChange = v.Is("mcm")
	case "id":
		m.subscription, _ = v.Uint()
	case "pt":
		m.envelope.Time, err = v.Time()
	case "clk":
		m.clocks.Latest = v.Text
	case "initialClk":
		m.clocks.Initial = v.Text
	case "errorCode":
		m.clockRefused = v.Is("INVALID_CLOCK")
	case "status":
		// Only 503 is defined: Betfair is behind and its data unreliable.
		m.envelope.Lagging = true
	case "conflateMs":
		ms, _ := v.Uint()
		m.conflateMS = feed.Some(ms)
	case "ct":
		m.changeType, known = changeTypes[string(v.Text)]
	case "segmentType":
		m.segment, known = segments[string(v.Text)]
	}
	if !known {
		return fmt.Errorf("unknown %s %.40q", key, v.Text)
	}
	return err
}

func (m *message) market() {
	in := &m.in
	change := m.envelope.AddMarket()
	report := &m.envelope.Report
	var defined definition
	for key := range in.Object() {
		switch string(key) {
		case "id":
			if v := in.Value(); v.Scalar() {
				change.ID = append(change.ID[:0], v.Text...)
			}
		case "img":
			change.Image = in.Value().Is("true")
		case "marketDefinition":
			defined = readDefinition(in, change, report)
		case "rc":
			for range in.Array() {
				if !in.TryFlatObject(func(text []byte) bool { return m.readRunnerPrices(text, change) }) {
					runnerChange(in, change, report)
				}
			}
		case "tv":
			change.TotalMatched = amountIfAny(in.Value())
		case "con", "_stream_id":
		default:
			omitField(report, key)
		}
	}
	if defined.market != nil {
		defined.identify()
	}
	m.versions = append(m.versions, defined.version)
	m.runners += len(change.Selections)
	in.Fail(wire.Markets.Check(len(m.envelope.Markets), m.bytes))
	in.Fail(wire.Objects.Check(m.runners, m.bytes))
	if len(change.ID) == 0 {
		in.Fail(errors.New("a market change has no id"))
	}
}

// dropMovedMarkets keeps only the higher version of a market that an image
// defines twice, as it does for one that has moved to another event.
func (m *message) dropMovedMarkets() {
	markets := m.envelope.Markets
	highest := make(map[string]uint64, len(markets))
	for i := range markets {
		id := string(markets[i].ID)
		highest[id] = max(highest[id], m.versions[i])
	}
	kept := 0
	for i := range markets {
		if m.versions[i] == 0 || m.versions[i] == highest[string(markets[i].ID)] {
			// A swap, because each change owns buffers that will be used again.
			markets[kept], markets[i] = markets[i], markets[kept]
			kept++
		} else {
			m.envelope.Report.Omit("older_definition", string(markets[i].ID))
		}
	}
	m.envelope.Markets = markets[:kept]
}

func (m *message) preferVirtualPrices() {
	for i := range m.envelope.Markets {
		m.envelope.Markets[i].PreferDisplay = true
	}
}

// omitField counts a field that Betfair is not known to have.
func omitField(report *feed.Report, key []byte) {
	report.Omit("unknown_field", fmt.Sprintf("%.60q", key))
}

// invalid marks the market with the first problem found in it.
func invalid(m *feed.MarketChange, problem error) {
	if problem != nil && m.Invalid == "" {
		m.Invalid = problem.Error()
	}
}
