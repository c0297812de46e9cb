// Package ledgerstream is the JetStream side of the ledgers: the streams of results and of checks on
// record, in which each shard has a subject.
package ledgerstream

import (
	"context"

	"github.com/oddspine/oddspine/market/record"
)

// Message is an entry with its place in the stream. The zero Message is none.
type Message struct {
	record.LedgerEntry
	Sequence uint64
}

// Reader reads one shard's entries. A stream that is missing has none.
type Reader interface {
	Last(ctx context.Context) (Message, error)
	// From returns the first message with at least a sequence.
	From(ctx context.Context, sequence uint64) (Message, error)
}

// Stream is one shard's part of a stream, as a simulation within this module also provides it.
type Stream interface {
	Reader
	// Append adds all of the entries or none, on condition that the shard's last message still has a
	// sequence, which is 0 if there is none. It makes the stream if that is missing.
	Append(ctx context.Context, entries []record.LedgerEntry, last uint64) error
	// Trim removes the shard's messages below a sequence.
	Trim(ctx context.Context, below uint64) error
}

// Seek returns the last message whose number is at most the one given, or none. It takes one read
// if hint is the sequence of the message with that number. Otherwise the stream has been refilled, and it searches.
func Seek(ctx context.Context, r Reader, number, hint uint64) (Message, error) {
	if hint != 0 {
		if m, err := r.From(ctx, hint); err != nil || m.Number == number {
			return m, err
		}
	}
	low, err := r.From(ctx, 1)
	if err != nil || low.Sequence == 0 || low.Number > number {
		return Message{}, err
	}
	last, err := r.Last(ctx)
	if err != nil || last.Number <= number {
		return last, err
	}
	for high := last.Sequence; low.Sequence+1 < high && low.Number != number; {
		middle := low.Sequence + (high-low.Sequence)/2
		m, err := r.From(ctx, middle)
		if err != nil {
			return Message{}, err
		}
		if m.Sequence != 0 && m.Number <= number {
			low = m
		} else {
			high = middle
		}
	}
	return low, nil
}
