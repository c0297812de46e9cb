// Package providers is the list of the kinds of feed that Oddspine reads.
//
// For a kind and a target it gives the connection, which is a live link or the
// player of a recording, and the decoder. Recording reads files at full speed
// and works out their kind.
//
// It is public only so that other folders of the module can import it.
package providers

import (
	"fmt"
	"io"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/betfair"
	"github.com/oddspine/oddspine/feed/internal/capture"
	"github.com/oddspine/oddspine/feed/internal/kalshi"
	"github.com/oddspine/oddspine/feed/internal/native"
	"github.com/oddspine/oddspine/feed/internal/oddsapi"
	"github.com/oddspine/oddspine/feed/internal/polymarket"
	"github.com/oddspine/oddspine/feed/internal/uof"
)

type kind = adapter.Kind

// kinds is in the order that detection tries them.
var kinds = []*kind{
	&native.Kind,
	&betfair.Kind,
	&oddsapi.Kind,
	&kalshi.Kind,
	&polymarket.Kind,
	&uof.Kind,
}

// Kinds returns the names of the kinds.
func Kinds() []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Name
	}
	return names
}

// NewDecoder returns a decoder for one feed of a kind, live or recorded.
func NewDecoder(kind string, recorded bool) (feed.Decoder, error) {
	k, err := findKind(kind)
	if err != nil {
		return nil, err
	}
	if recorded {
		return capture.NewDecoder(k), nil
	}
	return k.NewDecoder(false), nil
}

// CaptureWriter records a live feed in a form that is read as a recording of its kind.
type CaptureWriter = capture.Writer

// NewCaptureWriter returns a CaptureWriter for a feed of a kind.
func NewCaptureWriter(out io.Writer, kind string) *CaptureWriter { return capture.NewWriter(out, kind) }

func findKind(name string) (*kind, error) {
	for _, k := range kinds {
		if k.Name == name {
			return k, nil
		}
	}
	return nil, fmt.Errorf("unknown kind %q: the kinds are %s", name, strings.Join(Kinds(), ", "))
}
