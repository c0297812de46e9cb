package talk

import (
	"context"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
)

// The labels, in metrics, of what is no command.
const (
	textLabel    = "text"
	unknownLabel = "unknown"
)

// The steps of the dialogues. They are stored, so their names stay.
const (
	stepLink    = "link"
	stepTags    = "tags"
	stepFilters = "filters"
	stepUntrack = "untrack"
	stepMode    = "mode"
	stepTime    = "time"
)

type command struct {
	name string
	// about is the line in the menu. Without one, a command is an answer to tap.
	about words.Phrase
	// run returns an error for an outage. A user's mistake gets a reply instead.
	run func(x *exchange, ctx context.Context, args []string) error
}

func commands() []command {
	return []command{
		{"start", words.AboutStart, (*exchange).start},
		{"help", words.AboutHelp, (*exchange).help},
		{"track", words.AboutTrack, (*exchange).track},
		{"untrack", words.AboutUntrack, (*exchange).untrack},
		{"list", words.AboutList, (*exchange).list},
		{"tags", words.AboutTags, (*exchange).tags},
		{"filters", words.AboutFilters, (*exchange).filters},
		{"notificationmode", words.AboutMode, (*exchange).mode},
		{"cancel", words.AboutCancel, (*exchange).cancel},
		{name: "skip", run: (*exchange).skip},
		{name: "instant", run: withMode("instant")},
		{name: "digest", run: withMode("digest")},
	}
}

func menu(language words.Language) (lines []tg.Command) {
	for _, c := range commands() {
		if c.about != (words.Phrase{}) {
			lines = append(lines, tg.Command{Command: c.name, Description: language.Say(c.about).Plain()})
		}
	}
	return lines
}

// dispatch answers a message, and returns its label.
func (x *exchange) dispatch(ctx context.Context, name string, args []string) (string, error) {
	if name == "" {
		return textLabel, x.text(ctx, args)
	}
	all := commands()
	i := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	if i < 0 {
		x.say(words.UnknownCommand)
		x.next = x.was
		return unknownLabel, nil
	}
	err := all[i].run(x, ctx, args)
	if err == nil && name != "cancel" && name != "skip" {
		x.resume(name)
	}
	return name, err
}

// resume goes back to a link that was half added, so that a look at /tags on
// the way costs nothing. A new dialogue takes its place, and says so.
func (x *exchange) resume(after string) {
	switch {
	case x.was.Link == "" || x.was.Link == x.next.Link:
	case x.next.Step == "" && after != "track":
		x.say(words.Unfinished)
		x.ask(x.was)
	case x.was.Link != x.added:
		x.reply = x.language.Say(words.Abandoned, x.was.Link) + "\n\n" + x.reply
	}
}

// text takes a message as the answer to the last question.
func (x *exchange) text(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0 && x.was.Step != "":
		x.say(words.TextOnly)
		x.next = x.was
		return nil
	case x.was.Step == stepLink:
		return x.track(ctx, args)
	case x.was.Step == stepTags, x.was.Step == stepFilters:
		return x.describe(ctx, x.was, args)
	case x.was.Step == stepUntrack:
		return x.untrack(ctx, args)
	case x.was.Step == stepMode:
		return x.mode(ctx, args)
	case x.was.Step == stepTime:
		return x.digestTime(ctx, args)
	case slices.ContainsFunc(args, x.isLink), len(args) == 1 && x.isShortLink(args[0]):
		return x.track(ctx, args)
	}
	x.say(words.NotUnderstood)
	return nil
}

// isSkip reports whether an answer is one of the ways of saying "none".
func isSkip(args []string) bool {
	return len(args) == 1 && slices.Contains([]string{"-", "–", "—", "skip", "no", "none", "пропустить", "нет"}, strings.ToLower(args[0]))
}

func (x *exchange) skip(ctx context.Context, _ []string) error {
	if x.was.Step == stepTags || x.was.Step == stepFilters || x.was.Step == stepTime {
		return x.text(ctx, []string{"-"})
	}
	x.say(words.NothingToSkip)
	x.next = x.was
	return nil
}

func (x *exchange) cancel(context.Context, []string) error {
	if x.was.Step == "" {
		x.say(words.NothingToCancel)
	} else {
		x.say(words.Cancelled)
	}
	return nil
}

func (x *exchange) start(ctx context.Context, _ []string) error {
	x.say(words.Welcome)
	return x.Subscriptions.Register(ctx, x.chat)
}

func (x *exchange) help(context.Context, []string) error {
	x.say(words.HelpCommands)
	for _, c := range menu(x.language) {
		x.reply += words.Escape("\n/" + c.Command + " — " + c.Description)
	}
	x.supported()
	x.say(words.HelpExamples)
	return nil
}
