// Package talk answers users: the commands, and the dialogues that some of them
// open. An update is acknowledged to Telegram only once its reply and the next
// step of its dialogue are in Redis, so a restart loses neither.
package talk

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
	"github.com/oddspine/oddspine/tracker/internal/link"
)

// chatsAtOnce bounds the chats whose messages are being handled.
const chatsAtOnce = 32

const maxMenuBackoff = 10 * time.Minute

// Loop polls Telegram, which allows one poller for a token.
type Loop struct {
	Store         *state.Store
	Subscriptions *subscriptions.Client
	Telegram      *tg.Client
	Parser        *link.Parser
	// Markets says that Parser knows an Oddspine gateway.
	Markets bool
	// Backoff is the wait after a failure.
	Backoff time.Duration
	Now     func() time.Time
	Logger  *slog.Logger

	name     string
	messages *prometheus.CounterVec
	failures *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

// Run answers until ctx ends. It waits out any outage, and fails only if
// Telegram does not know the token.
func (l *Loop) Run(ctx context.Context, registry prometheus.Registerer) error {
	l.measure(promauto.With(registry))
	var menus sync.WaitGroup
	defer menus.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	setMenus := sync.OnceFunc(func() {
		menus.Go(func() { l.setMenu(ctx, "", words.English) })
		menus.Go(func() { l.setMenu(ctx, "ru", words.Russian) })
	})
	var offset int64
	for introduced := false; ctx.Err() == nil; {
		var err error
		if introduced {
			setMenus()
			offset, err = l.poll(ctx, offset)
			introduced = tg.CauseOf(err) != tg.Webhook
		} else {
			err = l.introduce(ctx)
			introduced = err == nil
		}
		if tg.CauseOf(err) == tg.Unauthorized {
			return fmt.Errorf("check the bot's token with BotFather: %w", err)
		}
		if err != nil && ctx.Err() == nil {
			l.Logger.Warn("users' messages must wait", "error", err)
			backoff.Sleep(ctx, max(l.Backoff, tg.RetryAfter(err)))
		}
	}
	return nil
}

func (l *Loop) measure(metrics promauto.Factory) {
	byCommand := []string{"command"}
	l.messages = metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_user_messages_total", Help: `Messages from users, by command, or "text" or "unknown".`,
	}, byCommand)
	l.failures = metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_user_message_errors_total", Help: "Messages from users that were answered with an apology for an outage.",
	}, byCommand)
	l.seconds = metrics.NewHistogramVec(prometheus.HistogramOpts{
		Name: "linktracker_user_message_seconds", Help: "Time to handle a user's message, up to its reply being queued.",
	}, byCommand)
	// A series that starts at zero shows its first event as a rise.
	labels := []string{textLabel, unknownLabel}
	for _, c := range commands() {
		labels = append(labels, c.name)
	}
	for _, label := range labels {
		l.messages.WithLabelValues(label)
		l.failures.WithLabelValues(label)
	}
}

func (l *Loop) introduce(ctx context.Context) (err error) {
	if l.name, err = l.Telegram.Introduce(ctx); err != nil {
		return err
	}
	l.Logger.Info("the bot is listening", "bot", "@"+l.name)
	return nil
}

// setMenu tries until Telegram takes or refuses a menu. Telegram rations this call,
// and the bot works without a menu meanwhile.
func (l *Loop) setMenu(ctx context.Context, tag string, language words.Language) {
	for failures := 0; ; failures++ {
		err := l.Telegram.SetCommands(ctx, tag, menu(language))
		if err == nil || ctx.Err() != nil {
			return
		}
		l.Logger.Warn("the menu of commands was not set", "error", err)
		wait := max(backoff.Delay(l.Backoff, maxMenuBackoff, failures), tg.RetryAfter(err))
		if tg.CauseOf(err) == tg.Refused || !backoff.Sleep(ctx, wait) {
			return
		}
	}
}

// poll handles one batch, each chat's updates in their order, and returns the next offset.
func (l *Loop) poll(ctx context.Context, offset int64) (int64, error) {
	updates, err := l.Telegram.Updates(ctx, offset)
	if err != nil {
		return offset, err
	}
	if len(updates) == 0 {
		// All is acknowledged, and after a quiet week the ids may start lower.
		return 0, nil
	}
	byChat := map[int64][]tg.Update{}
	for _, u := range updates {
		byChat[u.ChatID()] = append(byChat[u.ChatID()], u)
	}
	var group errgroup.Group
	group.SetLimit(chatsAtOnce)
	for _, ofChat := range byChat {
		group.Go(func() error {
			for _, u := range ofChat {
				if err := l.handle(ctx, u); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return offset, err
	}
	return updates[len(updates)-1].ID + 1, nil
}

// handle returns an error if the update must come again.
func (l *Loop) handle(ctx context.Context, u tg.Update) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// What is begun is finished, so that a shutdown does not make a change twice.
	ctx = context.WithoutCancel(ctx)
	switch {
	case u.Membership != nil && (u.Membership.New.Status == "kicked" || u.Membership.New.Status == "left"):
		return l.Store.Block(ctx, u.ChatID())
	case u.Membership != nil:
		return l.Store.Unblock(ctx, u.ChatID())
	case u.Message != nil && u.Message.MovedTo != 0:
		return l.Subscriptions.Move(ctx, u.ChatID(), u.Message.MovedTo)
	case u.Message != nil:
		return l.answer(ctx, u.ID, u.Message)
	}
	return nil
}
