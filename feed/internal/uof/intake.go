package uof

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

const (
	// windowBytes is how much of the recoveries may be with the writer and not yet durable. It is
	// small so that live messages wait little behind it. A mark follows every markBytes.
	windowBytes = 256 << 10
	markBytes   = windowBytes / 4
	// messageBytes is what a message counts for besides its data.
	messageBytes = 256
	// maxSpoolBytes bounds a feed's temporary files, which are compressed.
	maxSpoolBytes = 1 << 30
)

// intake hands the broker's messages to the writer. A recovery can come faster than the writer takes
// it, and the broker must not be kept waiting. So all that a recovering producer sends goes, in order,
// through its spool. Its markets are suspended meanwhile, and its snapshot_complete is held back until
// the spool is empty. Other producers' messages, and alives, go straight through.
type intake struct {
	deliver func(*feed.Payload) error

	mu         sync.Mutex
	parser     parser
	recovering map[string]*backlog
	// marks is the number of the last mark sent, and receipted that of the last one known to be durable.
	marks     *int64
	receipted int64
	// unmarked counts the bytes since the last mark, and turns the messages taken from spools.
	unmarked, turns int
	// inFlight has the bytes before each mark that has no receipt, oldest first.
	inFlight []int
}

// backlog is one producer's recovery.
type backlog struct {
	request int64
	spool   spool
	// completion is nil until the request's snapshot_complete has come.
	completion *feed.Payload
}

func newIntake(deliver func(*feed.Payload) error, marks *int64) *intake {
	return &intake{deliver: deliver, recovering: map[string]*backlog{}, marks: marks, receipted: *marks}
}

// expect is called before a producer is asked for a recovery. It is called with no request when a
// link begins, since one that was asked for on the last link may still be running.
func (in *intake) expect(producer string, request int64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.recovering[producer] == nil {
		in.recovering[producer] = &backlog{}
	}
	if b := in.recovering[producer]; request > b.request {
		b.request = request
		b.completion = nil
	}
}

// take does not wait for the writer.
func (in *intake) take(p *feed.Payload) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	m := &in.parser.message
	if len(in.recovering) == 0 || in.parser.parseRoot(p.Data) != nil {
		return in.deliver(p)
	}
	producer := streamOf(m.product)
	b := in.recovering[producer]
	switch {
	case b == nil || string(m.root) == "alive":
		return in.deliver(p)
	case string(m.root) == "snapshot_complete" && m.recovered() && m.requestID == b.request:
		b.completion = p
		return in.completeIfDrained(producer)
	case b.spool.empty() && in.hasRoom():
		return in.send(p)
	case in.spooledBytes() >= maxSpoolBytes:
		return fmt.Errorf("dropped the link: the writer is so far behind a recovery that its temporary files hold %d MiB", maxSpoolBytes>>20)
	}
	return b.spool.push(p)
}

// run moves spooled messages on as receipts come.
func (in *intake) run(ctx context.Context, receipts *adapter.Inbox) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-receipts.Ready():
		}
		for _, id := range takeIDs(receipts) {
			mark, _ := integer(id) // It is one of ours.
			if err := in.release(mark); err != nil {
				return err
			}
		}
	}
}

// release fills the room that a receipt makes. The spools take turns, so a small recovery does not wait for a large one.
func (in *intake) release(mark int64) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.receipted < mark && len(in.inFlight) > 0 {
		in.receipted++
		in.inFlight = in.inFlight[1:]
	}
	waiting := slices.Sorted(maps.Keys(in.recovering))
	for in.hasRoom() {
		waiting = slices.DeleteFunc(waiting, func(producer string) bool {
			return in.recovering[producer] == nil || in.recovering[producer].spool.empty()
		})
		if len(waiting) == 0 {
			return nil
		}
		in.turns++
		if err := in.forward(waiting[in.turns%len(waiting)]); err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) forward(producer string) error {
	p, err := in.recovering[producer].spool.pop()
	if err != nil {
		return err
	}
	if err := in.send(p); err != nil {
		return err
	}
	return in.completeIfDrained(producer)
}

func (in *intake) completeIfDrained(producer string) error {
	b := in.recovering[producer]
	if b.completion == nil || !b.spool.empty() {
		return nil
	}
	delete(in.recovering, producer)
	return in.deliver(b.completion)
}

func (in *intake) send(p *feed.Payload) error {
	in.unmarked += len(p.Data) + messageBytes
	if err := in.deliver(p); err != nil || in.unmarked < markBytes {
		return err
	}
	*in.marks++
	in.inFlight = append(in.inFlight, in.unmarked)
	in.unmarked = 0
	return in.deliver(&feed.Payload{Topic: topicMark, Data: fmt.Append(nil, *in.marks)})
}

func (in *intake) hasRoom() bool {
	bytes := 0
	for _, n := range in.inFlight {
		bytes += n
	}
	return bytes < windowBytes
}

func (in *intake) spooledBytes() (bytes int64) {
	for _, b := range in.recovering {
		bytes += b.spool.size
	}
	return bytes
}

func (in *intake) close() {
	for _, b := range in.recovering {
		b.spool.close()
	}
}
