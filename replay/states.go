package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/normalizer"
)

const pageBytes = 256 << 10

// passCheckpoint compares a checkpoint with our state, or takes it over from another version.
func (w *walk) passCheckpoint(ctx context.Context) error {
	for ; len(w.ahead) > 0 && w.ahead[0].Position <= w.position; w.ahead, w.segments, w.segmentTime = w.ahead[1:], w.segments+1, w.time {
		switch c := w.ahead[0]; {
		case c.Position < w.position:
		case w.foreign():
			if err := w.startFrom(ctx, c); err != nil {
				return err
			}
		case w.digest != nil && c.Position > w.after:
			if _, err := w.compareState(ctx, "checkpoint", w.checkpointRows(c)); err != nil {
				return err
			}
			w.report.Checkpoints++
		}
	}
	return nil
}

// rows visits those of a saved state.
type rows func(visit func(key, value []byte) error) error

func (w *walk) checkpointRows(c archive.Checkpoint) rows {
	return func(visit func(key, value []byte) error) error { return w.Archive.Restore(c, visit) }
}

func (w *walk) restore(ctx context.Context, saved rows) (*engine.Engine, error) {
	e := engine.New(w.decoders)
	return e, saved(func(key, value []byte) error {
		return errors.Join(e.Restore(key, value), w.spend(ctx, len(value)))
	})
}

// compareState restores a saved state and sets it against ours. The saved rows themselves
// will not do, since they may hold prices that later rows overtake.
func (w *walk) compareState(ctx context.Context, in string, saved rows) (compared bool, err error) {
	stored, err := w.restore(ctx, saved)
	switch {
	case ctx.Err() != nil || errors.Is(err, archive.ErrStateAhead):
		return false, ctx.Err()
	case err != nil:
		w.found(in, differ("rows", err.Error(), "readable"), nil)
		return true, nil
	}
	// The state leaves out of some rows what a restart discards.
	partial := map[string]bool{}
	seed := maphash.MakeSeed()
	if in == "state" {
		err = w.engine.Supplement(func(key, _ []byte) error { partial[string(key)] = true; return nil })
	}
	theirs, theirErr := w.fingerprint(ctx, stored, seed, partial)
	ours, ourErr := w.fingerprint(ctx, w.engine, seed, partial)
	if err = errors.Join(err, theirErr, ourErr); err != nil || theirs == ours {
		return true, err
	}
	return true, w.compareRows(in, stored, partial, w.comparePublished(in, stored))
}

// fingerprint spares two states that agree the memory that it takes to say how they differ.
func (w *walk) fingerprint(ctx context.Context, e *engine.Engine, seed maphash.Seed, partial map[string]bool) (sum uint64, err error) {
	for u := range published(e) {
		if u.Kind != record.StreamChanged {
			break
		}
		sum += maphash.Bytes(seed, u.Pack(nil))
	}
	err = e.Checkpoint(func(key, value []byte) error {
		if value != nil && !partial[string(key)] {
			sum += maphash.Comparable(seed, [2]uint64{maphash.Bytes(seed, key), maphash.Bytes(seed, value)})
		}
		return w.spend(ctx, len(value))
	})
	return sum, err
}

// comparePublished returns the markets that differ.
func (w *walk) comparePublished(in string, stored *engine.Engine) (named map[string]bool) {
	named = map[string]bool{}
	theirs := map[string][]byte{}
	found := func(d Difference, u *record.Update) { named[d.Market] = true; w.found(in, d, u) }
	for u := range published(stored) {
		theirs[subject(u)] = u.Pack(nil)
	}
	for u := range published(w.engine) {
		packed, there := theirs[subject(u)]
		delete(theirs, subject(u))
		if !there {
			found(differ("entry", nothing, kindOf(u)).about(u), u)
		} else if !bytes.Equal(packed, u.Pack(nil)) {
			found(compareUpdates(w.outbox.read(packed), u), u)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(theirs)) {
		u := w.outbox.read(theirs[key])
		found(differ("entry", kindOf(u), nothing).about(u), u)
	}
	return named
}

// compareRows finds what no quote shows: deeper levels, sequences, what decoders remember.
func (w *walk) compareRows(in string, stored *engine.Engine, partial, named map[string]bool) error {
	var sides [2]map[string][]byte
	for i, e := range []*engine.Engine{stored, w.engine} {
		sides[i] = map[string][]byte{}
		if err := e.Checkpoint(func(key, value []byte) error {
			if value != nil && !partial[string(key)] {
				sides[i][string(key)] = bytes.Clone(value)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(sides[0])), maps.Keys(sides[1]))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		// A key is a letter, and then the ID of a market or a path that starts with a feed.
		name := key[1:]
		if bytes.Equal(sides[0][key], sides[1][key]) || name != "" && named[name] {
			continue
		}
		d := compareBytes(fmt.Sprintf("row %.200q", key), sides[0][key], sides[1][key])
		if d.Feed = w.engine.FeedOf(name); d.Feed != "" {
			d.Market = name
		} else if feedName, _, nested := strings.Cut(name, "/"); nested && normalizer.CheckFeedName(feedName) == nil {
			d.Feed = feedName
		}
		w.found(in, d, nil)
	}
	return nil
}

// pages yields an engine's streams and then its whole quotes, packed. Each is valid until the next.
func pages(e *engine.Engine) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		page, next := e.AppendPage(nil, 0, pageBytes)
		for yield(page) && next != 0 {
			page, next = e.AppendPage(page[:0], next, pageBytes)
		}
	}
}

// published is pages, decoded.
func published(e *engine.Engine) iter.Seq[*record.Update] {
	return func(yield func(*record.Update) bool) {
		var reader record.Reader
		for page := range pages(e) {
			reader.Reset(page)
			for u := reader.Next(); u != nil; u = reader.Next() {
				if !yield(u) {
					return
				}
			}
		}
	}
}
