package faultsim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
)

const operatorName = "operator"

// operator gives orders to any writer that has begun, as one does who has its address.
type operator struct {
	holds             int
	backedUp, rescued bool
}

func (w *world) order(command engine.Command, acknowledged func(p *writer, position uint64)) {
	writers := w.begun()
	if len(writers) == 0 {
		return
	}
	p, deadline := pick(w, writers), w.now+3*time.Second
	command.By = operatorName
	w.after(w.hop(), &p.process, func() {
		p.shard.Submit("", command, func(position uint64, err error) {
			w.every(&p.process, func() time.Duration {
				switch {
				case err != nil:
				case p.shard.Control.Confirmed(position):
					acknowledged(p, position)
				case w.now < deadline:
					return 5 * ms
				default:
					w.note(p.name, "order is not confirmed")
				}
				return never
			})
		})
		p.poke()
	})
}

func (w *world) placeHold() {
	w.operator.holds++
	feed := pick(w, w.providers)
	hold := engine.Hold{Reason: fmt.Sprint("hold ", w.operator.holds)}
	if hold.Market = feed.name + ":" + pick(w, feed.view.markets[:]).id; w.chance(15) {
		hold.Scope = market.Scope{Feed: feed.name}
	}
	w.order(engine.Command{Hold: &hold}, func(p *writer, position uint64) { w.holdAcknowledged(p, hold, position) })
}

func (w *world) releaseHold() {
	if holds := w.listHolds(); len(holds) > 0 {
		w.release(pick(w, holds))
	}
}

func (w *world) release(h market.Hold) {
	w.tracef("operator: releases the hold on %s", h.Scope)
	w.releaseOrdered(h)
	w.order(engine.Command{Release: &engine.Release{ID: h.ID}}, func(p *writer, _ uint64) { w.note(p.name, "release is acknowledged") })
}

// listHolds asks the writer that the log names.
func (w *world) listHolds() []market.Hold {
	tail, _ := w.nats.tail()
	for _, p := range w.begun() {
		if p.name == tail.Lease.Owner {
			rows, _, _ := p.shard.Control.Rows(w.ended) // They come even if their sync has not ended.
			return w.holdsIn(rows)
		}
	}
	return nil
}

// loggedHolds returns those of the log's control state.
func (w *world) loggedHolds() []market.Hold {
	entries, _ := w.nats.controlEntries() // A log that is missing has none.
	state, _, err := log.FoldControl(entries)
	w.must(err)
	return w.holdsIn(state.Updates)
}

func (w *world) holdsIn(rows []byte) (holds []market.Hold) {
	for r := pack.NewReader(rows); len(r.Rest()) > 0 && w.must(r.Err()); {
		key, present, value := r.Text(), r.Bool(), r.Bytes()
		if key[0] != engine.ControlPrefixes[0] {
			continue
		}
		holds = slices.DeleteFunc(holds, func(h market.Hold) bool { return h.ID == key[1:] })
		if h := (market.Hold{}); present && w.must(json.Unmarshal(value, &h)) {
			holds = append(holds, h)
		}
	}
	return holds
}

// backUpAndRestore takes a backup, and later puts it in place of some machine's store. It does so
// once in a run, because a restore under a slow clock leaps by a truly random amount.
func (w *world) backUpAndRestore() {
	writers := w.begun()
	if w.operator.backedUp || len(writers) == 0 || writers[0].committing {
		return
	}
	w.operator.backedUp = true
	var dump bytes.Buffer
	archive, err := writers[0].shard.Archive.Open()
	if !w.must(err) || !w.must(errors.Join(archive.Dump(&dump, writers[0].machine.clock.now()), archive.Close())) {
		return
	}
	w.after(w.lasting()/2, nil, func() {
		m := pick(w, w.machines)
		if m.writer != nil {
			m.writer.crash()
		}
		if m.disk = newDisk(); w.must(restore(&dump, m.disk)) {
			w.note(m.name, "store is replaced by a backup")
		}
	})
}

// restore goes by way of a real folder, as only that can be restored to.
func restore(dump *bytes.Buffer, to *disk) error {
	dir, err := os.MkdirTemp("", "faultsim")
	if err != nil {
		return err
	}
	if _, err = archive.RestoreBackup(dump, dir, 0); err == nil {
		_, err = vfs.Clone(vfs.Default, to.MemFS, filepath.Join(dir, storeDir), storeDir, vfs.CloneSync)
	}
	root, opening := to.OpenDir("")
	if opening != nil {
		return opening
	}
	return errors.Join(err, root.Sync(), root.Close(), os.RemoveAll(dir))
}
