package native_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/native"
)

// linkSink reports each call as text, and refuses the message "overflow".
type linkSink chan string

func (s linkSink) Up(stream string)          { s <- "up" + stream }
func (s linkSink) Down(stream, cause string) { s <- "down" + stream + ": " + cause }

func (s linkSink) Deliver(p *feed.Payload) error {
	if string(p.Data) == "overflow" {
		return errors.New("the queue overflowed")
	}
	s <- p.Stream + string(p.Data) + p.Problem
	return nil
}

func (s linkSink) expect(t *testing.T, calls ...string) {
	t.Helper()
	for _, want := range calls {
		select {
		case got := <-s:
			if got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("never got %q", want)
		}
	}
}

// runConnection runs until the test ends, and checks that Run then returns nil.
func runConnection(t *testing.T, url string) (*native.Connection, linkSink) {
	t.Helper()
	connection, err := native.NewConnection(native.ConnectionConfig{URL: url, MaxMessageBytes: 20})
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		connection.Ask(feed.Request{}) // no link: these neither block nor are sent
	}
	sink, result := make(linkSink, 100), make(chan error)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { result <- connection.Run(ctx, sink) }()
	t.Cleanup(func() {
		cancel()
		if err := <-result; err != nil {
			t.Errorf("Run returned %v", err)
		}
	})
	return connection, sink
}

func TestConnectionOverTCP(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	accept := func() net.Conn {
		provider, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { provider.Close() })
		return provider
	}
	connection, sink := runConnection(t, "tcp://"+listener.Addr().String())

	provider := accept()
	fmt.Fprint(provider, "\ufeffone\r\n\na message that is far too long\ntwo\noverflow\n")
	sink.expect(t, "up", "one", "the message is longer than the limit of 20 bytes", "two", "down: dropped the link: the queue overflowed")
	if sent, err := io.ReadAll(provider); len(sent) > 0 || err != nil {
		t.Errorf("without being asked, sent %q (%v)", sent, err)
	}

	provider = accept()
	sink.expect(t, "up")
	connection.Ask(feed.Request{})
	if line, err := bufio.NewReader(provider).ReadString('\n'); line != `{"type":"snapshot_request"}`+"\n" {
		t.Errorf("sent %q (%v)", line, err)
	}
	fmt.Fprint(provider, "three\nunfinished")
	provider.Close()
	sink.expect(t, "three", "down: the provider closed the connection", "up")
}

func TestConnectionOverWebSocketOutlastsRefusals(t *testing.T) {
	refusals := make(chan int, 3)
	for range cap(refusals) {
		refusals <- http.StatusServiceUnavailable
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case status := <-refusals:
			w.WriteHeader(status)
			return
		default:
		}
		conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		for {
			_, request, err := conn.ReadMessage()
			if err != nil || conn.WriteMessage(websocket.TextMessage, request[9:25]) != nil {
				return
			}
		}
	}))
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	connection, sink := runConnection(t, "ws://"+host+"/odds?key=s3cret")

	sink.expect(t, "down: cannot connect to ws://"+host+"/***?key=***: the WebSocket handshake was answered with HTTP 503 Service Unavailable", "up")
	connection.Ask(feed.Request{})
	sink.expect(t, "snapshot_request")
}
