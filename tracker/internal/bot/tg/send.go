package tg

import (
	"context"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/tracker/internal/bot/words"
)

// Message is one message to send. It must fit, as words.HTML.Fits tells.
type Message struct {
	Text words.HTML `json:"text"`
	// Topic is that of a forum, or 0 for the general one.
	Topic int `json:"topic,omitempty"`
	// ReplyTo is the id of the message that it answers, or 0.
	ReplyTo int `json:"replyTo,omitempty"`
	// Asks opens a reply for the author of that message. In a group, the bot sees
	// no other plain text.
	Asks bool `json:"asks,omitempty"`
	// Silent makes no sound.
	Silent bool `json:"-"`
}

// Send waits for its turn and sends a message. Once the call has begun, the end
// of ctx does not break it off, so that the caller learns what became of it.
func (c *Client) Send(ctx context.Context, chat int64, m Message) error {
	params := &bot.SendMessageParams{
		ChatID: chat, MessageThreadID: m.Topic, Text: string(m.Text), ParseMode: models.ParseModeHTML, DisableNotification: m.Silent,
		LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: new(true)},
	}
	if m.ReplyTo != 0 {
		params.ReplyParameters = &models.ReplyParameters{MessageID: m.ReplyTo, AllowSendingWithoutReply: true}
	}
	if m.Asks {
		params.ReplyMarkup = &models.ForceReply{ForceReply: true, Selective: true}
	}
	if err := c.awaitTurn(ctx); err != nil {
		return err
	}
	err := c.call("sendMessage", func() error {
		_, err := c.api.SendMessage(context.WithoutCancel(ctx), params)
		return err
	})
	if wait := RetryAfter(err); wait > 0 {
		c.pausedUntil.Store(max(c.pausedUntil.Load(), time.Now().Add(wait).UnixNano()))
	}
	return err
}

// awaitTurn holds every chat back after a 429, which does not say whose limit was met.
func (c *Client) awaitTurn(ctx context.Context) error {
	for {
		if err := c.limiter.Wait(ctx); err != nil {
			return err
		}
		pause := time.Until(time.Unix(0, c.pausedUntil.Load()))
		if pause <= 0 {
			return nil
		}
		if !backoff.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}
