package talk

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
)

// exchange is one message from a user, and the reply as it takes shape.
type exchange struct {
	*Loop
	chat     int64
	topic    int
	language words.Language
	// was is the dialogue that the message found, and next the one that it leaves.
	was, next state.Dialogue
	// added is the link that the message started to track.
	added string
	reply words.HTML
}

// paragraph adds lines to the reply, after a blank one.
func (x *exchange) paragraph(text words.HTML) {
	if x.reply != "" {
		x.reply += "\n\n"
	}
	x.reply += text
}

func (x *exchange) say(p words.Phrase, texts ...string) { x.paragraph(x.language.Say(p, texts...)) }

func (x *exchange) line(p words.Phrase, texts ...string) {
	x.reply += "\n" + x.language.Say(p, texts...)
}

// quote shortens what a user wrote, to be shown back.
func quote(text string) string { return words.Cut(text, 60) }

// parse splits "/name@bot rest". Plain text has no name.
func (l *Loop) parse(text string) (name string, args []string, forUs bool) {
	args = strings.Fields(text)
	if len(args) == 0 || !strings.HasPrefix(args[0], "/") {
		return "", args, true
	}
	name, bot, named := strings.Cut(args[0][1:], "@")
	return cmp.Or(strings.ToLower(name), "/"), args[1:], !named || strings.EqualFold(bot, l.name)
}

func (l *Loop) answer(ctx context.Context, update int64, m *tg.Incoming) error {
	began := time.Now()
	group := m.Chat.ID < 0
	name, args, forUs := l.parse(m.Text)
	if handled, err := l.Store.Handled(ctx, m.Chat.ID, update); err != nil || handled || !forUs {
		return err
	}
	dialogue, err := l.Store.Dialogue(ctx, m.Chat.ID, m.From.ID)
	if err != nil || group && name == "" && (dialogue.Step == "" || len(args) == 0) {
		return err // The members are talking among themselves.
	}
	x := &exchange{Loop: l, chat: m.Chat.ID, topic: m.Topic(), was: dialogue, language: l.language(ctx, m)}
	label, err := x.dispatch(ctx, name, args)
	if err != nil {
		l.Logger.Error("a user's request failed", "chat", x.chat, "command", label, "error", err)
		l.failures.WithLabelValues(label).Inc()
		x.reply = x.language.Say(words.Unavailable)
		x.next = x.was
	}
	outcome := state.Outcome{Update: update, Chat: x.chat, User: m.From.ID, Dialogue: x.next}
	parts := x.reply.Split()
	for i, part := range parts {
		reply := tg.Message{Text: part, Topic: x.topic}
		if group {
			reply.ReplyTo = m.ID
			reply.Asks = x.next.Step != "" && i == len(parts)-1
		}
		outcome.Replies = append(outcome.Replies, reply)
	}
	if err := l.Store.Commit(ctx, outcome); err != nil {
		return err
	}
	l.messages.WithLabelValues(label).Inc()
	l.seconds.WithLabelValues(label).Observe(time.Since(began).Seconds())
	return nil
}

// language returns the one to reply in, which is the writer's. It also stores
// it for the chat's notifications: in a group, only the first writer's.
func (l *Loop) language(ctx context.Context, m *tg.Incoming) words.Language {
	settings, err := l.Subscriptions.Settings(ctx, m.Chat.ID)
	language := words.LanguageOf(cmp.Or(m.From.Language, settings.Language))
	if err == nil && settings.Language != string(language) && (m.Chat.ID > 0 || settings.Language == "") {
		_, err = l.Subscriptions.Change(ctx, m.Chat.ID, func(s *scrapperapi.Settings) { s.Language = string(language) })
	}
	if err != nil {
		l.Logger.Warn("a chat's language will be stored with its next message", "chat", m.Chat.ID, "error", err)
	}
	return language
}
