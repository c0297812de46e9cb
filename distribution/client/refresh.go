package client

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

const authID = "auth"

// refresher replaces a connection's token in-band, ahead of its expiry.
type refresher struct {
	client *Client

	mu sync.Mutex
	// The gateway has taken token, and has yet to answer offered.
	token, offered string
	// ends is zero for a token that never expires. Both are on the steady clock.
	ends, due time.Time
}

// observe reports whether a message was about the token.
func (r *refresher) observe(m *protocol.Message) (bool, error) {
	if m.Type != protocol.TypeAuthorized && (m.Type != protocol.TypeError || m.ID != authID) {
		return false, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if m.Type == protocol.TypeError {
		// The old token stands, and there is time for another try.
		r.client.tokens.discard(r.offered)
		return true, nil
	}
	var grant struct {
		ExpiresAt int64 `json:"expires_at"`
	}
	if err := json.Unmarshal(m.Raw, &grant); err != nil {
		return true, fmt.Errorf("unreadable message: %w", err)
	}
	if m.ID == authID {
		r.token = r.offered
	}
	r.ends = time.Time{}
	if grant.ExpiresAt != 0 {
		r.ends = r.client.now().steady.Add(time.Duration(grant.ExpiresAt-m.Time) * time.Millisecond)
	}
	r.plan()
	return true, nil
}

// plan waits for the last third, or the last minute, of the time that is left.
func (r *refresher) plan() {
	r.due = time.Time{}
	if !r.ends.IsZero() {
		now := r.client.now().steady
		left := r.ends.Sub(now)
		r.due = now.Add(max(left/3*2, left-time.Minute, tick))
	}
}

func (r *refresher) current() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.token
}

func (r *refresher) isDue() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.due.IsZero() && !r.client.now().steady.Before(r.due)
}

// offerIfDue sends a fresh token, if there is one to be had. If the token function
// fails for good, the connection after this one reports it.
func (r *refresher) offerIfDue(ctx context.Context, ws *websocket.Conn) error {
	if !r.isDue() {
		return nil
	}
	r.client.tokens.discard(r.current())
	token, err := r.client.tokens.get(ctx)
	r.mu.Lock()
	r.plan()
	fresh := err == nil && token != r.token
	if fresh {
		r.offered = token
	}
	r.mu.Unlock()
	if !fresh {
		return nil
	}
	return ws.WriteJSON(protocol.Request{Op: protocol.OpAuth, ID: authID, Token: token})
}
