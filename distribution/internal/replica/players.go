package replica

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market/record"
)

// playerOf returns the person whom a market is about, or "".
func playerOf(r record.Record) string {
	switch name := r.Participant(); name {
	case catalog.Home, catalog.Away, catalog.Draw:
		return ""
	default:
		return name
	}
}

// players counts the markets of each player in a group.
type players struct {
	// names is sorted. Readers keep it past the lock, so it is replaced and never changed.
	names   []string
	markets []int32
}

func (p *players) list() []string {
	if p == nil {
		return nil
	}
	return p.names
}

// with counts one more market, and returns the players, which are new if p is nil.
func (p *players) with(name string) *players {
	if name == "" {
		return p
	}
	if p == nil {
		p = &players{}
	}
	i, found := slices.BinarySearch(p.names, name)
	if !found {
		p.names = slices.Concat(p.names[:i], []string{strings.Clone(name)}, p.names[i:])
		p.markets = slices.Insert(p.markets, i, 0)
	}
	p.markets[i]++
	return p
}

func (p *players) remove(name string) {
	i, found := slices.BinarySearch(p.list(), name)
	if !found {
		return
	}
	p.markets[i]--
	if p.markets[i] == 0 {
		p.names = slices.Concat(p.names[:i], p.names[i+1:])
		p.markets = slices.Delete(p.markets, i, i+1)
	}
}
