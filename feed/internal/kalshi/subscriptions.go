package kalshi

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	bookChannel      = "orderbook_delta"
	tradeChannel     = "trade"
	lifecycleChannel = "market_lifecycle_v2"

	tickersPerCommand = 500
	subscribeTimeout  = 10 * time.Second
	// A snapshot is taken to be on its way for snapshotWait, and for up to
	// longestSnapshotWait while others keep arriving.
	snapshotWait        = 2 * time.Second
	longestSnapshotWait = time.Minute
)

type command struct {
	ID     int    `json:"id"`
	Cmd    string `json:"cmd"`
	Params params `json:"params"`
}

type params struct {
	Channels      []string `json:"channels,omitempty"`
	Sids          []uint64 `json:"sids,omitempty"`
	Action        string   `json:"action,omitempty"`
	Tickers       []string `json:"market_tickers,omitempty"`
	UseYesPrice   *bool    `json:"use_yes_price,omitempty"`
	SkipTickerAck bool     `json:"skip_ticker_ack,omitempty"`
}

// subscriptions is what one link has asked for.
type subscriptions struct {
	commands int
	// bookSid and tradeSid are 0 until there is a market to subscribe to.
	bookSid, tradeSid uint64
	subscribed        map[string]bool
	sids              chan uint64

	// mu guards what the reader shares.
	mu           sync.Mutex
	awaited      map[string]time.Time
	lastSnapshot time.Time
}

func newSubscriptions() subscriptions {
	return subscriptions{sids: make(chan uint64, 1), awaited: map[string]time.Time{}}
}

func (s *subscriptions) noteSubscribed(msg []byte) {
	if sid, err := wire.Find(msg, "sid").Uint(); err == nil {
		select {
		case s.sids <- sid:
		default:
		}
	}
}

func (s *subscriptions) noteSnapshot(msg []byte) {
	ticker := wire.Find(msg, "market_ticker").Text
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.awaited, string(ticker))
	s.lastSnapshot = time.Now()
}

// await notes that snapshots are about to be asked for, and returns the tickers for
// which none is on its way already.
func (s *subscriptions) await(tickers []string) (due []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	wait := snapshotWait
	if now.Sub(s.lastSnapshot) < snapshotWait/2 {
		wait = longestSnapshotWait
	}
	maps.DeleteFunc(s.awaited, func(_ string, asked time.Time) bool { return now.Sub(asked) >= wait })
	for _, ticker := range tickers {
		if _, coming := s.awaited[ticker]; !coming && s.subscribed[ticker] {
			s.awaited[ticker] = now
			due = append(due, ticker)
		}
	}
	return due
}

func (s *session) send(cmd string, p params) error {
	s.commands++
	text, err := json.Marshal(command{s.commands, cmd, p})
	if err != nil {
		return err
	}
	return s.conn.Send(text)
}

func (s *session) subscribe(ctx context.Context, p params) (sid uint64, err error) {
	select {
	case <-s.sids: // a repeat of an earlier reply
	default:
	}
	if err := s.send("subscribe", p); err != nil {
		return 0, err
	}
	select {
	case sid = <-s.sids:
		return sid, nil
	case <-time.After(subscribeTimeout):
		return 0, fmt.Errorf("the subscription to %s had no answer in %s", p.Channels[0], subscribeTimeout)
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *session) update(sid uint64, action string, tickers []string) error {
	for batch := range slices.Chunk(tickers, tickersPerCommand) {
		if err := s.send("update_subscription", params{Sids: []uint64{sid}, Action: action, Tickers: batch}); err != nil {
			return err
		}
	}
	return nil
}

// follow brings the subscriptions to books and trades into line with a poll.
func (s *session) follow(ctx context.Context, tickers map[string]bool) error {
	added := difference(tickers, s.subscribed)
	gone := difference(s.subscribed, tickers)
	s.subscribed = tickers
	s.await(added)
	// Trades come first, so that none is missed once a market is open.
	if err := s.adjust(ctx, &s.tradeSid, params{Channels: []string{tradeChannel}}, added, gone); err != nil {
		return err
	}
	return s.adjust(ctx, &s.bookSid, params{Channels: []string{bookChannel}, UseYesPrice: &s.yesPriced}, added, gone)
}

// adjust changes one channel's markets, and subscribes to it with the first of them.
func (s *session) adjust(ctx context.Context, sid *uint64, first params, added, gone []string) (err error) {
	if *sid == 0 && len(added) > 0 {
		first.Tickers = added[:min(len(added), tickersPerCommand)]
		first.SkipTickerAck = true
		added = added[len(first.Tickers):]
		*sid, err = s.subscribe(ctx, first)
	}
	if err == nil {
		err = s.update(*sid, "add_markets", added)
	}
	if err == nil {
		err = s.update(*sid, "delete_markets", gone)
	}
	return err
}

// askForSnapshots takes no tickers to mean all.
func (s *session) askForSnapshots(tickers []string) error {
	if len(tickers) == 0 {
		tickers = slices.Sorted(maps.Keys(s.subscribed))
	}
	return s.update(s.bookSid, "get_snapshot", s.await(tickers))
}

// difference lists what is in a and not in b.
func difference(a, b map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(key string) bool { return b[key] })
}
