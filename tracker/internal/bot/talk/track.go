package talk

import (
	"context"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
	"github.com/oddspine/oddspine/tracker/internal/link"
)

// ask puts the question of a step of /track.
func (x *exchange) ask(d state.Dialogue) {
	x.next = d
	switch d.Step {
	case stepLink:
		x.say(words.AskLink)
		x.supported()
	case stepTags:
		x.say(words.AskTags, d.Link)
	case stepFilters:
		x.say(words.AskFilters)
		x.filterForms(d.Link)
	}
}

func (x *exchange) supported() {
	x.say(words.Supported)
	if x.Markets {
		x.line(words.SupportedMarkets)
	}
}

// isLink reports whether a word was meant as a link, even one that cannot be tracked.
func (x *exchange) isLink(word string) bool {
	_, err := x.Parser.Parse(word)
	return err == nil || strings.Contains(word, "://")
}

// isShortLink reports whether a word is a link, or the owner/name of a repository.
func (x *exchange) isShortLink(word string) bool {
	_, err := x.Parser.ParseShort(word)
	return err == nil || x.isLink(word)
}

// linkFirst returns only the link of a sentence, whose other words are no tags.
// It keeps words that start with a link, or have none, as they are.
func (x *exchange) linkFirst(args []string) []string {
	i := slices.IndexFunc(args, func(word string) bool {
		_, err := x.Parser.Parse(word)
		return err == nil
	})
	if i > 0 {
		return args[i : i+1]
	}
	return args
}

// track takes a link, and with it any tags and filters, which save the questions.
func (x *exchange) track(ctx context.Context, args []string) error {
	if len(args) == 0 {
		x.ask(state.Dialogue{Step: stepLink})
		return nil
	}
	args = x.linkFirst(args)
	address, err := x.Parser.ParseShort(args[0])
	if err != nil {
		x.say(words.Unsupported)
		x.ask(state.Dialogue{Step: stepLink})
		return nil
	}
	links, err := x.Subscriptions.Links(ctx, x.chat)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(links, func(l subscriptions.Link) bool { return l.URL == address.URL }):
		return x.alreadyTracked(ctx, address.URL)
	case len(args) == 1:
		x.ask(state.Dialogue{Step: stepTags, Link: address.URL})
	default:
		return x.describe(ctx, state.Dialogue{Link: address.URL}, args[1:])
	}
	return nil
}

// describe takes tags, filters or both for a link that is being added. A
// Dialogue without a step is a /track that has them on the same line.
func (x *exchange) describe(ctx context.Context, d state.Dialogue, args []string) error {
	var tagWords, filterWords []string
	if !isSkip(args) {
		for _, word := range entries(args) {
			if d.Step == stepFilters || isFilter(word) {
				filterWords = append(filterWords, word)
			} else {
				tagWords = append(tagWords, word)
			}
		}
	}
	tags, ok := x.readTags(append(slices.Clone(d.Tags), tagWords...))
	if !ok {
		x.ask(state.Dialogue{Step: stepTags, Link: d.Link})
		return nil
	}
	filters, ok := x.readFilters(filterWords)
	if !ok || d.Step == stepTags && len(filters) == 0 {
		x.ask(state.Dialogue{Step: stepFilters, Link: d.Link, Tags: tags})
		return nil
	}
	return x.add(ctx, subscriptions.Link{URL: d.Link, Tags: tags, Filters: filters})
}

func (x *exchange) add(ctx context.Context, wanted subscriptions.Link) error {
	added, err := x.Subscriptions.Track(ctx, x.chat, wanted)
	switch subscriptions.Code(err) {
	case scrapperapi.CodeLinkAlreadyTracked:
		x.say(words.AlreadyTracked)
	case scrapperapi.CodeTooManyLinks:
		x.say(words.TooManyLinks)
	case scrapperapi.CodeUnsupportedLink:
		x.Logger.Warn("the scrapper refused a link that the bot took: give both the same gateways", "error", err)
		x.say(words.Unsupported)
	default:
		if err != nil {
			return err
		}
		x.added = added.URL
		x.say(words.Tracking, added.URL)
		x.details(added)
		x.say(words.FromNowOn)
		_, err = x.Store.KeepTopic(ctx, x.chat, added.URL, x.topic)
		return err
	}
	return nil
}

// alreadyTracked also moves a link's alerts to the topic of the message.
func (x *exchange) alreadyTracked(ctx context.Context, address string) error {
	x.say(words.AlreadyTracked)
	moved, err := x.Store.KeepTopic(ctx, x.chat, address, x.topic)
	if moved {
		x.say(words.TopicChanged)
	}
	return err
}

// entries splits words at their commas too.
func entries(args []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " "))
}

// filterForms explains filters, with the kinds of update that a link has, or all if it is "".
func (x *exchange) filterForms(address string) {
	parsed, _ := x.Parser.Parse(address)
	var kinds []string
	if parsed.Kind == "" || parsed.Kind == link.GitHub {
		kinds = append(kinds, link.TypeIssue, link.TypePR)
	}
	if parsed.Kind == "" || parsed.Kind == link.StackOverflow {
		kinds = append(kinds, link.TypeAnswer, link.TypeComment)
	}
	if parsed.Kind == "" || parsed.Kind == link.Oddspine {
		kinds = append(kinds, link.TypeSuspended, link.TypeReopened, link.TypeSettled, link.TypePrice)
	}
	if parsed.Kind != link.Oddspine {
		x.line(words.MuteAuthor)
	}
	x.line(words.MuteType, kinds[len(kinds)-1], strings.Join(kinds, ", "))
}
