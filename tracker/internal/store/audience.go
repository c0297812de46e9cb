package store

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
	"github.com/oddspine/oddspine/tracker/internal/link"
)

// ChatsPerUpdate bounds an update's size. An event for more chats goes as several.
const ChatsPerUpdate = 500

// Follower is a chat as one of a link's audience.
type Follower struct {
	Chat    int64
	Filters []string
	Since   time.Time
}

// enqueue puts a poll's events in the outbox, for the chats that want them. The link is locked.
func enqueue(ctx context.Context, q Queries, outcome Outcome) error {
	claim := outcome.Claim
	events := outcome.Events
	reminding := len(events) == 0 && outcome.Reminder != nil
	if reminding {
		events = []link.Event{*outcome.Reminder}
	}
	if len(events) == 0 {
		return nil
	}
	for part, from := 1, int64(math.MinInt64); ; part++ {
		followers, err := q.Followers(ctx, claim.LinkID, from, ChatsPerUpdate+1)
		if err != nil {
			return err
		}
		audience := followers[:min(len(followers), ChatsPerUpdate)]
		if reminding {
			audience = slices.DeleteFunc(audience, func(f Follower) bool { return !f.Since.After(claim.LastPoll) })
		}
		payloads, err := address(claim, events, audience, part)
		if err == nil && len(payloads) > 0 {
			err = q.InsertParcels(ctx, claim.LinkID, parcelVersion, payloads)
		}
		if err != nil {
			return err
		}
		if len(followers) <= ChatsPerUpdate {
			return q.AdvanceQueue(ctx, claim.LinkID)
		}
		from = followers[ChatsPerUpdate].Chat
	}
}

// address returns an encoded update for each event that any of the followers wants.
func address(claim Claim, events []link.Event, followers []Follower, part int) (payloads []string, err error) {
	filters := make([]link.Filters, len(followers))
	for i, follower := range followers {
		// Filters that cannot be read mute nothing, which is better than silence.
		filters[i], _ = link.ParseFilters(follower.Filters)
	}
	for _, event := range events {
		update := newUpdate(claim, event)
		for i, follower := range followers {
			if !filters[i].Mutes(event) && isNews(event, claim.LastPoll, follower.Since) {
				update.TgChatIds = append(update.TgChatIds, follower.Chat)
			}
		}
		if len(update.TgChatIds) == 0 {
			continue
		}
		if part > 1 { // Or the bot would drop it as a repeat of the first part.
			update.EventID += fmt.Sprintf("/%d", part)
		}
		payload, err := json.Marshal(update)
		if err != nil {
			return nil, fmt.Errorf("encoding the event %s: %w", event.ID, err)
		}
		payloads = append(payloads, string(payload))
	}
	return payloads, nil
}

// isNews reports whether an event came after a chat joined. The source's clock is
// believed only for a chat that joined since the last good poll, or before the first.
func isNews(event link.Event, lastPoll, joined time.Time) bool {
	if !joined.After(lastPoll) || event.Type == link.TypeGone || event.CreatedAt.IsZero() {
		return true
	}
	if event.CreatedAt.Nanosecond() == 0 { // The source counts in whole seconds.
		joined = joined.Truncate(time.Second)
	}
	return !event.CreatedAt.Before(joined)
}

func newUpdate(claim Claim, event link.Event) botapi.LinkUpdate {
	if year := event.CreatedAt.Year(); year < 0 || year > 9999 {
		event.CreatedAt = time.Time{} // JSON cannot hold it, and the rest is still worth sending.
	}
	return botapi.LinkUpdate{
		ID: claim.LinkID, URL: claim.Address.URL, Source: string(claim.Address.Kind), Description: describe(event),
		EventID: event.ID, Kind: event.Type, Title: event.Title, Author: event.Author,
		CreatedAt: event.CreatedAt, Preview: event.Preview, ItemURL: event.URL,
	}
}

func describe(event link.Event) string {
	text := event.Type
	if event.Title != "" {
		text += ": " + event.Title
	}
	if event.Author != "" {
		text += "\nby " + event.Author
	}
	if !event.CreatedAt.IsZero() {
		text += "\n" + event.CreatedAt.UTC().Format("2006-01-02 15:04 MST")
	}
	return strings.TrimSpace(text + "\n" + event.Preview)
}
