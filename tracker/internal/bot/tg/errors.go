package tg

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/go-telegram/bot"
)

// Cause sorts failures by what to do about them.
type Cause string

// The causes of an Error.
const (
	// Failed may pass by itself.
	Failed Cause = "failed"
	// Limited is a 429. RetryAfter says for how long.
	Limited Cause = "limited"
	// Unreachable is a chat that has blocked or removed the bot, or is gone.
	Unreachable Cause = "unreachable"
	// Restricted is a chat in which the bot has lost the right to write, which it may get back.
	Restricted Cause = "restricted"
	// TopicClosed is a forum topic that is closed or deleted.
	TopicClosed Cause = "topic_closed"
	// Webhook is a poll that a webhook bars.
	Webhook Cause = "webhook"
	// Moved is a group that has a new id.
	Moved Cause = "moved"
	// Refused is a request that will fail the same way again.
	Refused Cause = "refused"
	// Unauthorized is a token that Telegram does not know.
	Unauthorized Cause = "unauthorized"
)

// Error is a failed call. It wraps nothing, as the errors beneath may quote the token.
type Error struct {
	Cause Cause
	// MovedTo is the new id of a group that Moved.
	MovedTo int64

	text string
	wait time.Duration
}

func (e *Error) Error() string { return e.text }

// CauseOf returns Failed for an error that is no *Error.
func CauseOf(err error) Cause {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Cause
	}
	return Failed
}

// RetryAfter returns how long a 429 asked to wait, or 0 for any other error.
func RetryAfter(err error) time.Duration {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.wait
	}
	return 0
}

// These match the refusals that are about the chat and not the message.
var (
	closedChat     = regexp.MustCompile(`(?i)chat not found|peer_id_invalid|was deactivated`)
	restrictedChat = regexp.MustCompile(`(?i)rights to send|need administrator rights|chat_write_forbidden|chat_restricted|chat_send_\w+_forbidden`)
	closedTopic    = regexp.MustCompile(`(?i)topic_closed|topic_deleted|message thread not found`)
)

func (c *Client) explain(err error) *Error {
	// The secret alone is sought, since a proxy's error page may escape the colon.
	_, secret, _ := strings.Cut(c.token, ":")
	e := &Error{Cause: Failed, text: fmt.Sprintf("%.500s", strings.ReplaceAll(err.Error(), secret, "***"))}
	limited, isLimited := errors.AsType[*bot.TooManyRequestsError](err)
	moved, isMoved := errors.AsType[*bot.MigrateError](err)
	refused := errors.Is(err, bot.ErrorForbidden) || errors.Is(err, bot.ErrorBadRequest)
	switch {
	case isLimited:
		e.Cause = Limited
		e.wait = time.Duration(min(max(limited.RetryAfter, 1), 86400)) * time.Second
	case isMoved:
		e.Cause = Moved
		e.MovedTo = int64(moved.MigrateToChatID)
	case errors.Is(err, bot.ErrorUnauthorized):
		e.Cause = Unauthorized
	case errors.Is(err, bot.ErrorConflict) && strings.Contains(strings.ToLower(e.text), "webhook"):
		e.Cause = Webhook
	case refused && restrictedChat.MatchString(e.text):
		e.Cause = Restricted
	case refused && closedTopic.MatchString(e.text):
		e.Cause = TopicClosed
	case errors.Is(err, bot.ErrorForbidden), errors.Is(err, bot.ErrorBadRequest) && closedChat.MatchString(e.text):
		e.Cause = Unreachable
	case errors.Is(err, bot.ErrorBadRequest):
		e.Cause = Refused
	}
	return e
}
