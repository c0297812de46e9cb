package gateway

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/httpx"
)

// stream is a WebSocket, or a reply of server-sent events.
type stream interface {
	fanout.Peer
	// review ends it if its token no longer holds.
	review()
}

// pass is a stream's right to stay connected. It costs a timer if the token expires, and
// no goroutine.
type pass struct {
	gateway *Gateway
	caller  httpx.Caller

	mu    sync.Mutex
	grant *auth.Grant
	// conn is nil before begin and after end.
	conn   *fanout.Conn
	expiry *time.Timer
}

func (g *Gateway) newPass(r *http.Request) *pass {
	return &pass{gateway: g, caller: g.throttle.Caller(r), grant: grantOf(r)}
}

// begin connects a stream to the hub until end is called, or refuses its request and returns nil.
func (p *pass) begin(w http.ResponseWriter, options protocol.Options, s stream) *fanout.Conn {
	g := p.gateway
	if !g.throttle.Connect(w, p.caller) {
		g.metrics.refusals.WithLabelValues(refusedConnections).Inc()
		return nil
	}
	conn, err := g.hub.Connect(options, s)
	if err != nil {
		g.throttle.Disconnect(p.caller)
		unavailable(w, err.Error())
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conn = conn
	p.hold(p.grant)
	return conn
}

// hold makes a grant the stream's. Its key may have been withdrawn since it was verified.
func (p *pass) hold(grant *auth.Grant) {
	p.stopTimer()
	p.grant = grant
	if !grant.Expires.IsZero() {
		p.expiry = time.AfterFunc(grant.Expires.Sub(p.gateway.cfg.Now()), func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.grant == grant {
				p.revoke("the token has expired")
			}
		})
	}
	p.revokeIfWithdrawn()
}

func (p *pass) review() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.revokeIfWithdrawn()
}

func (p *pass) revokeIfWithdrawn() {
	if !p.gateway.authority.Load().Upholds(p.grant) {
		p.revoke("the token is no longer accepted as it was")
	}
}

func (p *pass) revoke(reason string) {
	if p.conn != nil {
		p.conn.End(protocol.CloseUnauthorized, reason)
	}
}

// refresh answers an OpAuth. It is not called after end.
func (p *pass) refresh(request *protocol.Request) {
	grant, err := p.gateway.verify(context.Background(), request.Token, p.caller)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err != nil:
		p.conn.Reply(protocol.AppendError(nil, &protocol.Refusal{ID: request.ID, Code: protocol.CodeUnauthorized, Message: err.Error()}))
	case !grant.Scope.Equal(p.grant.Scope):
		p.revoke("the new token has other feeds or sports")
	default:
		p.hold(grant)
		p.conn.Reply(protocol.AppendAuthorized(nil, request.ID, p.gateway.cfg.Now(), grant.Expires))
	}
}

// end undoes begin.
func (p *pass) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopTimer()
	p.conn.Close()
	p.conn = nil
	p.gateway.throttle.Disconnect(p.caller)
}

func (p *pass) stopTimer() {
	if p.expiry != nil {
		p.expiry.Stop()
		p.expiry = nil
	}
}
