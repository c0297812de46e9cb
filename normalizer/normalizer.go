// Package normalizer turns a provider's IDs and names into ours, and finds the events
// and markets that several providers share. It does no I/O and reads no clock.
package normalizer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxIDBytes bounds a provider's ID for a market or a selection.
const maxIDBytes = 256

// maxEventIDBytes bounds a provider's ID for an event.
const maxEventIDBytes = 1024

// CanonicalPrefix starts the IDs of events and markets that belong to no single feed.
const CanonicalPrefix = "c:"

var feedName = regexp.MustCompile(`^[a-z0-9_-]{1,64}$`)

// CheckFeedName says why name cannot name a feed.
func CheckFeedName(name string) error {
	if !feedName.MatchString(name) {
		return fmt.Errorf("feed name %.80q: use 1 to 64 of a-z, 0-9, _ and -", name)
	}
	if name+":" == CanonicalPrefix {
		return fmt.Errorf("feed name %q is reserved for canonical markets", name)
	}
	return nil
}

// CheckID says why a provider's ID cannot be used. An ID is never repaired,
// since two that differ must not become one.
func CheckID(id []byte) error {
	switch {
	case len(id) > maxIDBytes:
		return fmt.Errorf("the ID %.40q… is longer than %d bytes", id, maxIDBytes)
	case len(id) == 0 || !utf8.Valid(id):
		return fmt.Errorf("the ID %.40q is not UTF-8 text", id)
	}
	return nil
}

// MarketID returns our ID for a feed's market.
func MarketID(feed, providerID string) string { return feed + ":" + providerID }

// SplitMarketID undoes MarketID.
func SplitMarketID(id string) (feed, providerID string) {
	feed, providerID, _ = strings.Cut(id, ":")
	return feed, providerID
}

// EventID names a feed's event as a source, or "" if the provider gives none.
func EventID(feed, providerID string) string {
	if providerID == "" {
		return ""
	}
	return feed + ":" + providerID
}

// RaceID names one race of a provider's event that is a whole meeting. Without a race it is EventID.
func RaceID(feed, providerID, race string) string {
	if race == "" || providerID == "" {
		return EventID(feed, providerID)
	}
	return feed + ":" + providerID + "@" + race
}

// EventOf returns the ID of a canonical market's event: c, the shard and the event's name.
func EventOf(canonicalID string) string {
	parts := strings.SplitN(canonicalID, ":", 4)
	return strings.Join(parts[:min(len(parts), 3)], ":")
}

// EventName names an event after its sides, or returns "" if one is unknown.
func EventName(home, away string) string {
	if home == "" || away == "" {
		return ""
	}
	return home + " v " + away
}

// Text returns text with each byte that is not UTF-8 replaced by U+FFFD. A
// browser drops a WebSocket that carries any.
func Text(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}
