// Package state keeps all that the bot remembers, in Redis: the messages that
// wait for each chat, the events already seen, dialogues and caches. Each
// change is one atomic step, so the bot can be killed between any two.
//
// Below the prefix, the keys are:
//
//	format            the version of this layout
//	due               sorted set: the chats with something to send, by when
//	notices:CHAT      sorted set: its notices, by serial number
//	replies:CHAT      list: its replies, which go first
//	skipped:CHAT      how many notices found its queue full
//	rest:CHAT         exists while it must be left alone
//	continued:CHAT    exists while it is part-way through a run of messages
//	seen:HASH         set: the chats that have an event already
//	serial            a counter
//	handled:CHAT:ID   exists once a Telegram update is dealt with
//	dialogues:CHAT    hash: each user's place in a dialogue
//	links:CHAT        its cached list
//	topics:CHAT       hash: the forum topic of each link that has one
//	settings:CHAT     the copy of its settings
//	blocked           sorted set: the chats that shut the bot out, by when
//	moved:CHAT        a group's new id
//	former:CHAT       a group's old id
//	moves             hash: the new ids that the scrapper has yet to learn
package state

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const format = "1"

// The client would print, unstructured, the errors that it also returns.
func init() { logging.Disable() }

// Store is safe for concurrent use.
type Store struct {
	redis *redis.Client
	cfg   Config
	now   func() time.Time
	woken chan struct{}
	inbox *prometheus.CounterVec
}

// Open connects, and refuses keys that a newer bot wrote.
func Open(ctx context.Context, cfg Config, now func() time.Time, logger *slog.Logger, registry prometheus.Registerer) (*Store, error) {
	options, err := cfg.options()
	if err != nil {
		return nil, err
	}
	s := &Store{redis: redis.NewClient(options), cfg: cfg, now: now, woken: make(chan struct{}, 1)}
	if err := s.checkFormat(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("redis at %s: %w", options.Addr, err)
	}
	if info := s.redis.Info(ctx, "persistence").Val(); strings.Contains(info, "aof_enabled:0") {
		logger.Warn("waiting notifications will not survive a crash of Redis: run it with --appendonly yes")
	}
	s.inbox = promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_inbox_notifications_total",
		Help: "Updates received, once for each chat, by result: queued, repeat, blocked or overflow.",
	}, []string{"result"})
	return s, nil
}

func (s *Store) checkFormat(ctx context.Context) error {
	if err := s.redis.SetNX(ctx, s.cfg.Prefix+"format", format, 0).Err(); err != nil {
		return err
	}
	found, err := s.redis.Get(ctx, s.cfg.Prefix+"format").Result()
	if err == nil && found != format {
		return fmt.Errorf("the keys under %q have format %.20q, and this bot reads only %s: upgrade it", s.cfg.Prefix, found, format)
	}
	return err
}

// Close ends the connections.
func (s *Store) Close() { s.redis.Close() }

// Woken signals that a chat may have become due.
func (s *Store) Woken() <-chan struct{} { return s.woken }

func (s *Store) signal() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *Store) key(kind string, chat int64) string {
	return s.cfg.Prefix + kind + ":" + strconv.FormatInt(chat, 10)
}

// script gives Lua the prefix as p and a chat as chat. The rest of ARGV starts at 3.
//
// To wake a chat is to give it a time in the past that it never had before, by
// which Postpone knows that its reasons are out of date.
func script(body string) *redis.Script {
	return redis.NewScript(`
local p, chat = ARGV[1], ARGV[2]
local function wake(id) redis.call('ZADD', p..'due', redis.call('INCR', p..'serial') - 2^45, id) end
` + body + "\nreturn 0")
}

func (s *Store) run(ctx context.Context, script *redis.Script, chat int64, args ...any) *redis.Cmd {
	return script.Run(ctx, s.redis, nil, append([]any{s.cfg.Prefix, chat}, args...)...)
}

// unlessMissing drops the error that stands for a key that is not there.
func unlessMissing(err error) error {
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return err
}
