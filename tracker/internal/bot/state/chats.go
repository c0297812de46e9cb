package state

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

var blockScript = script(`
redis.call('ZADD', p..'blocked', 'NX', ARGV[3], chat)
redis.call('ZREM', p..'due', chat)
redis.call('DEL', p..'notices:'..chat, p..'replies:'..chat, p..'skipped:'..chat, p..'continued:'..chat, p..'dialogues:'..chat)`)

// Block drops what waits for a chat, and queues nothing more until it is unblocked.
func (s *Store) Block(ctx context.Context, chat int64) error {
	return s.run(ctx, blockScript, chat, s.now().UnixMilli()).Err()
}

// Unblock undoes Block.
func (s *Store) Unblock(ctx context.Context, chat int64) error {
	return s.redis.ZRem(ctx, s.cfg.Prefix+"blocked", chat).Err()
}

// BlockedBefore returns up to a hundred chats that have been blocked since before a moment.
func (s *Store) BlockedBefore(ctx context.Context, moment time.Time) (chats []int64, err error) {
	err = s.redis.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: s.cfg.Prefix + "blocked", ByScore: true, Start: "-inf", Stop: moment.UnixMilli(), Count: 100,
	}).ScanSlice(&chats)
	return chats, err
}

// Forget removes the last traces of a blocked chat.
func (s *Store) Forget(ctx context.Context, chat int64) error {
	if err := s.redis.Del(ctx, s.key("settings", chat), s.key("links", chat), s.key("topics", chat)).Err(); err != nil {
		return err
	}
	return s.Unblock(ctx, chat)
}

var moveScript = script(`
local to = ARGV[3]
if to == chat then return 0 end
redis.call('MSET', p..'moved:'..chat, to, p..'former:'..to, chat)
redis.call('HSET', p..'moves', chat, to)
redis.call('ZUNIONSTORE', p..'notices:'..to, 2, p..'notices:'..to, p..'notices:'..chat)
while redis.call('RPOPLPUSH', p..'replies:'..chat, p..'replies:'..to) do end
for _, kind in ipairs({'settings:', 'dialogues:', 'skipped:'}) do
	if redis.call('EXISTS', p..kind..chat) == 1 then redis.call('RENAMENX', p..kind..chat, p..kind..to) end
	redis.call('DEL', p..kind..chat)
end
redis.call('DEL', p..'notices:'..chat, p..'links:'..chat, p..'links:'..to)
redis.call('ZREM', p..'due', chat)
redis.call('ZREM', p..'blocked', chat)
wake(to)`)

// Move gives all that a group has, and all that still comes for it, to its new
// id. The move stays among Moves until MoveDone.
func (s *Store) Move(ctx context.Context, from, to int64) error {
	defer s.signal()
	return s.run(ctx, moveScript, from, to).Err()
}

// Moves returns the new ids, by the old, that the scrapper has yet to learn.
func (s *Store) Moves(ctx context.Context) (map[int64]int64, error) {
	fields, err := s.redis.HGetAll(ctx, s.cfg.Prefix+"moves").Result()
	moves := make(map[int64]int64, len(fields))
	for from, to := range fields {
		old, _ := strconv.ParseInt(from, 10, 64)
		moves[old], _ = strconv.ParseInt(to, 10, 64)
	}
	return moves, err
}

// MoveDone records that the scrapper knows a group's new id.
func (s *Store) MoveDone(ctx context.Context, from, to int64) error {
	if err := s.DropLinks(ctx, to); err != nil {
		return err
	}
	return s.redis.HDel(ctx, s.cfg.Prefix+"moves", strconv.FormatInt(from, 10)).Err()
}
