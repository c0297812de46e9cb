package shard

import (
	"github.com/oddspine/oddspine/market/record"
)

const (
	// pageBytes keeps a page from holding the writer up for long.
	pageBytes = 256 << 10
	// Tokens from removalTokens up count runs of removals; those below, the engine's pages.
	removalTokens = 1 << 62

	// Removals are kept so that a client that resumes is told of them.
	keepRemovalsMS = 10 * 60 * 1000
	maxRemovals    = 1 << 20
	// removalRunBytes is where a run ends, so that a page can end there too.
	removalRunBytes = 16 << 10
)

// Page is like Check for the page that a token names. The first is 0.
func (s *Shard) Page(token uint64, reply func(record.Page, error)) {
	query(s, "", func(int64) record.Page {
		p := record.Page{Term: s.term, Position: s.position, Forgotten: s.removals.forgotten}
		if token < removalTokens {
			if token > 0 { // The state is large, so this page is likely to fill.
				p.Updates = make([]byte, 0, pageBytes+pageBytes/8)
			}
			if p.Updates, p.Next = s.engine.AppendPage(p.Updates, token, pageBytes); p.Next != 0 {
				return p
			}
			token = removalTokens
		}
		p.Updates, p.Next = s.removals.appendPage(p.Updates, token)
		return p
	}, reply)
}

// removals are this term's, oldest first. No client resumes across terms.
type removals struct {
	kept  []removalRun
	count int
	// dropped counts the runs before kept, and forgotten is the last one's revision.
	dropped, forgotten uint64
}

// removalRun holds removals that one input made, since a sweep or a reload makes very many.
type removalRun struct {
	packed   []byte
	count    int
	revision uint64
	uptime   int64
}

func (r *removals) add(packed []byte, revision uint64, uptime int64) {
	if n := len(r.kept); n == 0 || r.kept[n-1].revision != revision || len(r.kept[n-1].packed) >= removalRunBytes {
		r.kept = append(r.kept, removalRun{revision: revision, uptime: uptime})
	}
	run := &r.kept[len(r.kept)-1]
	run.packed = append(run.packed, packed...)
	run.count++
	r.count++
}

func (r *removals) forget(now int64) {
	for r.count > maxRemovals || r.count > 0 && now-r.kept[0].uptime > keepRemovalsMS {
		r.dropped++
		r.forgotten = r.kept[0].revision
		r.count -= r.kept[0].count
		r.kept[0] = removalRun{}
		r.kept = r.kept[1:]
	}
}

func (r *removals) appendPage(dst []byte, token uint64) (page []byte, next uint64) {
	for i := max(token-removalTokens, r.dropped) - r.dropped; i < uint64(len(r.kept)); i++ {
		if len(dst) >= pageBytes {
			return dst, removalTokens + r.dropped + i
		}
		dst = append(dst, r.kept[i].packed...)
	}
	return dst, 0
}
