package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/cutfile"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
)

const (
	maxCutDownloads = 8
	// markerTimeout is how long a request waits for the log to bring its marker.
	markerTimeout = 5 * time.Second
)

// routeCuts adds routes that only read: cuts are made, and reloads ordered, by the log alone.
func (g *Gateway) routeCuts(mux *http.ServeMux) {
	downloads := make(chan struct{}, maxCutDownloads)
	mux.HandleFunc("GET /v1/cuts/{shard}", httpx.StrictQuery(g.serveStanding))
	mux.HandleFunc("GET /v1/cuts/{shard}/{position}", httpx.StrictQuery(func(w http.ResponseWriter, r *http.Request) {
		g.serveCut(w, r, downloads)
	}))
}

func (g *Gateway) namedShard(w http.ResponseWriter, r *http.Request) (shard *view.Shard, ok bool) {
	if scopeOf(r) != nil {
		g.forbid(w, "a cut needs a token that is limited to no feeds or sports")
		return nil, false
	}
	name := r.PathValue("shard")
	f := g.followers()[name]
	if f == nil {
		httpx.Problem(w, http.StatusNotFound, fmt.Sprintf("the gateway serves no shard %.80q", name))
		return nil, false
	}
	return f.Shard, true
}

func (g *Gateway) serveStanding(w http.ResponseWriter, r *http.Request) {
	if shard, ok := g.namedShard(w, r); ok {
		status := shard.Status()
		httpx.JSON(w, http.StatusOK, cutfile.Standing{Instance: shard.Instance(), Position: status.Position, Loading: status.Loading})
	}
}

func (g *Gateway) serveCut(w http.ResponseWriter, r *http.Request, downloads chan struct{}) {
	shard, ok := g.namedShard(w, r)
	if !ok {
		return
	}
	position, err := strconv.ParseUint(r.PathValue("position"), 10, 64)
	if err != nil {
		httpx.Problem(w, http.StatusBadRequest, fmt.Sprintf("invalid position %.40q: write a whole number", r.PathValue("position")))
		return
	}
	cut, err := awaitCut(r.Context(), shard, position)
	if errors.Is(err, replica.ErrNotReached) {
		unavailable(w, err.Error())
		return
	} else if err != nil {
		httpx.Problem(w, http.StatusNotFound, err.Error())
		return
	}
	select {
	case downloads <- struct{}{}:
		defer func() { <-downloads }()
	default:
		unavailable(w, fmt.Sprintf("the gateway is already sending %d cuts", maxCutDownloads))
		return
	}
	header := cutfile.Header{Shard: r.PathValue("shard"), Position: position, Instance: shard.Instance()}
	read := func(visit func(*market.Quote) error) error { return view.ReadCut(cut, visit) }
	if cutfile.Write(httpx.Lines(w, g.cfg.Limits.WriteTimeout), header, read) != nil {
		panic(http.ErrAbortHandler) // A client that ignores the trailer must not see a clean end either.
	}
}

func awaitCut(ctx context.Context, shard *view.Shard, position uint64) (cut *replica.Cut, err error) {
	ctx, cancel := context.WithTimeout(ctx, markerTimeout)
	defer cancel()
	// If time runs out, the last look says why there is no cut.
	_ = poll(ctx, func() bool {
		cut, err = shard.Cut(position)
		return !errors.Is(err, replica.ErrNotReached)
	})
	return cut, err
}
