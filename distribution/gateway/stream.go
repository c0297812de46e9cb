package gateway

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/httpx"
)

// An idle connection holds a small read buffer and no write buffer.
var upgrader = websocket.Upgrader{
	HandshakeTimeout: 10 * time.Second,
	ReadBufferSize:   256,
	WriteBufferPool:  new(sync.Pool),
	Subprotocols:     []string{subprotocol},
	// The origin was checked on the way to the route.
	CheckOrigin: func(*http.Request) bool { return true },
	Error: func(w http.ResponseWriter, _ *http.Request, status int, cause error) {
		w.Header().Set("Sec-WebSocket-Version", "13")
		httpx.Problem(w, status, "the WebSocket handshake failed: "+cause.Error())
	},
}

func (g *Gateway) serveStream(w http.ResponseWriter, r *http.Request) {
	upgrade := websocket.IsWebSocketUpgrade(r)
	known := sseParameters
	if upgrade {
		known = socketParameters
	}
	query, queryErr := httpx.ParseQuery(r, known...)
	options, optionsErr := protocol.ParseOptions(query, g.cfg.Depth)
	if err := cmp.Or(queryErr, optionsErr); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	options.Scope = scopeOf(r)
	if upgrade {
		g.serveSocket(w, r, options)
	} else {
		g.serveSSE(w, r, query, options)
	}
}

// serveSocket returns once the connection is upgraded, which frees the HTTP
// server's buffers and its goroutine's stack.
func (g *Gateway) serveSocket(w http.ResponseWriter, r *http.Request, options protocol.Options) {
	s := &socket{upgraded: make(chan struct{}), pass: g.newPass(r)}
	defer close(s.upgraded)
	s.conn = s.begin(w, options, s)
	if s.conn == nil {
		return
	}
	header := http.Header{} // The upgrader leaves out those of w.
	g.markRecorded(header, options.Scope)
	if g.replaying() {
		header.Set(replayHeader, "true")
	}
	var err error
	if s.ws, err = upgrader.Upgrade(w, r, header); err != nil {
		s.end()
		return
	}
	if g.replaying() {
		// Nothing has been read yet, so no quote can come ahead of it.
		_ = s.ws.WriteMessage(websocket.TextMessage, []byte(replayGreeting)) // The reader meets the same error.
	}
	if expires := grantOf(r).Expires; !expires.IsZero() {
		s.conn.Reply(protocol.AppendAuthorized(nil, "", g.cfg.Now(), expires))
	}
	g.sockets.Add(1)
	go s.read()
}
