package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/ledgerstream"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/httpx"
)

const (
	// A page of results ends early once it is this large, or has taken this long.
	resultsPageBytes = 4 << 20
	resultsPageTime  = 2 * time.Second
	resultsTimeout   = 5 * time.Second
	// maxResultReads is how many pages a gateway reads from JetStream at once. The rest wait their turn.
	maxResultReads = 16
)

// resultsRoute serves the results log straight from JetStream, so it needs no writer.
type resultsRoute struct {
	gateway *Gateway
	stream  *ledgerstream.JetStream
	reading chan struct{}
}

func (g *Gateway) routeResults() error {
	stream, err := ledgerstream.Open(g.cfg.NATS, ledgerstream.Results, 0)
	g.mux.Handle("GET /v1/results", &resultsRoute{g, stream, make(chan struct{}, maxResultReads)})
	return err
}

func (route *resultsRoute) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query, queryErr := httpx.ParseQuery(r, pageParameters...)
	limit, limitErr := protocol.ParseNumber(query, "limit", defaultLimit, 1, maxLimit)
	cursor, cursorErr := ledgerstream.ParseCursor(query.Get("after"))
	if err := cmp.Or(queryErr, limitErr, cursorErr); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), resultsTimeout)
	defer cancel()
	switch body, err := route.page(ctx, cursor, limit, scopeOf(r)); {
	case errors.Is(err, ledgerstream.ErrExpired):
		httpx.Problem(w, http.StatusGone, err.Error())
	case err != nil:
		unavailable(w, "the results cannot be read now, so ask again with the same cursor: "+err.Error())
	default:
		route.gateway.reply(w, body)
	}
}

func (route *resultsRoute) page(ctx context.Context, cursor *ledgerstream.Cursor, limit int, scope *protocol.Scope) ([]byte, error) {
	select {
	case route.reading <- struct{}{}:
		defer func() { <-route.reading }()
	case <-ctx.Done():
		return nil, errors.New("too many requests for results are waiting")
	}
	names, err := route.stream.Shards(ctx)
	if err != nil {
		return nil, err
	}
	shards := map[string]ledgerstream.Reader{}
	for _, name := range names {
		shards[name] = route.stream.Shard(name)
	}
	body := []byte(`{"results":[`)
	count := 0
	began := time.Now()
	err = cursor.Read(ctx, shards, route.gateway.cfg.Now(), func(m *ledgerstream.Message) bool {
		if isInScope(m.Data, scope) {
			if count > 0 {
				body = append(body, ',')
			}
			body = append(body, m.Data...)
			count++
		}
		return count < limit && len(body) < resultsPageBytes && time.Since(began) < resultsPageTime
	})
	return append(body, `],"next":"`+cursor.String()+`"}`...), err
}

func isInScope(result []byte, scope *protocol.Scope) bool {
	var traits struct {
		Feed  string
		Event struct{ Sport string }
	}
	return scope == nil || json.Unmarshal(result, &traits) == nil && scope.Has(traits.Feed, traits.Event.Sport)
}
