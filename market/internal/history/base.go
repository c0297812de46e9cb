package history

import (
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// Base packs the fold, to stand in for the rows behind it. Of a market that is gone it keeps
// only how far those reach.
func (f *Fold) Base() []byte {
	if !f.live {
		return pack.Text(pack.Uint(nil, f.through), "")
	}
	dst := pack.Uint(pack.Text(pack.Uint(nil, f.through), f.streamKey), f.synced)
	dst = pack.Bool(pack.Uint(append(dst, byte(f.own.Status)), uint64(f.own.Reasons)), f.off)
	dst = packPoint(packPoint(packPoint(dst, &f.now), &f.opening), &f.closing)
	for _, name := range f.names {
		dst = pack.Text(dst, name)
	}
	for _, p := range f.keptPoints() {
		dst = pack.Text(dst, p.Sport)
	}
	dst = pack.Text(pack.Int(dst, f.start), f.listing)
	if f.openingUnknown {
		dst = pack.Bool(dst, true)
	}
	return dst
}

func (f *Fold) keptPoints() [3]*market.Point {
	return [...]*market.Point{&f.now, &f.opening, &f.closing}
}

// Peek returns how far a base reaches, and the key of its stream, which is empty if the market is gone.
func Peek(base []byte) (through uint64, streamKey []byte) {
	r := pack.NewReader(base)
	return r.Uint(), r.Bytes()
}

// Restore starts the fold from a base, unless that is nil. Its point is the first.
func (f *Fold) Restore(base []byte) error {
	if base == nil {
		return nil
	}
	r := pack.NewReader(base)
	f.through = r.Uint()
	f.streamKey = r.Text()
	if f.streamKey == "" {
		return r.Err()
	}
	f.synced = r.Uint()
	f.own.Status = readStatus(&r)
	f.own.Reasons = market.Reasons(r.Uint())
	f.off = r.Bool()
	f.now = readPoint(&r)
	f.opening = readPoint(&r)
	f.closing = readPoint(&r)
	for range f.now.Selections {
		f.names = append(f.names, r.Text())
	}
	// A store may hold bases that end before the sports, or before the start.
	if len(r.Rest()) > 0 {
		for _, p := range f.keptPoints() {
			p.Sport = r.Text()
		}
	}
	if len(r.Rest()) > 0 {
		f.start = r.Int()
		f.listing = r.Text()
	}
	f.openingUnknown = len(r.Rest()) > 0 && r.Bool()
	if r.Err() != nil {
		return r.Err()
	}
	f.live = true
	f.own.InPlay = f.now.InPlay
	f.Page.name(f.now.Selections, f.names)
	f.Page.add(&f.now)
	return f.join(f.streamKey, f.through)
}

func packPoint(dst []byte, p *market.Point) []byte {
	dst = pack.Uint(append(pack.Uint(pack.Int(dst, p.Time), p.Revision), byte(p.Status)), uint64(p.Reasons))
	dst = pack.Count(pack.Text(pack.Text(pack.Bool(dst, p.InPlay), p.Line), p.Source), len(p.Selections))
	for _, s := range p.Selections {
		dst = s.Last.Pack(s.Lay.Pack(s.Back.Pack(append(pack.Text(dst, s.ID), byte(s.Status)))))
	}
	return dst
}

func readPoint(r *pack.Reader) market.Point {
	p := market.Point{
		Time: r.Int(), Revision: r.Uint(), Status: readStatus(r), Reasons: market.Reasons(r.Uint()),
		InPlay: r.Bool(), Line: r.Text(), Source: r.Text(),
	}
	for range r.Count() {
		p.Selections = append(p.Selections, readPrices(r, r.Text()))
	}
	return p
}

func readStatus(r *pack.Reader) market.Status {
	status := market.Status(r.Byte())
	if status > market.Closed {
		r.Fail(pack.ErrDamaged)
	}
	return status
}
