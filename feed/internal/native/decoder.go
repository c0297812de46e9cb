// Package native speaks Oddspine's own feed protocol, for in-house pricing
// engines and for tests: one JSON object per line or WebSocket message.
//
// A message whose frame is broken is unreadable as a whole. A value that makes
// no sense inside a market makes only that market invalid.
package native

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

const (
	maxParts         = 1 << 20
	maxProviderBytes = 256
)

// Decoder implements feed.Decoder. The provider numbers its own messages, so it
// remembers only which unknown keys it has logged.
type Decoder struct {
	adapter.Memory
	in       wire.Reader
	out      [1]feed.Envelope
	provider string
	unknown  unknownKeys

	// Of the message being read:
	format          odds.Format
	hasType, hasSeq bool
	// reread is set when the format turned up behind prices that it applies to.
	reread bool
}

// NewDecoder returns a Decoder.
func NewDecoder() *Decoder {
	d := &Decoder{}
	d.unknown.logged = adapter.NewTable[struct{}](&d.Memory, "unknown_keys")
	return d
}

// Detect reports whether line looks like a native message.
func Detect(line []byte) bool {
	if !bytes.Contains(line, []byte(`"seq"`)) {
		return false // That is far quicker than to walk through another provider's large first message.
	}
	kind := wire.Find(line, "type")
	return (kind.Is("snapshot") || kind.Is("delta") || kind.Is("heartbeat")) && wire.Find(line, "seq").Scalar()
}

// EventTime returns the time of a message in Unix milliseconds, or 0.
func EventTime(line []byte) int64 {
	ms, _ := readTime(wire.Find(line, "time"))
	return ms
}

// Decode implements feed.Decoder.
func (d *Decoder) Decode(p *feed.Payload) ([]feed.Envelope, error) {
	err := d.read(p, odds.Decimal)
	if d.reread && err == nil {
		err = d.read(p, d.format)
	}
	if err != nil {
		d.out[0].Reset()
		d.out[0].Kind = feed.Unreadable
		return d.out[:], err
	}
	d.unknown.report(&d.out[0])
	return d.out[:], nil
}

func (d *Decoder) read(p *feed.Payload, format odds.Format) error {
	if p.Problem != "" {
		return errors.New(p.Problem)
	}
	e := &d.out[0]
	e.Reset()
	e.OpenByDefault = true
	d.format = format
	d.hasType = false
	d.hasSeq = false
	d.reread = false
	d.unknown.reset()
	d.in.Reset(p.Data)
	for key := range d.in.Object() {
		d.field(key)
	}
	if err := d.in.Close(); err != nil {
		return err
	}
	switch {
	case !d.hasType:
		return errors.New("type is missing")
	case !d.hasSeq:
		return errors.New("seq is missing")
	case e.Part > e.Parts || e.Part == 0 && e.Parts > 1:
		return fmt.Errorf("part %d of %d: part counts from 1 to parts", e.Part, e.Parts)
	case e.Kind != feed.Snapshot && e.Parts > 1:
		return errors.New("only a snapshot can come in parts")
	}
	return nil
}

func (d *Decoder) field(key []byte) {
	if string(key) == "markets" {
		for range d.in.Array() {
			d.market()
		}
	} else if v := d.in.Value(); !v.Null() {
		if err := d.header(key, v); err != nil {
			d.in.Fail(keyError(key, err))
		}
	}
}

func (d *Decoder) header(key []byte, v wire.Value) (err error) {
	e := &d.out[0]
	switch string(key) {
	case "provider":
		if len(v.Text) > maxProviderBytes {
			return fmt.Errorf("longer than %d bytes", maxProviderBytes)
		}
		if !v.Is(d.provider) {
			d.provider = strings.ToValidUTF8(string(v.Text), "\uFFFD")
		}
		e.Provider = d.provider
	case "epoch":
		e.Epoch, err = v.Uint()
	case "seq":
		e.Seq, err = v.Uint()
		d.hasSeq = true
	case "time":
		e.Time, err = readTime(v)
	case "type":
		e.Kind, err = kindOf(v)
		d.hasType = true
	case "part":
		e.Part, err = partNumber(v)
	case "parts":
		e.Parts, err = partNumber(v)
	case "keyset":
		sum, err := strconv.ParseUint(string(v.Text), 16, 32)
		if err != nil {
			return fmt.Errorf("%.40q is not 8 hex digits", v.Text)
		}
		e.Keyset = feed.Some(uint32(sum))
	case "format":
		before := d.format
		err = d.format.UnmarshalText(v.Text)
		d.reread = d.reread || d.format != before && len(e.Markets) > 0
	default:
		err = d.unknown.judge(messageObject, key)
	}
	return err
}

func keyError(key []byte, problem error) error {
	return fmt.Errorf("%s: %w", string(shortened(key)), problem)
}

// readTime also takes Unix seconds, which as milliseconds would lie in the early 1970s.
func readTime(v wire.Value) (int64, error) {
	ms, err := v.Time()
	if v.Type == wire.Number && ms >= 1e9 && ms < 1e11 {
		seconds, err := v.Amount()
		return int64(seconds.Millionths() / 1000), err
	}
	return ms, err
}

func kindOf(v wire.Value) (feed.Kind, error) {
	switch string(v.Text) {
	case "delta":
		return feed.Delta, nil
	case "snapshot":
		return feed.Snapshot, nil
	case "heartbeat":
		return feed.Heartbeat, nil
	}
	return 0, fmt.Errorf("%.40q is not snapshot, delta or heartbeat", v.Text)
}

func partNumber(v wire.Value) (int, error) {
	n, err := v.Uint()
	if n > maxParts {
		return 0, fmt.Errorf("above %d", maxParts)
	}
	return int(n), err
}
