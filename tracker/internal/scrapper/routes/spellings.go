package routes

import (
	"context"
	"slices"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

// resolveTimeout is less than the bot waits for a reply by default.
const resolveTimeout = 3 * time.Second

// canonical returns the URL under which a chat's link is kept. The exact text of one goes first,
// so that a link can be untracked even if the parser would now refuse it or spell it differently.
func (s *server) canonical(ctx context.Context, chat int64, text string) string {
	address, err := s.parser.Parse(text)
	if err != nil || address.URL == text {
		return text
	}
	subs, _ := s.store.Subscriptions(ctx, chat) // The change that follows meets the same failure.
	if slices.ContainsFunc(subs, func(sub store.Subscription) bool { return sub.URL == text }) {
		return text
	}
	return address.URL
}

// checkAliases returns store.ErrAlreadyTracked if a chat follows the same thing by another
// address. If the service cannot say, the link is let in, as a repeat is better than lost news.
func (s *server) checkAliases(ctx context.Context, chat int64, address link.Address) error {
	resolver, ok := s.sources[address.Kind].(source.Resolver)
	if !ok {
		return nil
	}
	subs, err := s.store.Subscriptions(ctx, chat)
	if err != nil {
		return err
	}
	addresses := []link.Address{address}
	for _, sub := range subs {
		if other, err := s.parser.Parse(sub.URL); err == nil && other.Kind == address.Kind {
			addresses = append(addresses, other)
		}
	}
	if len(addresses) == 1 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	resolved, err := resolver.Resolve(ctx, addresses)
	if err != nil {
		s.logger.Warn("cannot tell whether a chat has a link by another address", "link", address.URL, "error", err)
		return nil
	}
	if slices.Contains(resolved[1:], resolved[0]) {
		return store.ErrAlreadyTracked
	}
	return nil
}
