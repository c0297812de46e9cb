package providers

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"io"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/recording"
)

// track is one file in a merge.
type track struct {
	name  string
	place *recording.Place
	order int // in the folder or archive, which settles ties
	// timeMs is when the track next has something to play. A message with no
	// time keeps that of the one before, and so follows it at once.
	timeMs int64

	file     *recording.File
	messages messageReader
	begun    bool
	next     feed.Payload
	failure  error // if set, next is the Problem that ends the track
}

// advance reads the track's next message, and reports whether there is one.
func (t *track) advance(k *kind) bool {
	if t.failure != nil {
		return false
	}
	err := t.messages.Next(&t.next)
	if errors.Is(err, io.EOF) {
		return false
	}
	t.failure = err
	if timeMs := messageTime(k, &t.next); timeMs > 0 && (k.Layout != adapter.WholeFile || timeMs > t.timeMs) {
		t.timeMs = timeMs
	}
	return true
}

func messageTime(k *kind, p *feed.Payload) int64 {
	if p.Time != 0 {
		return p.Time
	}
	return k.EventTime(p.Data)
}

// close lets go of the track's buffers, as an archive can have a great many.
func (t *track) close() {
	if t.file != nil {
		t.file.Close()
	}
	*t = track{}
}

// merger plays tracks by event time, each in its own order.
type merger struct {
	streams *streams
	// wait returns when an event time is due.
	wait func(ctx context.Context, timeMs int64) error
	// damaged has the files that could not be read to their end.
	damaged failures
	// reopen gives a track its messages, once its time has come.
	reopen func(*track)
}

func (m *merger) play(ctx context.Context, tracks []*track) error {
	queue := trackQueue(tracks)
	heap.Init(&queue)
	defer func() {
		for _, t := range queue {
			t.close()
		}
	}()
	for len(queue) > 0 {
		t := queue[0]
		if err := m.wait(ctx, t.timeMs); err != nil {
			return err
		}
		if !t.begun {
			m.begin(t)
		} else if err := m.streams.deliver(&t.next); err != nil {
			return err
		}
		if t.advance(m.streams.kind) {
			heap.Fix(&queue, 0)
			continue
		}
		if t.failure != nil {
			m.damaged.add(t.name, t.failure)
		}
		m.streams.end(t.next.Stream)
		heap.Pop(&queue)
		t.close()
	}
	return nil
}

func (m *merger) begin(t *track) {
	if t.messages == nil {
		m.reopen(t)
	}
	t.begun = true
	t.next.Stream = m.streams.begin(t.name)
}

// trackQueue is a heap with the track that plays next on top.
type trackQueue []*track

func (q trackQueue) Len() int      { return len(q) }
func (q trackQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *trackQueue) Push(t any)   { *q = append(*q, t.(*track)) }

func (q trackQueue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].timeMs, q[j].timeMs), cmp.Compare(q[i].order, q[j].order)) < 0
}

func (q *trackQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
