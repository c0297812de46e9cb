package endtoend

import (
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/testenv"
)

// desk is a provider of one market, behind a real Oddspine service.
type desk struct {
	gateway string

	mu   sync.Mutex
	conn net.Conn
	seq  int
}

func startDesk(t *testing.T) *desk {
	must(t, build()) // Or it would count against the wait for the service.
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	defer time.AfterFunc(waitTimeout, func() { listener.Close() }).Stop()
	address := "127.0.0.1:" + testenv.Port(t)
	newProcess(t, nil, "oddspine", "serve", "--data", t.TempDir(), "--listen", address, "--ops-listen", "127.0.0.1:"+testenv.Port(t),
		"--feed", "desk=native:tcp://"+listener.Addr().String()).start()

	d := &desk{gateway: "http://" + address}
	d.conn, err = listener.Accept()
	must(t, err)
	t.Cleanup(func() { d.conn.Close() })
	d.send(0, `"type":"snapshot","markets":[{"id":"final","name":"Winner","event":{"id":"cup","name":"York v Bath"},
		"selections":[{"id":"h","name":"York","price":"1.8"},{"id":"a","name":"Bath","price":"2.1"}]}]`)
	go func() {
		for pace := time.Tick(500 * time.Millisecond); t.Context().Err() == nil; <-pace {
			d.send(0, `"type":"heartbeat"`)
		}
	}()
	eventually(t, "the market is open", func() bool { return strings.Contains(fetch(t, d.link()), `"status":"open"`) })
	return d
}

func (d *desk) link() string { return d.gateway + "/v1/markets/desk:final" }

func (d *desk) change(fields string) {
	d.send(1, `"type":"delta","markets":[{"id":"final",`+fields+`}]`)
}

func (d *desk) send(step int, fields string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seq += step
	fmt.Fprintf(d.conn, `{"seq":%d,%s}`+"\n", d.seq, strings.ReplaceAll(fields, "\n", ""))
}
