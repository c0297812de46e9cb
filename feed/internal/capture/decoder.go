package capture

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

// These start the keys of the rows that are not the embedded decoder's.
const (
	livePrefix   = "capture.live/"
	streamsTable = "capture.streams"
)

// decoder reads a kind's recordings. A capture's lines go to the kind's live decoder, which is
// the one that read them at first, and all others to the embedded one.
type decoder struct {
	feed.Decoder
	live feed.Decoder
	// streams are those of the capture so far.
	streams *adapter.Table[struct{}]
	memory  adapter.Memory
	out     adapter.Out
}

// NewDecoder returns the decoder for a kind's recordings, be they captures or the provider's own.
func NewDecoder(kind *adapter.Kind) feed.Decoder {
	d := &decoder{Decoder: kind.NewDecoder(true), live: kind.NewDecoder(false)}
	d.streams = adapter.NewTable[struct{}](&d.memory, streamsTable)
	return d
}

// Decode implements feed.Decoder.
func (d *decoder) Decode(p *feed.Payload) ([]feed.Envelope, error) {
	if !IsLine(p.Data) {
		return d.Decoder.Decode(p)
	}
	d.out.Reset()
	l, err := readLine(p.Data)
	switch {
	case err != nil:
		return d.lose(""), err
	case l.Down != nil:
		d.live.Disconnect(l.Stream)
		if l.Stream == "" {
			d.Decoder.Disconnect("")
		}
		return d.lose(l.Stream), nil
	case l.Topic == feed.ReportTopic:
		err = json.Unmarshal([]byte(l.Text), d.out.Report())
		return d.out.Envelopes, err
	}
	payload := &feed.Payload{
		Stream: l.Stream, Topic: l.Topic, Time: l.Time, Data: append(l.Base64, l.Text...), Problem: l.Problem, File: p.File, Line: p.Line,
	}
	if l.RecordedTime != nil {
		payload.Time = *l.RecordedTime
		return d.Decoder.Decode(payload)
	}
	envelopes, err := d.live.Decode(payload)
	for i := range envelopes {
		if e := &envelopes[i]; e.Kind != feed.Aside && d.streams.Get(e.Stream) == nil {
			d.streams.Edit(e.Stream)
		}
	}
	return envelopes, err
}

// lose suspends a stream, or all for the empty name, until a snapshot.
func (d *decoder) lose(stream string) []feed.Envelope {
	for name := range d.streams.Keys() {
		if stream == "" || stream == name {
			d.out.Add(feed.Loss, name)
		}
	}
	return d.out.Envelopes
}

// Disconnect implements feed.Decoder. The live decoder's streams are not files, so only the end of all concerns it.
func (d *decoder) Disconnect(stream string) {
	d.Decoder.Disconnect(stream)
	if stream == "" {
		d.live.Disconnect("")
	}
}

// Forget implements feed.Decoder.
func (d *decoder) Forget(market string) {
	d.Decoder.Forget(market)
	d.live.Forget(market)
}

// Save implements feed.Decoder.
func (d *decoder) Save(put func(key string, value []byte) error, all bool) error {
	putLive := func(key string, value []byte) error { return put(livePrefix+key, value) }
	return errors.Join(d.Decoder.Save(put, all), d.live.Save(putLive, all), d.memory.Save(put, all))
}

// Restore implements feed.Decoder.
func (d *decoder) Restore(key string, value []byte) error {
	if key, isLive := strings.CutPrefix(key, livePrefix); isLive {
		return d.live.Restore(key, value)
	}
	if strings.HasPrefix(key, streamsTable) {
		return d.memory.Restore(key, value)
	}
	return d.Decoder.Restore(key, value)
}
