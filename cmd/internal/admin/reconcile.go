package admin

import (
	"net/http"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/distribution/reconciler"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/httpx"
)

// cutWriteTimeout is how long a download may wait for its reader.
const cutWriteTimeout = 30 * time.Second

// reloadOrder is the body of POST /admin/cuts/reload.
type reloadOrder struct {
	Instances []string `json:"instances"`
	By        string   `json:"by,omitempty"`
}

// routeReconciliation adds no route that takes a URL: the service calls only the gateways
// of its own configuration.
func (c Config) routeReconciliation(r router) {
	r.handle("GET /admin/reconciliations", c.reconciliations)
	r.stream("POST /admin/reconciliations", command(c.reconcile))
	r.stream("POST /admin/cuts", command(c.makeCut))
	r.stream("GET /admin/cuts/{position}", onCut(c.sendCut))
	r.handle("DELETE /admin/cuts/{position}", onCut(c.releaseCut))
	r.handle("POST /admin/cuts/reload", command(c.reloadGateways))
}

func (c Config) reconciliations(w http.ResponseWriter, _ *http.Request) {
	httpx.JSON(w, http.StatusOK, Reconciliations{c.Reconciler.Recent()})
}

func (c Config) reconcile(r *http.Request, order *reconciler.Request) (reconciler.Reconciliation, error) {
	order.By = caller(r, order.By)
	if err := c.Shard.Note(r.Context(), order.By, "reconcile", "the service's gateways"); err != nil {
		return reconciler.Reconciliation{}, err
	}
	return c.Reconciler.Run(r.Context(), *order)
}

func (c Config) makeCut(r *http.Request, order *signed) (reconcile.Cut, error) {
	if err := c.Shard.Note(r.Context(), caller(r, order.By), "reconcile", "a cut to download"); err != nil {
		return reconcile.Cut{}, err
	}
	return c.Reconciler.Cuts.Cut(r.Context())
}

// onCut reads the position in the path. A route's error is from before it has replied.
func onCut(route func(http.ResponseWriter, *http.Request, uint64) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		position, err := strconv.ParseUint(r.PathValue("position"), 10, 64)
		if err != nil {
			refuse(w, badinput.Errorf("invalid position %.40q: write a whole number", r.PathValue("position")))
		} else if err := route(w, r, position); err != nil {
			refuse(w, err)
		}
	}
}

func (c Config) sendCut(w http.ResponseWriter, _ *http.Request, position uint64) error {
	write, err := c.Reconciler.Cuts.Find(position)
	if err == nil && write(httpx.Lines(w, cutWriteTimeout)) != nil {
		panic(http.ErrAbortHandler) // A client that ignores the trailer must not see a clean end either.
	}
	return err
}

func (c Config) releaseCut(w http.ResponseWriter, r *http.Request, position uint64) error {
	err := c.Reconciler.Cuts.Release(r.Context(), reconcile.Cut{Position: position})
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c Config) reloadGateways(r *http.Request, order *reloadOrder) (Receipt, error) {
	position, err := c.Reconciler.Cuts.ReloadFor(r.Context(), caller(r, order.By), order.Instances)
	return Receipt{position}, err
}

// Reconciliations is the reply of GET /admin/reconciliations.
type Reconciliations struct {
	// Recent has the newest first.
	Recent []reconciler.Reconciliation `json:"reconciliations"`
}
