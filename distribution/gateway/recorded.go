package gateway

import (
	"net/http"
	"strings"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

// recordedHeader lists the feeds that play recordings. Each of their quotes says so too.
const recordedHeader = "Oddspine-Recorded"

func (g *Gateway) markRecorded(header http.Header, scope *protocol.Scope) {
	if feeds := g.view.Recorded(scope); len(feeds) > 0 {
		header.Set(recordedHeader, strings.Join(feeds, ", "))
	}
}
