package market

import "strings"

// IsCanonical reports whether the ID of a market or an event is one of ours, and not a provider's.
func IsCanonical(id string) bool { return strings.HasPrefix(id, "c:") }

// FeedOf returns the feed that the ID of a provider's market or event names.
func FeedOf(id string) string {
	feed, _, _ := strings.Cut(id, ":")
	return feed
}

// ShardOf returns the shard that a canonical ID names, or "" for any other ID.
func ShardOf(id string) string {
	if !IsCanonical(id) {
		return ""
	}
	_, rest, _ := strings.Cut(id, ":")
	shard, _, _ := strings.Cut(rest, ":")
	return shard
}
