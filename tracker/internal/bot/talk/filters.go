package talk

import (
	"context"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
	"github.com/oddspine/oddspine/tracker/internal/link"
)

// isFilter tells a filter, even a wrong one, from a tag.
func isFilter(word string) bool {
	word = strings.ToLower(word)
	return strings.HasPrefix(word, "user:") || strings.HasPrefix(word, "type:")
}

// readFilters says what is wrong, if it cannot.
func (x *exchange) readFilters(entries []string) ([]string, bool) {
	// People write a space after a colon.
	entries = strings.Fields(strings.ReplaceAll(strings.Join(entries, " "), ": ", ":"))
	for _, entry := range entries {
		if _, err := link.ParseFilters([]string{entry}); err != nil {
			x.say(words.BadFilter, quote(entry))
			return nil, false
		}
	}
	filters, err := link.ParseFilters(entries)
	if err != nil {
		x.say(words.TooManyMutes, strconv.Itoa(link.MaxFilters))
	}
	return filters.Strings(), err == nil
}

func (x *exchange) filters(ctx context.Context, args []string) error {
	if len(args) < 2 || !x.isShortLink(args[0]) {
		x.say(words.FiltersUsage)
		x.reply += "\n"
		x.filterForms(strings.Join(args, ""))
		return nil
	}
	return x.edit(ctx, args[0], func(l *subscriptions.Link) (ok bool) {
		if isSkip(args[1:]) {
			l.Filters = nil
			return true
		}
		if l.Filters, ok = x.readFilters(entries(args[1:])); !ok {
			x.filterForms(l.URL)
		}
		return ok
	})
}
