package apitest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
)

const streamName = "ODDSPINE_QUOTES"

func TestTheManualShowsTheConsumerThatIsTested(t *testing.T) {
	_, code, _ := strings.Cut(string(must(os.ReadFile("consumer_test.go"))), "\n\n")
	if !strings.Contains(string(must(os.ReadFile("../../../docs/jetstream.md"))), "```go\n"+code+"```") {
		t.Error("docs/jetstream.md differs from consumer_test.go")
	}
}

func simulate(t *testing.T, cfg simfeed.ServerConfig) (*simfeed.Server, node.Feed) {
	provider, listener := must(simfeed.NewServer(cfg)), listen(t)
	background(t, func(ctx context.Context) { check(provider.Serve(ctx, listener)) })
	return provider, feedAt("acme", listener)
}

func subscribe(t *testing.T, n *node.Node, everyRevision bool) (*client.Client, *client.Subscription) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*waitTimeout)
	t.Cleanup(cancel)
	c := must(client.New(client.Config{URLs: []string{n.URL()}, EveryRevision: everyRevision}))
	sub := must(c.Subscribe(ctx, client.Filter{}))
	t.Cleanup(sub.Close)
	return c, sub
}

func join(t *testing.T, js jetstream.JetStream) *Book {
	book := new(Book)
	background(t, func(ctx context.Context) { book.Follow(ctx, js, func(err error) { t.Log("consumer:", err) }) })
	return book
}

// agree waits until a book has just a subscription's quotes, can use the same ones, and has a
// beat that renews them.
func agree(t *testing.T, book *Book, sub *client.Subscription) {
	t.Helper()
	eventually(t, func() error {
		quotes, open := sub.Quotes(), 0
		for _, q := range quotes {
			var want Quote
			check(json.Unmarshal(must(json.Marshal(q)), &want))
			got, usable := book.Open(q.Market)
			if want.ExpiresAt = got.ExpiresAt; !reflect.DeepEqual(got, want) || usable != (q.Status == market.Open) {
				return fmt.Errorf("the consumer has %+v (usable: %t), and the WebSocket %+v", got, usable, want)
			} else if usable {
				open++
			}
		}
		book.mu.Lock()
		defer book.mu.Unlock()
		if len(book.quotes) != len(quotes) || open == 0 || book.expires["acme"] < time.Now().UnixMilli() {
			return fmt.Errorf("the consumer has %d quotes until %v, and the WebSocket %d, with %d open", len(book.quotes), book.expires, len(quotes), open)
		}
		return nil
	})
}

func TestAStockConsumerThatJoinsLateEndsWithTheSameQuotesAsAWebSocketClient(t *testing.T) {
	t.Parallel()
	faults := simfeed.Faults{Drop: 0.004, Repeat: 0.01, Reorder: 0.01, NewEpoch: 0.001, Disconnect: 0.001}
	provider, feed := simulate(t, simfeed.ServerConfig{
		World: simfeed.Config{Seed: 3, Markets: 30, LifeCycle: true, MatchLength: 300 * time.Millisecond},
		Rate:  1000, Heartbeat: 50 * time.Millisecond, Faults: faults,
	})
	feed.DropAfter = config.Duration(200 * time.Millisecond)
	cfg := configFor(t, feed)
	n := start(t, cfg)
	_, sub := subscribe(t, n, false)
	js := connect(t, cfg)
	turnOver := func() {
		check(provider.SetFaults(faults))
		provider.Resume()
		var doomed *market.Quote
		eventually(t, func() error {
			for _, q := range sub.Quotes() {
				if doomed == nil && q.Status == market.Open {
					doomed = q
				}
			}
			if doomed == nil || sub.Quote(doomed.Market) != nil {
				return errors.New("no open market has closed and gone")
			}
			return nil
		})
	}
	rest := func(books ...*Book) {
		t.Helper()
		check(provider.SetFaults(simfeed.Faults{}))
		provider.Pause()
		for _, book := range books {
			agree(t, book, sub)
		}
	}

	turnOver()
	first := join(t, js)
	turnOver()
	rest(first)

	check(js.DeleteStream(t.Context(), streamName))
	turnOver()
	rest(first)

	// Markets come and go while the service does not publish.
	for _, cfg.PublishQuotes = range []config.Switch{config.Off, config.On} {
		check(n.Close())
		n = start(t, cfg)
		_, sub = subscribe(t, n, false)
		turnOver()
	}
	rest(first, join(t, js))
}

func TestABlockedStreamSlowsNobody(t *testing.T) {
	t.Parallel()
	provider, feed := simulate(t, simfeed.ServerConfig{World: simfeed.Config{Markets: 20, Plain: true}, Heartbeat: 50 * time.Millisecond})
	cfg := configFor(t, feed)
	c, sub := subscribe(t, start(t, cfg), true)
	js := connect(t, cfg)
	book := join(t, js)
	agree(t, book, sub)

	// The stream takes other subjects, and a listener that never answers takes its own.
	var swallowed atomic.Int64
	hole := must(js.Conn().Subscribe("oddspine.beats.>", func(*nats.Msg) { swallowed.Add(1) }))
	working := must(js.Stream(t.Context(), streamName)).CachedInfo().Config
	blocked := working
	blocked.Subjects = []string{"oddspine.quotes.none.none", "oddspine.beats.none"}
	must(js.UpdateStream(t.Context(), blocked))

	provider.Step(2000)
	_, last := provider.Position()
	for event := range sub.Events() {
		if event.Quote != nil && event.Quote.Seq == last {
			break
		}
	}
	check(sub.Err())
	// The WebSocket has had every revision. Bets go on, while the consumer's old quotes run out.
	eventually(t, func() error {
		q := sub.Quote("acme:m1")
		verdict, err := c.Check(t.Context(), market.Check{Market: q.Market, Selection: "h", Policy: market.Any, Revision: q.Revision})
		if old, usable := book.Open(q.Market); usable || old.Revision == q.Revision || !verdict.Accepted || swallowed.Load() == 0 {
			return errors.Join(err, fmt.Errorf("the check gave %+v, and the consumer has %+v (usable: %t)", verdict, old, usable))
		}
		return nil
	})

	check(hole.Unsubscribe())
	must(js.UpdateStream(t.Context(), working))
	agree(t, book, sub)
}
