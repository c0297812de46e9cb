package talk

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
	"github.com/oddspine/oddspine/tracker/internal/link"
)

// readTags says what is wrong, if it cannot.
func (x *exchange) readTags(entries []string) ([]string, bool) {
	for _, entry := range entries {
		if _, err := link.ParseTags([]string{entry}); err != nil || x.isLink(entry) {
			x.say(words.BadTag, quote(entry), strconv.Itoa(link.MaxTagLength))
			return nil, false
		}
	}
	tags, err := link.ParseTags(entries)
	if err != nil {
		x.say(words.TooManyTags, strconv.Itoa(link.MaxTags))
	}
	return tags, err == nil
}

func (x *exchange) tags(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return x.showTags(ctx)
	}
	verb := strings.ToLower(args[0])
	rest := args[1:]
	address := ""
	i := slices.IndexFunc(rest, x.isLink)
	if i < 0 && verb != "rename" && len(rest) > 1 && x.isShortLink(rest[0]) {
		i = 0
	}
	if i >= 0 {
		address = rest[i]
		rest = slices.Delete(rest, i, i+1)
	}
	tags, ok := x.readTags(entries(rest))
	switch {
	case !ok:
	case verb == "add" && address != "" && len(tags) > 0:
		return x.edit(ctx, address, func(l *subscriptions.Link) bool {
			l.Tags, ok = x.readTags(append(l.Tags, tags...))
			return ok
		})
	case verb == "remove" && address != "" && len(tags) > 0:
		return x.edit(ctx, address, func(l *subscriptions.Link) bool { return x.untag(l, tags) })
	case verb == "remove" && len(tags) == 1:
		return x.confirm(x.Subscriptions.RemoveTag(ctx, x.chat, tags[0]), words.TagRemoved, tags)
	case verb == "rename" && address == "" && len(tags) == 2:
		return x.confirm(x.Subscriptions.RenameTag(ctx, x.chat, tags[0], tags[1]), words.TagRenamed, tags)
	default:
		x.say(words.TagsUsage)
	}
	return nil
}

func (x *exchange) untag(l *subscriptions.Link, tags []string) bool {
	for _, tag := range tags {
		i := slices.Index(l.Tags, tag)
		if i < 0 {
			x.say(words.NotOnLink, tag)
			return false
		}
		l.Tags = slices.Delete(l.Tags, i, i+1)
	}
	return true
}

// confirm tells how a change to the first of some tags went.
func (x *exchange) confirm(err error, done words.Phrase, tags []string) error {
	if subscriptions.Code(err) == scrapperapi.CodeTagNotFound {
		x.say(words.NoSuchTag, tags[0])
		return nil
	}
	x.say(done, tags...)
	return err
}

func (x *exchange) showTags(ctx context.Context) error {
	links, err := x.Subscriptions.Links(ctx, x.chat)
	counts := map[string]int{}
	for _, l := range links {
		for _, tag := range l.Tags {
			counts[tag]++
		}
	}
	if len(counts) == 0 {
		x.say(words.NoTags)
	} else {
		x.say(words.YourTags)
	}
	for _, tag := range slices.Sorted(maps.Keys(counts)) {
		x.reply += words.Escape(fmt.Sprintf("\n%s — %d", tag, counts[tag]))
	}
	x.say(words.TagsUsage)
	return err
}
