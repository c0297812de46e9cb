package state

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
	"github.com/oddspine/oddspine/tracker/internal/bot/notice"
)

var acceptScript = script(`
local seen, window, now, most, parts = ARGV[3], ARGV[4], ARGV[5], tonumber(ARGV[6]), tonumber(ARGV[7])
local counts = {0, 0, 0, 0}
for i = 8 + parts, #ARGV do
	local id, result = redis.call('GET', p..'moved:'..ARGV[i]) or ARGV[i], 1
	local former = redis.call('GET', p..'former:'..id)
	if seen ~= '' and (redis.call('SADD', seen, id) == 0 or former and redis.call('SISMEMBER', seen, former) == 1) then
		result = 2
	elseif redis.call('ZSCORE', p..'blocked', id) then
		result = 3
	elseif redis.call('ZCARD', p..'notices:'..id) >= most then
		result = 4
		redis.call('INCR', p..'skipped:'..id)
	else
		for part = 8, 7 + parts do
			local serial = redis.call('INCR', p..'serial')
			redis.call('ZADD', p..'notices:'..id, serial, serial..' '..ARGV[part])
		end
		redis.call('ZADD', p..'due', 'NX', now, id)
	end
	counts[result] = counts[result] + 1
end
if seen ~= '' then redis.call('PEXPIRE', seen, window) end
do return counts end`)

// Accept queues an update for each of its chats that has not had that event,
// under its present id or a former one. Without an event id, nothing is a repeat.
func (s *Store) Accept(ctx context.Context, update botapi.LinkUpdate) error {
	now := s.now()
	seen := ""
	if update.EventID != "" {
		sum := sha256.Sum256([]byte(update.EventID))
		seen = fmt.Sprintf("%sseen:%x", s.cfg.Prefix, sum[:16])
	}
	parts := notice.Of(update, now)
	args := []any{seen, time.Duration(s.cfg.RepeatWindow).Milliseconds(), now.UnixMilli(), int(s.cfg.MaxWaiting), len(parts)}
	for _, part := range parts {
		if _, err := part.Created.MarshalJSON(); err != nil {
			part.Created = time.Time{} // JSON reads some times that it will not write.
		}
		encoded, err := json.Marshal(part)
		if err != nil {
			return err
		}
		args = append(args, encoded)
	}
	for _, chat := range update.TgChatIds {
		args = append(args, chat)
	}
	counts, err := s.run(ctx, acceptScript, 0, args...).Int64Slice()
	if err != nil {
		return fmt.Errorf("queueing in Redis: %w", err)
	}
	for i, result := range []string{"queued", "repeat", "blocked", "overflow"} {
		s.inbox.WithLabelValues(result).Add(float64(counts[i]))
	}
	s.signal()
	return nil
}
