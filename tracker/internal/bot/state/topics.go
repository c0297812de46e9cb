package state

import (
	"context"
	"strconv"
)

var keepTopicScript = script(`
local link, topic = ARGV[3], ARGV[4]
local before = redis.call('HGET', p..'topics:'..chat, link) or '0'
if topic == '0' then redis.call('HDEL', p..'topics:'..chat, link) else redis.call('HSET', p..'topics:'..chat, link, topic) end
if before ~= topic then return 1 end`)

// KeepTopic sets the forum topic for a link's notices, and reports whether that is a change.
// The general topic is 0, which is also that of a chat with no topics.
func (s *Store) KeepTopic(ctx context.Context, chat int64, link string, topic int) (changed bool, err error) {
	return s.run(ctx, keepTopicScript, chat, link, topic).Bool()
}

// Topics returns a chat's topics by link, without the links of the general one.
func (s *Store) Topics(ctx context.Context, chat int64) (map[string]int, error) {
	fields, err := s.redis.HGetAll(ctx, s.key("topics", chat)).Result()
	topics := make(map[string]int, len(fields))
	for link, topic := range fields {
		topics[link], _ = strconv.Atoi(topic)
	}
	return topics, err
}
