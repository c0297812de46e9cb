package engine_test

import (
	"reflect"
	"testing"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

func TestCauseAuthorAndMarkerKeepTheirPlacesInTheJournal(t *testing.T) {
	const head = "\x07\x00\x00\x00\x00" // The position, three times and the feed.
	const settings = `{"version":0,"depth":0,"feeds":null}`
	for stored, in := range map[string]engine.Input{
		"\x04" + head + "\x00\x03cut\x00\x00\x00\x00\x00":                {Kind: engine.LinkDown, Cause: "cut"},
		"\x07" + head + "\x00\x00\x00\x00\x03ann\x00\x24" + settings:     {Kind: engine.Reload, By: "ann", Settings: &engine.Settings{}},
		"\x09" + head + "\x00\x00\x00\x00\x00\x00\x0d" + `{"release":5}`: {Kind: engine.Cut, Marker: &record.Marker{Release: 5}},
	} {
		in.Position = 7
		if packed, err := in.Pack(nil); err != nil || string(packed) != stored {
			t.Errorf("packed %q, %v, want %q", packed, err, stored)
		}
		if read, _, err := engine.UnpackInput([]byte(stored)); err != nil || !reflect.DeepEqual(read, in) {
			t.Errorf("read %+v, %v, want %+v", read, err, in)
		}
	}
}
