// Package flow runs the merge of package pages as a service, on JSON lines or on JetStream.
//
// Messages are taken in batches. With a data folder, a batch's state and its output are committed
// together. Only then is the output sent and the input acknowledged, and output that a crash cut
// off is sent at the next start. So each merged record goes out at least once, in order per URL.
//
// It is public only so that other folders of this module can import it, and may change.
package flow

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/pages"
)

// MaxWorkers bounds Config.Workers.
const MaxWorkers = 64

// Config says where the state is kept and how the work is split.
type Config struct {
	// Data is the store's folder. Empty keeps the state in memory.
	Data string
	// CacheMiB is the memory that the store may use. Zero means DefaultCacheMiB.
	CacheMiB int
	// Workers merge at once, each the URLs that hash to it. Zero means one per core, up to 8.
	Workers int
	// Part is this process's share of the URLs. The zero Part is all of them.
	Part Part
	// Logger must be set.
	Logger *slog.Logger

	files   vfs.FS        // Nil means the disk.
	ackWait time.Duration // Zero means defaultAckWait.
}

// state holds the merge of each URL, and an outbox of the records last committed.
type state interface {
	// identity differs between any two states that began empty.
	identity() string
	// get is safe for concurrent use between commits.
	get(url string) (merged pages.Page, found bool, err error)
	// commit saves records, later ones over earlier, and makes them the outbox, all or nothing.
	commit(records []pages.Page) error
	outbox() ([]pages.Page, error)
	clearOutbox() error
	Close() error
}

// transport is where records go, and what hears the fate of each message.
type transport interface {
	// send returns nil once all the records are safe with their receiver.
	send(records []pages.Page) error
	reject(m message, cause error) error
	// done is told of messages whose effect has been committed and sent.
	done(batch []message)
}

type flow struct {
	state state
	ends  transport
	part  Part
	// maxRecordBytes is the most that ends can send at once. Zero means no limit.
	maxRecordBytes int
	workers        int
	// taken counts the messages so far, and bad those of them that were no sightings.
	taken, bad int
}

// open returns a flow that still needs its ends. The caller closes its state.
func (c Config) open() (*flow, error) {
	f := &flow{part: c.Part, workers: c.Workers}
	if f.workers == 0 {
		f.workers = min(runtime.GOMAXPROCS(0), 8)
	}
	if c.Data == "" {
		f.state = newMemory()
		return f, nil
	}
	s, err := openStore(c)
	if err != nil {
		return nil, fmt.Errorf("the store in %s: %w", c.Data, err)
	}
	f.state = s
	return f, nil
}

// run returns nil at the end of the input, or else what stopped it.
func (f *flow) run(ctx context.Context, read reader) error {
	unsent, err := f.state.outbox()
	if err == nil && len(unsent) > 0 {
		err = f.deliver(unsent)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	input := startQueue(ctx, read)
	for {
		batch, err := input.take(ctx)
		if len(batch) == 0 {
			return err
		}
		if err := f.process(batch); err != nil {
			return err
		}
	}
}

func (f *flow) process(batch []message) error {
	sightings := f.decodeAll(batch)
	f.taken += len(batch)
	for i, s := range sightings {
		if s.fault == nil {
			continue
		}
		f.bad++
		// A bad message has no URL to hash, and every part meets it.
		if f.part.index == 0 {
			if err := f.ends.reject(batch[i], s.fault); err != nil {
				return err
			}
		}
	}
	for len(sightings) > 0 {
		records, merged, err := f.mergeSome(sightings)
		if err == nil && len(records) > 0 {
			if err = f.state.commit(records); err == nil {
				err = f.deliver(records)
			}
		}
		if err != nil {
			return err
		}
		sightings = sightings[merged:]
	}
	f.ends.done(batch)
	return nil
}

func (f *flow) deliver(records []pages.Page) error {
	if err := f.ends.send(records); err != nil {
		return err
	}
	return f.state.clearOutbox()
}
