// Package reconcile compares what gateways serve with what the writer holds, at one cut.
//
// A cut is a position in a shard's log at which the writer and every gateway keep their
// state. Each side can be downloaded, and Compare takes the two as streams. Run does it
// all for a list of gateways, and can have those that differ reloaded. A side that is not
// whole is an error: it is never taken for a difference, or for agreement.
package reconcile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/oddspine/oddspine/distribution/internal/cutfile"
	"github.com/oddspine/oddspine/market"
)

// maxListed bounds Comparison.Differences.
const maxListed = 100

// Cut names a position in a shard's log that has a marker.
type Cut struct {
	Shard    string `json:"shard"`
	Position uint64 `json:"position"`
}

// Write writes the writer's side of the cut. read must visit its quotes in order of ID.
func (c Cut) Write(w io.Writer, read func(visit func(*market.Quote) error) error) error {
	return cutfile.Write(w, cutfile.Header{Shard: c.Shard, Position: c.Position}, read)
}

// Comparison says how a gateway's side of a cut differs from the writer's.
type Comparison struct {
	Cut
	// Instance is the random ID of the gateway's replica.
	Instance string `json:"instance"`
	Writer   Census `json:"writer"`
	Gateway  Census `json:"gateway"`
	// Total counts the differences, of which Differences lists the first 100.
	Total       int          `json:"total"`
	Differences []Difference `json:"differences"`
}

// Census counts what one side holds.
type Census struct {
	Markets int `json:"markets"`
	// Active counts the active selections.
	Active int `json:"active_selections"`
}

// side is one of the two streams. Its errors say which.
type side struct {
	*cutfile.Reader
	name   string
	active int
}

func (s *side) wrap(err error) error {
	if err != nil {
		return fmt.Errorf("the %s's side of the cut: %w", s.name, err)
	}
	return nil
}

func (s *side) open(from io.Reader) (err error) {
	s.Reader, err = cutfile.NewReader(from)
	return s.wrap(err)
}

// take returns the current quote, and moves on.
func (s *side) take() (*market.Quote, error) {
	q, err := s.Quote()
	if err != nil {
		return nil, s.wrap(err)
	}
	s.active += countActive(q)
	return q, s.wrap(s.Next())
}

// Compare reads both sides of a cut to their ends, holding one quote of each at a time.
// It compares all of a quote but its expiry.
func Compare(writer, gateway io.Reader) (*Comparison, error) {
	w := &side{name: "writer"}
	g := &side{name: "gateway"}
	if err := cmp.Or(w.open(writer), g.open(gateway)); err != nil {
		return nil, err
	}
	if w.Shard != g.Shard || w.Position != g.Position {
		return nil, fmt.Errorf("the sides are of different cuts: the writer's is at %d of shard %.80q, and the gateway's at %d of %.80q",
			w.Position, w.Shard, g.Position, g.Shard)
	}
	c := &Comparison{Cut: Cut{w.Shard, w.Position}, Instance: clip(g.Instance), Differences: []Difference{}}
	for w.Line != nil || g.Line != nil {
		if err := c.step(w, g); err != nil {
			return nil, err
		}
	}
	c.Writer = Census{w.Markets, w.active}
	c.Gateway = Census{g.Markets, g.active}
	return c, nil
}

// step deals with the market whose ID is the lowest on either side.
func (c *Comparison) step(w, g *side) (err error) {
	if w.Format == g.Format && bytes.Equal(w.Line, g.Line) {
		active, err := w.Active()
		if err != nil {
			return w.wrap(err)
		}
		w.active += active
		g.active += active
		return cmp.Or(w.wrap(w.Next()), g.wrap(g.Next()))
	}
	inWriter := w.Line != nil && (g.Line == nil || w.Market <= g.Market)
	inGateway := g.Line != nil && (w.Line == nil || g.Market <= w.Market)
	var want, got *market.Quote
	if inWriter {
		want, err = w.take()
	}
	if inGateway && err == nil {
		got, err = g.take()
	}
	if err == nil {
		c.compareQuotes(want, got)
	}
	return err
}
