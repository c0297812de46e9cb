package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/link"
)

// Subscription is a link as one chat follows it. Its lists are never nil.
type Subscription struct {
	LinkID        int64
	URL           string
	Tags, Filters []string
	Since         time.Time
}

// Subscriptions returns what a chat follows, oldest first.
func (s *Store) Subscriptions(ctx context.Context, chat int64) ([]Subscription, error) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	subs, err := s.db.Subscriptions(ctx, chat)
	if err == nil && len(subs) == 0 {
		_, err = s.db.Chat(ctx, chat, false)
	}
	return subs, err
}

// Track makes a chat follow a link from now on. A link that is new to the store is due at once.
func (s *Store) Track(ctx context.Context, chat int64, address link.Address, tags []string, filters link.Filters) (Subscription, error) {
	sub := Subscription{URL: address.URL, Tags: append([]string{}, tags...), Filters: filters.Strings()}
	err := s.edit(ctx, chat, func(ctx context.Context, q Queries, subs []Subscription) (err error) {
		if indexOf(subs, address.URL) >= 0 {
			return ErrAlreadyTracked
		}
		if len(subs) >= s.limits.LinksPerChat {
			return s.tooManyLinks()
		}
		if sub.LinkID, err = q.UpsertLink(ctx, address); err != nil {
			return err
		}
		return q.PutSubscription(ctx, chat, sub)
	})
	return sub, err
}

// Replace gives a tracked link other tags and filters.
func (s *Store) Replace(ctx context.Context, chat int64, url string, tags []string, filters link.Filters) (Subscription, error) {
	return s.editOne(ctx, chat, url, func(ctx context.Context, q Queries, sub *Subscription) error {
		sub.Tags = append([]string{}, tags...)
		sub.Filters = filters.Strings()
		return q.PutSubscription(ctx, chat, *sub)
	})
}

// Untrack ends a subscription, and returns it.
func (s *Store) Untrack(ctx context.Context, chat int64, url string) (Subscription, error) {
	return s.editOne(ctx, chat, url, func(ctx context.Context, q Queries, sub *Subscription) error {
		if err := q.DeleteSubscription(ctx, chat, sub.LinkID); err != nil {
			return err
		}
		return dropUnfollowed(ctx, q, []Subscription{*sub})
	})
}

func (s *Store) editOne(ctx context.Context, chat int64, url string, work func(context.Context, Queries, *Subscription) error) (sub Subscription, err error) {
	err = s.edit(ctx, chat, func(ctx context.Context, q Queries, subs []Subscription) error {
		i := indexOf(subs, url)
		if i < 0 {
			return ErrLinkNotFound
		}
		sub = subs[i]
		return work(ctx, q, &sub)
	})
	return sub, err
}

// dropUnfollowed locks first and looks afterwards, so that it sees a chat that was joining
// or leaving at the same moment.
func dropUnfollowed(ctx context.Context, q Queries, ended []Subscription) error {
	if len(ended) == 0 {
		return nil
	}
	ids := linkIDs(ended)
	if _, err := q.LockLinks(ctx, ids); err != nil {
		return err
	}
	return q.DeleteUnfollowed(ctx, ids)
}

func linkIDs(subs []Subscription) []int64 {
	ids := make([]int64, len(subs))
	for i, sub := range subs {
		ids[i] = sub.LinkID
	}
	return ids
}

func indexOf(subs []Subscription, url string) int {
	return slices.IndexFunc(subs, func(sub Subscription) bool { return sub.URL == url })
}

func (s *Store) tooManyLinks() error {
	return fmt.Errorf("%w: a chat may track %d", ErrTooManyLinks, s.limits.LinksPerChat)
}
