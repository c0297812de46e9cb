package store

import (
	"context"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/link"
)

// Claim is the sole right to poll a link, until its lease runs out and another is made.
type Claim struct {
	LinkID, Lease int64
	Address       link.Address
	Cursor        []byte
	// Failures counts the polls that have failed since the last good one.
	Failures int
	// At is when the claim was made.
	At time.Time
	// LastPoll is the At of the last good poll, or zero.
	LastPoll time.Time
	// Since is when the first of the link's followers joined. It is set only until a poll is good.
	Since time.Time
}

// Outcome is what came of a Claim.
type Outcome struct {
	Claim Claim
	// Cursor is nil if the poll brought nothing, and the old one stands.
	Cursor []byte
	Events []link.Event
	// Reminder goes to the chats that have joined since the last poll, unless there are Events.
	Reminder *link.Event
	Failures int
	// Delay is the time until the link's next poll.
	Delay time.Duration
}

// Claim leases up to limit links of a kind, those that have been due longest.
func (s *Store) Claim(ctx context.Context, kind link.Kind, limit int, lease time.Duration) (claims []Claim, err error) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	err = pastDeadlocks(func() (err error) {
		claims, err = s.db.ClaimLinks(ctx, kind, limit, lease)
		return err
	})
	return claims, err
}

// Finish saves each link's cursor together with the updates for its events. It returns the
// outcomes that it saved, which leaves out links since deleted or claimed by someone else.
func (s *Store) Finish(ctx context.Context, outcomes []Outcome) (saved []Outcome, err error) {
	if len(outcomes) == 0 {
		return nil, nil
	}
	ids := make([]int64, len(outcomes))
	for i, outcome := range outcomes {
		ids[i] = outcome.Claim.LinkID
	}
	err = s.transact(ctx, func(ctx context.Context, q Queries) error {
		saved = nil
		leases, err := q.LockLinks(ctx, ids)
		if err != nil {
			return err
		}
		for _, outcome := range outcomes {
			if lease, exists := leases[outcome.Claim.LinkID]; !exists || lease != outcome.Claim.Lease {
				continue
			}
			if err := enqueue(ctx, q, outcome); err != nil {
				return err
			}
			saved = append(saved, outcome)
		}
		if len(saved) == 0 {
			return nil
		}
		return q.ReleaseLinks(ctx, saved)
	})
	if err != nil {
		return nil, err
	}
	return saved, nil
}
