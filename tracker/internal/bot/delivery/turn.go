package delivery

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/tracker/internal/bot/notice"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
)

// serve sends a chat at most one message, and returns when to look at it again.
func (l *Loop) serve(ctx context.Context, chat int64) (next time.Time, err error) {
	// The settings may be slow to come. A digest that falls due meanwhile needs a fresh backlog.
	read := l.Now()
	backlog, err := l.Store.Backlog(ctx, chat)
	rest := l.Config.interval(chat)
	switch {
	case err != nil || backlog.Rest > 0:
		return l.Now().Add(backlog.Rest), err
	case backlog.Reply != nil:
		err = l.reply(ctx, chat, backlog)
		return l.Now().Add(rest), err
	case len(backlog.Notices) == 0:
		return l.Now(), nil
	}
	settings, err := l.Subscriptions.Settings(ctx, chat)
	if err != nil {
		return next, err
	}
	if due := l.due(backlog.Notices[0], settings); due.After(read) {
		return due, nil
	}
	err = l.notifyFirstOpenTopic(ctx, chat, backlog, settings)
	return l.Now().Add(rest), err
}

func (l *Loop) reply(ctx context.Context, chat int64, backlog state.Backlog) error {
	remove := func(ctx context.Context) error { return l.Store.ReplySent(ctx, chat, backlog, l.Config.interval(chat)) }
	_, err := l.send(ctx, chat, *backlog.Reply, remove)
	if tg.CauseOf(err) == tg.TopicClosed {
		// Kept, it would hold up the topics that are open.
		l.Logger.Warn("gave up a reply in a closed topic", "chat", chat, "error", err)
		return l.settle(ctx, remove)
	}
	return err
}

// due follows from when a notice came, so a digest whose time passed while the
// bot was down goes out as soon as it is back.
func (l *Loop) due(n notice.Notice, settings subscriptions.Settings) time.Time {
	if !settings.Digest {
		return n.Received.Add(time.Duration(l.Config.Gather))
	}
	if settings.Since.After(n.Received) {
		return settings.Clock.Next(settings.Since, settings.Zone)
	}
	return settings.Clock.Next(n.Received, settings.Zone)
}

// notifyFirstOpenTopic writes to the topic of the oldest notice that can be delivered. The others wait.
func (l *Loop) notifyFirstOpenTopic(ctx context.Context, chat int64, backlog state.Backlog, settings subscriptions.Settings) error {
	topics, err := l.Store.Topics(ctx, chat)
	if err != nil {
		return err
	}
	if settings.Digest {
		now := l.Now()
		backlog = backlog.Where(func(n notice.Notice) bool { return !l.due(n, settings).After(now) })
	}
	for len(backlog.Notices) > 0 {
		topic := topics[backlog.Notices[0].Link]
		part := backlog.Where(func(n notice.Notice) bool { return topics[n.Link] == topic })
		err = l.notify(ctx, chat, topic, part, settings)
		if tg.CauseOf(err) != tg.TopicClosed {
			break
		}
		backlog = backlog.Where(func(n notice.Notice) bool { return topics[n.Link] != topic })
	}
	return err
}

func (l *Loop) notify(ctx context.Context, chat int64, topic int, backlog state.Backlog, settings subscriptions.Settings) error {
	reader := notice.Reader{Language: words.LanguageOf(settings.Language), Zone: settings.Zone}
	notices := backlog.Notices
	mode := "instant"
	var heading words.HTML
	if settings.Digest {
		mode = "digest"
		if !backlog.Continued {
			heading = reader.Language.Say(words.Digest)
		}
	}
	if backlog.Skipped > 0 {
		if heading != "" {
			heading += "\n"
		}
		heading += reader.Language.Say(words.Skipped, strconv.Itoa(backlog.Skipped))
	}
	text, taken := reader.Pack(heading, notices)
	// A run of messages rings once.
	sent, err := l.send(ctx, chat, tg.Message{Text: text, Topic: topic, Silent: backlog.Continued}, func(ctx context.Context) error {
		return l.Store.NoticesSent(ctx, chat, backlog, taken, len(taken) < len(notices), l.Config.interval(chat))
	})
	if sent {
		l.sent.WithLabelValues(mode).Add(float64(len(taken)))
		for _, i := range taken {
			l.delay.Observe(max(l.Now().Sub(l.due(notices[i], settings)), 0).Seconds())
		}
	}
	return err
}

// send reports whether Telegram took a message. It calls remove when the
// message is to leave its queue.
func (l *Loop) send(ctx context.Context, chat int64, m tg.Message, remove func(context.Context) error) (sent bool, err error) {
	err = l.Telegram.Send(ctx, chat, m)
	if tg.CauseOf(err) == tg.TopicClosed && m.Topic != 0 {
		m = tg.Message{Text: m.Text, Silent: m.Silent} // The general topic stands in.
		err = l.Telegram.Send(ctx, chat, m)
	}
	if tg.CauseOf(err) == tg.Refused {
		l.Logger.Warn("Telegram refused a message, which goes again as plain text", "chat", chat, "error", err)
		err = l.Telegram.Send(ctx, chat, tg.Message{Text: words.Escape(m.Text.Plain()), Topic: m.Topic})
	}
	if failure, ok := errors.AsType[*tg.Error](err); ok {
		switch failure.Cause {
		case tg.Moved:
			return false, l.Subscriptions.Move(ctx, chat, failure.MovedTo)
		case tg.Unreachable:
			l.Logger.Info("a chat has shut the bot out", "chat", chat, "error", err)
			return false, l.Store.Block(ctx, chat)
		case tg.Refused:
			// Kept, it would hold up all that is behind it for ever.
			l.Logger.Error("gave up a message that Telegram will not take", "chat", chat, "error", err)
			l.refused.Inc()
			return false, l.settle(ctx, remove)
		}
	}
	if err != nil {
		return false, err
	}
	return true, l.settle(ctx, remove)
}

// settle waits out an outage of Redis, as giving up would send the message again.
func (l *Loop) settle(ctx context.Context, remove func(context.Context) error) error {
	for {
		err := remove(context.WithoutCancel(ctx))
		if err == nil {
			return nil
		}
		l.Logger.Error("cannot record in Redis that a message was sent", "error", err)
		if !backoff.Sleep(ctx, l.Backoff) {
			return err
		}
	}
}
