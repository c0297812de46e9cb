package state

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
)

const (
	// handledFor outlasts the day for which Telegram may repeat an update.
	handledFor = 25 * time.Hour
	// maxReplies bounds the replies that wait for a chat which writes faster than it may be answered.
	maxReplies = 100
)

// Dialogue is a user's place in an exchange of several messages. The zero Dialogue is none.
type Dialogue struct {
	// Step names the question that was asked last.
	Step string   `json:"step"`
	Link string   `json:"link,omitempty"`
	Tags []string `json:"tags,omitempty"`
	// Choices are the ids of the links that the question numbered.
	Choices []int64   `json:"choices,omitempty"`
	Expires time.Time `json:"expires"`
}

// Dialogue returns a user's dialogue in a chat.
func (s *Store) Dialogue(ctx context.Context, chat, user int64) (Dialogue, error) {
	encoded, err := s.redis.HGet(ctx, s.key("dialogues", chat), strconv.FormatInt(user, 10)).Bytes()
	var d Dialogue
	if err != nil || json.Unmarshal(encoded, &d) != nil || d.Expires.Before(s.now()) {
		return Dialogue{}, unlessMissing(err)
	}
	return d, nil
}

// Outcome is all that the bot does in Redis about one message.
type Outcome struct {
	Update, Chat, User int64
	Dialogue           Dialogue
	Replies            []tg.Message
}

func (s *Store) handledKey(chat, update int64) string {
	return fmt.Sprintf("%s:%d", s.key("handled", chat), update)
}

// Handled reports whether an update's outcome is committed.
func (s *Store) Handled(ctx context.Context, chat, update int64) (bool, error) {
	n, err := s.redis.Exists(ctx, s.handledKey(chat, update)).Result()
	return n > 0, err
}

var commitScript = script(`
local handled, handledFor, user, dialogue, ttl, most = ARGV[3], ARGV[4], ARGV[5], ARGV[6], ARGV[7], tonumber(ARGV[8])
if not redis.call('SET', handled, 1, 'NX', 'PX', handledFor) then return 0 end
if dialogue == '' then
	redis.call('HDEL', p..'dialogues:'..chat, user)
else
	redis.call('HSET', p..'dialogues:'..chat, user, dialogue)
	redis.call('PEXPIRE', p..'dialogues:'..chat, ttl)
end
redis.call('ZREM', p..'blocked', chat)
if #ARGV > 8 and redis.call('LLEN', p..'replies:'..chat) < most then
	redis.call('RPUSH', p..'replies:'..chat, unpack(ARGV, 9))
end
wake(chat)`)

// Commit moves a dialogue on, queues the replies and marks the update handled,
// all or nothing. An answer that Telegram repeats is thus never taken for the
// answer to the next question. A chat that writes is no longer blocked.
func (s *Store) Commit(ctx context.Context, o Outcome) (err error) {
	ttl := time.Duration(s.cfg.DialogueTTL)
	dialogue := []byte{}
	if o.Dialogue.Step != "" {
		o.Dialogue.Expires = s.now().Add(ttl)
		if dialogue, err = json.Marshal(o.Dialogue); err != nil {
			return err
		}
	}
	args := []any{s.handledKey(o.Chat, o.Update), handledFor.Milliseconds(), o.User, dialogue, ttl.Milliseconds(), maxReplies}
	for _, reply := range o.Replies {
		encoded, err := json.Marshal(reply)
		if err != nil {
			return err
		}
		args = append(args, encoded)
	}
	defer s.signal()
	return s.run(ctx, commitScript, o.Chat, args...).Err()
}
