package state

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/bot/notice"
	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
)

// window is how many notices are read at once, and so sorted by link together.
const window = 200

// Turn is when a chat should next be looked at.
type Turn struct {
	Chat int64
	At   time.Time
}

// Turns returns the earliest turns, so many at most.
func (s *Store) Turns(ctx context.Context, most int) ([]Turn, error) {
	due, err := s.redis.ZRangeWithScores(ctx, s.cfg.Prefix+"due", 0, int64(most-1)).Result()
	turns := make([]Turn, len(due))
	for i, entry := range due {
		turns[i].Chat, _ = strconv.ParseInt(fmt.Sprint(entry.Member), 10, 64)
		turns[i].At = time.UnixMilli(int64(entry.Score))
	}
	return turns, err
}

// Backlog is the head of what waits for a chat.
type Backlog struct {
	// Rest is how long the chat must still be left alone.
	Rest time.Duration
	// Reply is the oldest reply, if there is one.
	Reply *tg.Message
	// Notices are the oldest notices.
	Notices []notice.Notice
	// Skipped counts the notices that found the queue full.
	Skipped int
	// Continued says that the last message could not hold all that was due.
	Continued bool

	reply   string
	notices []string
}

// Backlog reads, and takes nothing away.
func (s *Store) Backlog(ctx context.Context, chat int64) (Backlog, error) {
	// A Redis that is out of memory refuses any transaction, and could then never be drained.
	pipe := s.redis.Pipeline()
	rest := pipe.PTTL(ctx, s.key("rest", chat))
	continued := pipe.Exists(ctx, s.key("continued", chat))
	replies := pipe.LRange(ctx, s.key("replies", chat), 0, 0)
	notices := pipe.ZRange(ctx, s.key("notices", chat), 0, window-1)
	skipped := pipe.Get(ctx, s.key("skipped", chat))
	if _, err := pipe.Exec(ctx); unlessMissing(err) != nil {
		return Backlog{}, err
	}
	b := Backlog{Rest: max(rest.Val(), 0), Continued: continued.Val() > 0, notices: notices.Val()}
	b.Skipped, _ = strconv.Atoi(skipped.Val())
	var damaged error
	for _, b.reply = range replies.Val() {
		damaged = json.Unmarshal([]byte(b.reply), &b.Reply)
	}
	b.Notices = make([]notice.Notice, len(b.notices))
	for i, member := range b.notices {
		_, encoded, _ := strings.Cut(member, " ")
		damaged = cmp.Or(damaged, json.Unmarshal([]byte(encoded), &b.Notices[i]))
	}
	if damaged != nil {
		return Backlog{}, fmt.Errorf("%s or %s is damaged: %w", s.key("replies", chat), s.key("notices", chat), damaged)
	}
	return b, nil
}

var replySentScript = script(`
redis.call('LREM', p..'replies:'..chat, 1, ARGV[3])
redis.call('SET', p..'rest:'..chat, 1, 'PX', ARGV[4])`)

// ReplySent takes away a backlog's reply, and starts the chat's rest.
func (s *Store) ReplySent(ctx context.Context, chat int64, b Backlog, rest time.Duration) error {
	return s.run(ctx, replySentScript, chat, b.reply, max(rest.Milliseconds(), 1)).Err()
}

var noticesSentScript = script(`
local rest, continued, skipped = ARGV[3], ARGV[4], ARGV[5]
if redis.call('ZREM', p..'notices:'..chat, unpack(ARGV, 6)) > 0 and redis.call('DECRBY', p..'skipped:'..chat, skipped) <= 0 then
	redis.call('DEL', p..'skipped:'..chat)
end
redis.call('SET', p..'rest:'..chat, 1, 'PX', rest)
if continued == '1' then redis.call('SET', p..'continued:'..chat, 1, 'EX', 600) else redis.call('DEL', p..'continued:'..chat) end`)

// NoticesSent takes away some of a backlog's notices, by index, with its count
// of those skipped, and starts the chat's rest.
func (s *Store) NoticesSent(ctx context.Context, chat int64, b Backlog, taken []int, continued bool, rest time.Duration) error {
	args := []any{max(rest.Milliseconds(), 1), continued, b.Skipped}
	for _, i := range taken {
		args = append(args, b.notices[i])
	}
	return s.run(ctx, noticesSentScript, chat, args...).Err()
}

var postponeScript = script(`
if redis.call('EXISTS', p..'notices:'..chat, p..'replies:'..chat) == 0 then
	redis.call('ZREM', p..'due', chat)
elseif tonumber(redis.call('ZSCORE', p..'due', chat)) == tonumber(ARGV[3]) then
	redis.call('ZADD', p..'due', ARGV[4], chat)
end`)

// Postpone ends a turn. The chat gets no next one if nothing waits for it, and
// stays due if it was woken in the meantime.
func (s *Store) Postpone(ctx context.Context, turn Turn, until time.Time) error {
	// Rounded up, so that the turn does not come a moment too soon.
	return s.run(ctx, postponeScript, turn.Chat, turn.At.UnixMilli(), until.Add(time.Millisecond-1).UnixMilli()).Err()
}

// Where returns the backlog with only the notices that keep picks.
func (b Backlog) Where(keep func(notice.Notice) bool) Backlog {
	part := b
	part.Notices = nil
	part.notices = nil
	for i, n := range b.Notices {
		if keep(n) {
			part.Notices = append(part.Notices, n)
			part.notices = append(part.notices, b.notices[i])
		}
	}
	return part
}
