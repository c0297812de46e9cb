package capture_test

import (
	"bytes"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/capture"
)

// counter numbers its payloads, and remarks on each what it was given.
type counter struct {
	adapter.Memory
	counts   *adapter.Table[uint64]
	recorded bool
}

func (c *counter) Decode(p *feed.Payload) ([]feed.Envelope, error) {
	seq := c.counts.Edit(p.Stream)
	*seq++
	return []feed.Envelope{{Stream: p.Stream, Seq: *seq, Time: p.Time, Remark: p.Topic + string(p.Data), OpenByDefault: c.recorded}}, nil
}

var kind = adapter.Kind{NewDecoder: func(recorded bool) feed.Decoder {
	c := &counter{recorded: recorded}
	c.counts = adapter.NewTable[uint64](&c.Memory, "counts")
	return c
}}

func TestACaptureReachesTheLiveDecoderAndOutlastsARestore(t *testing.T) {
	var line bytes.Buffer
	w := capture.NewWriter(&line, "counter")
	d := capture.NewDecoder(&kind)
	decode := func(err error) feed.Envelope {
		t.Helper()
		defer line.Reset()
		envelopes, decodeErr := d.Decode(&feed.Payload{Data: line.Bytes()})
		if err != nil || decodeErr != nil || len(envelopes) != 1 {
			t.Fatalf("%s gave %+v, %v, %v", &line, envelopes, err, decodeErr)
		}
		return envelopes[0]
	}
	for _, data := range []string{"<a>\n\"b\"</a>", "\xff\x00"} {
		e := decode(w.Payload(7, &feed.Payload{Stream: "s", Topic: "t:", Data: []byte(data)}))
		if e.Stream != "s" || e.Time != 7 || e.Remark != "t:"+data || e.OpenByDefault {
			t.Errorf("%q gave %+v", data, e)
		}
	}
	line.WriteString("the provider's own line")
	if e := decode(nil); !e.OpenByDefault {
		t.Error("a provider's own line went to the live decoder")
	}

	restored := capture.NewDecoder(&kind)
	if err := d.Save(restored.Restore, true); err != nil {
		t.Fatal(err)
	}
	d = restored
	if e := decode(w.Down(8, "", "cut")); e.Kind != feed.Loss || e.Stream != "s" {
		t.Errorf("a lost link gave %+v", e)
	}
	if e := decode(w.Payload(9, &feed.Payload{Stream: "s"})); e.Seq != 3 {
		t.Errorf("the live decoder went on at %d", e.Seq)
	}
}
