package talk

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
)

func (x *exchange) list(ctx context.Context, args []string) error {
	links, err := x.Subscriptions.Links(ctx, x.chat)
	tag := strings.ToLower(strings.TrimLeft(strings.Join(args, " "), "#"))
	switch {
	case err != nil:
		return err
	case len(links) == 0:
		x.say(words.EmptyList)
		return nil
	case tag == "":
		x.say(words.YourLinks, strconv.Itoa(len(links)))
	default:
		if links = slices.DeleteFunc(links, func(l subscriptions.Link) bool { return !slices.Contains(l.Tags, tag) }); len(links) == 0 {
			x.say(words.NoSuchTag, quote(tag))
			return nil
		}
		x.say(words.TaggedLinks, tag, strconv.Itoa(len(links)))
	}
	for _, l := range links {
		x.paragraph(words.Link(l.URL, l.URL))
		x.details(l)
	}
	return nil
}

// details adds the lines that follow a link.
func (x *exchange) details(l subscriptions.Link) {
	if len(l.Tags) > 0 {
		x.line(words.TagsLine, strings.Join(l.Tags, ", "))
	}
	if len(l.Filters) > 0 {
		x.line(words.FiltersLine, words.Cut(strings.Join(l.Filters, ", "), 2000))
	}
}

// find returns the index of the link that a word names, or -1. The exact text
// goes first, so that a market can be removed after its gateway has been.
func (x *exchange) find(links []subscriptions.Link, word string) int {
	if i := slices.IndexFunc(links, func(l subscriptions.Link) bool { return l.URL == word }); i >= 0 {
		return i
	}
	address, _ := x.Parser.ParseShort(word)
	return slices.IndexFunc(links, func(l subscriptions.Link) bool { return l.URL == address.URL })
}

func (x *exchange) untrack(ctx context.Context, args []string) error {
	links, err := x.Subscriptions.Links(ctx, x.chat)
	if err != nil {
		return err
	}
	if len(links) == 0 {
		x.say(words.EmptyList)
		return nil
	}
	if len(args) == 0 {
		x.offer(links)
		return nil
	}
	args = x.linkFirst(args)
	i := x.find(links, args[0])
	// A number means what it did in the question, whatever was removed since.
	if n, err := strconv.Atoi(strings.TrimSuffix(args[0], ".")); err == nil && len(args) == 1 && n >= 1 && n <= len(x.was.Choices) {
		i = slices.IndexFunc(links, func(l subscriptions.Link) bool { return l.ID == x.was.Choices[n-1] })
	}
	if i < 0 {
		x.say(words.NotTracked)
		if !x.isLink(args[0]) {
			x.offer(links)
		}
		return nil
	}
	// A link that is gone already is what was asked for.
	if err := x.Subscriptions.Untrack(ctx, x.chat, links[i].URL); err != nil && subscriptions.Code(err) != scrapperapi.CodeLinkNotFound {
		return err
	}
	x.say(words.Untracked, links[i].URL)
	_, err = x.Store.KeepTopic(ctx, x.chat, links[i].URL, 0)
	return err
}

func (x *exchange) offer(links []subscriptions.Link) {
	x.say(words.AskUntrack)
	x.reply += "\n"
	x.next = state.Dialogue{Step: stepUntrack}
	for i, l := range links {
		x.reply += words.HTML("\n"+strconv.Itoa(i+1)+". ") + words.Link(l.URL, l.URL)
		x.next.Choices = append(x.next.Choices, l.ID)
	}
}

// edit changes the link that a word names, unless change, which says why, refuses.
func (x *exchange) edit(ctx context.Context, word string, change func(*subscriptions.Link) bool) error {
	links, err := x.Subscriptions.Links(ctx, x.chat)
	if err != nil {
		return err
	}
	i := x.find(links, word)
	if i < 0 {
		x.say(words.NotTracked)
		return nil
	}
	if !change(&links[i]) {
		return nil
	}
	changed, err := x.Subscriptions.Replace(ctx, x.chat, links[i])
	if subscriptions.Code(err) == scrapperapi.CodeLinkNotFound {
		x.say(words.NotTracked)
		return nil
	}
	x.say(words.Saved)
	x.paragraph(words.Link(changed.URL, changed.URL))
	x.details(changed)
	return err
}
