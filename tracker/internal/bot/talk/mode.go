package talk

import (
	"cmp"
	"context"
	"strings"

	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/bot/digest"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
)

var modes = map[string]scrapperapi.Mode{
	"instant": scrapperapi.ModeInstant, "сразу": scrapperapi.ModeInstant,
	"digest": scrapperapi.ModeDigest, "дайджест": scrapperapi.ModeDigest,
}

func withMode(mode string) func(*exchange, context.Context, []string) error {
	return func(x *exchange, ctx context.Context, args []string) error {
		return x.mode(ctx, append([]string{mode}, args...))
	}
}

// readSettings takes a mode, a time and a zone in any order. A time alone means a digest.
func (x *exchange) readSettings(args []string) (wanted scrapperapi.Settings, ok bool) {
	for _, word := range entries(args) {
		if mode, ok := modes[strings.ToLower(word)]; ok {
			wanted.Mode = mode
		} else if clock, ok := digest.ParseClock(word); ok && wanted.DigestTime == "" {
			wanted.DigestTime = clock.String()
			wanted.Mode = cmp.Or(wanted.Mode, scrapperapi.ModeDigest)
		} else if zone, ok := digest.ParseZone(word); ok {
			wanted.TimeZone = zone.String()
		} else {
			x.say(words.BadTimeOrZone, quote(word))
			return wanted, false
		}
	}
	return wanted, true
}

func (x *exchange) mode(ctx context.Context, args []string) error {
	wanted, ok := x.readSettings(args)
	switch {
	case wanted.Mode == scrapperapi.ModeDigest && (!ok || wanted.DigestTime+wanted.TimeZone == ""):
		return x.askTime(ctx)
	case ok && wanted != scrapperapi.Settings{}:
		return x.save(ctx, wanted)
	}
	settings, err := x.Subscriptions.Settings(ctx, x.chat)
	if err != nil {
		return err
	}
	x.paragraph(x.describeMode(settings))
	x.say(words.AskMode)
	x.next = state.Dialogue{Step: stepMode}
	return nil
}

func (x *exchange) askTime(ctx context.Context) error {
	settings, err := x.Subscriptions.Settings(ctx, x.chat)
	if err != nil {
		return err
	}
	x.say(words.AskTime, settings.Clock.String(), digest.ZoneName(settings.Zone))
	x.next = state.Dialogue{Step: stepTime}
	return nil
}

func (x *exchange) digestTime(ctx context.Context, args []string) error {
	if isSkip(args) {
		return x.save(ctx, scrapperapi.Settings{Mode: scrapperapi.ModeDigest})
	}
	return x.mode(ctx, append([]string{"digest"}, args...))
}

// save changes only what was given.
func (x *exchange) save(ctx context.Context, wanted scrapperapi.Settings) error {
	settings, err := x.Subscriptions.Change(ctx, x.chat, func(s *scrapperapi.Settings) {
		s.Mode = cmp.Or(wanted.Mode, s.Mode)
		s.DigestTime = cmp.Or(wanted.DigestTime, s.DigestTime)
		s.TimeZone = cmp.Or(wanted.TimeZone, s.TimeZone)
	})
	if err != nil {
		return err
	}
	x.paragraph(x.language.Say(words.Saved) + " " + x.describeMode(settings))
	return nil
}

func (x *exchange) describeMode(s subscriptions.Settings) words.HTML {
	if !s.Digest {
		return x.language.Say(words.ModeInstant, digest.ZoneName(s.Zone))
	}
	return x.language.Say(words.ModeDigest, s.Clock.String(), digest.ZoneName(s.Zone), x.language.Time(s.Clock.Next(x.Now(), s.Zone)))
}
