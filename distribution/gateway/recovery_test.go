package gateway

import (
	"os"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/internal/broker"
)

// following has a client that holds f:1 at revision 11.
func following(t *testing.T, p timeouts) (*cluster, *mortal, *socketClient) {
	c := newCluster(t)
	w := c.open("main", 10, "f", "f:1")
	p.silence = timeout
	c.startGateway(p)
	client := c.subscribe()
	client.expect("quote", `"revision":11`)
	client.expect("synced")
	return c, w, client
}

// restart stops the broker for as long as meanwhile takes.
func (c *cluster) restart(meanwhile func()) {
	c.broker.Close()
	eventually(c.T, "the connection is lost", c.nats.IsReconnecting)
	meanwhile()
	c.broker = must(broker.Start(c.place))
	eventually(c.T, "the connection is back", c.nats.IsConnected)
}

// lose makes a change that never reaches the log.
func (m *mortal) lose(id string, hundredths uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script.Next().Set(scripted.Quote(id, hundredths))
	m.logged = m.script.Position
}

func TestWipedStreamIsFollowedAgain(t *testing.T) {
	c, w, client := following(t, quickTimeouts)
	c.wipe("main")
	w.lose("f:1", 210)
	c.lease(w)
	w.beat()
	client.expect("quote", `"revision":12`)
	w.set("f:1", 220)
	client.expect("delta", `"prev":12`)
}

func TestRewoundStreamTakesNoRevisionBack(t *testing.T) {
	c, w, client := following(t, quickTimeouts)
	backup := t.TempDir()
	c.restart(func() {
		if err := os.CopyFS(backup, os.DirFS(c.place.Dir)); err != nil {
			t.Fatal(err)
		}
	})
	for price := range uint64(3) {
		w.set("f:1", 210+price)
		client.expect("delta")
	}
	c.restart(func() { c.place.Dir = backup })
	w.set("f:1", 250)
	client.expect("delta", `"prev":14`, `"revision":15`)
}

func TestStreamTrimmedPastTheReaderIsLoadedAfresh(t *testing.T) {
	c, w, client := following(t, quickTimeouts)
	c.restart(func() {
		// The log goes on, and is trimmed, where the gateway cannot see it.
		aside := must(broker.Start(broker.Config{Dir: c.place.Dir}))
		defer aside.Close()
		conn := must(aside.Connect("test"))
		defer conn.Close()
		usual := w.shard
		w.shard = must(log.Open(conn, "main"))
		w.set("f:1", 210)
		w.set("f:1", 220)
		if err := w.shard.Trim(t.Context(), log.Records, must(w.shard.Tail(t.Context())).Sequence); err != nil {
			t.Fatal(err)
		}
		w.shard = usual
	})
	client.expect("quote", `"revision":13`)
	c.awaitMetric(`reloads_total{shard="main"} 1`)
}

func TestOutageOfNATSDropsNoShard(t *testing.T) {
	p := quickTimeouts
	p.gone = time.Second // Less than it takes for a listing to fail.
	c, w, client := following(t, p)
	c.restart(func() {
		c.awaitLog("cannot look for shards")
		c.expect("GET /v1/markets/f:1", nil, 200, `"expires_at":1003000`)
		c.expect(checkOf("f:1"), nil, 503, "no verdict")
	})
	w.set("f:1", 210)
	client.expect("delta", `"prev":11`)
	c.expect(checkOf("f:1"), nil, 200, `"accepted":true`)
}

func TestTakeoverWithNoMarketsOnlyRaisesRevisions(t *testing.T) {
	c, old, client := following(t, quickTimeouts)
	old.kill()
	heir := c.open("main", 100, "f")
	client.expect("removed", `"f:1"`, `"revision":101`)
	heir.set("f:1", 210)
	client.expect("quote", `"revision":102`, `"expires_at":1003000`)
	c.expect(checkOf("f:1"), nil, 200, `"revision":100`)
}
