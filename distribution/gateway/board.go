package gateway

import (
	"net/http"
	"strings"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/internal/web"
)

// serveRoot gives the board, or an index of the routes to a caller that asks for JSON first.
func serveRoot(w http.ResponseWriter, r *http.Request) {
	w.Header().Add("Vary", "Accept")
	if !strings.HasPrefix(r.Header.Get("Accept"), "application/json") {
		web.Board.ServeHTTP(w, r)
		return
	}
	httpx.JSON(w, http.StatusOK, map[string]string{
		"service": "oddspine", "markets": "/v1/markets", "market": "/v1/markets/{id}",
		"events": "/v1/events", "event": "/v1/events/{id}", "check": "/v1/check", "stream": "/v1/stream",
	})
}
