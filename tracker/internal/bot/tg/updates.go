package tg

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
)

const pollSeconds = 25

// Update is what the bot needs of something that happened in Telegram. At most
// one of Message and Membership is set.
type Update struct {
	ID         int64       `json:"update_id"`
	Message    *Incoming   `json:"message"`
	Membership *Membership `json:"my_chat_member"`
}

// Incoming is a message to the bot, or in one of its groups.
type Incoming struct {
	ID   int  `json:"message_id"`
	Chat Chat `json:"chat"`
	From struct {
		ID       int64  `json:"id"`
		Language string `json:"language_code"`
	} `json:"from"`
	Text string `json:"text"`
	// MovedTo is set in a group's last message under its old id.
	MovedTo int64 `json:"migrate_to_chat_id"`
	// Thread is also set for a reply outside a forum, which InTopic tells apart.
	Thread  int  `json:"message_thread_id"`
	InTopic bool `json:"is_topic_message"`
}

// Topic returns the message's forum topic, or 0.
func (m *Incoming) Topic() int {
	if m.InTopic {
		return m.Thread
	}
	return 0
}

// Membership tells that the bot was blocked, removed or let back in.
type Membership struct {
	Chat Chat `json:"chat"`
	New  struct {
		Status string `json:"status"`
	} `json:"new_chat_member"`
}

// Chat is where an update happened. A group's ID is negative.
type Chat struct {
	ID int64 `json:"id"`
}

// ChatID returns 0 for an update of a kind that the bot did not ask for.
func (u Update) ChatID() int64 {
	switch {
	case u.Message != nil:
		return u.Message.Chat.ID
	case u.Membership != nil:
		return u.Membership.Chat.ID
	}
	return 0
}

// Updates acknowledges all updates below offset, and waits for later ones.
// The library's own loop is not used, as it acknowledges what it has only queued.
func (c *Client) Updates(ctx context.Context, offset int64) ([]Update, error) {
	form := url.Values{
		"offset": {strconv.FormatInt(offset, 10)}, "timeout": {strconv.Itoa(pollSeconds)},
		"allowed_updates": {`["message","my_chat_member"]`},
	}
	var answer struct {
		OK          bool     `json:"ok"`
		Description string   `json:"description"`
		Result      []Update `json:"result"`
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		} `json:"parameters"`
	}
	err := c.call("getUpdates", func() error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/bot"+c.token+"/getUpdates", strings.NewReader(form.Encode()))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		reply, err := c.polls.Do(request)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		if err := json.NewDecoder(reply.Body).Decode(&answer); err != nil {
			return fmt.Errorf("status %d: %w", reply.StatusCode, err)
		}
		switch reply.StatusCode {
		case http.StatusUnauthorized:
			return bot.ErrorUnauthorized // The token was revoked, which no wait will mend.
		case http.StatusTooManyRequests:
			return &bot.TooManyRequestsError{Message: answer.Description, RetryAfter: answer.Parameters.RetryAfter}
		case http.StatusConflict:
			return fmt.Errorf("%w: %s", bot.ErrorConflict, answer.Description)
		}
		if !answer.OK {
			return fmt.Errorf("status %d: %s", reply.StatusCode, answer.Description)
		}
		return nil
	})
	return answer.Result, err
}
