package admin

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/internal/httpx"
)

// cutOrder is the body of POST /admin/cuts.
type cutOrder struct {
	By string `json:"by,omitempty"`
}

// reloadOrder is the body of POST /admin/cuts/reload.
type reloadOrder struct {
	Instances []string `json:"instances"`
	By        string   `json:"by,omitempty"`
}

// routeReconciliation adds no route that takes a URL: the service calls only the gateways
// of its own configuration.
func (c Config) routeReconciliation(r router) {
	if c.Reconciler == nil {
		return
	}
	r.handle("GET /admin/reconciliations", c.reconciliations)
	r.stream("POST /admin/reconciliations", c.reconcile)
	r.stream("POST /admin/cuts", c.makeCut)
	r.stream("GET /admin/cuts/{position}", onCut(c.sendCut))
	r.handle("DELETE /admin/cuts/{position}", onCut(c.releaseCut))
	r.handle("POST /admin/cuts/reload", c.reloadGateways)
}

func (c Config) reconciliations(w http.ResponseWriter, _ *http.Request) {
	c.Reconciler.mu.Lock()
	recent := c.Reconciler.recent
	c.Reconciler.mu.Unlock()
	httpx.JSON(w, http.StatusOK, Reconciliations{recent})
}

func (c Config) reconcile(w http.ResponseWriter, r *http.Request) {
	var order Reconcile
	if !readBody(w, r, &order) {
		return
	}
	order.By = caller(r, order.By)
	var run Reconciliation
	err := c.note(r.Context(), order.By, "reconcile", "the service's gateways")
	if err == nil {
		run, err = c.Reconciler.Run(r.Context(), order)
	}
	reply(w, run, err)
}

func (c Config) makeCut(w http.ResponseWriter, r *http.Request) {
	var order cutOrder
	if !readBody(w, r, &order) {
		return
	}
	var cut reconcile.Cut
	err := c.note(r.Context(), caller(r, order.By), "reconcile", "a cut to download")
	if err == nil {
		cut, err = c.Reconciler.cuts.Cut(r.Context())
	}
	reply(w, cut, err)
}

// onCut reads the position in the path. A route's error is from before it has replied.
func onCut(route func(http.ResponseWriter, *http.Request, uint64) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		position, err := strconv.ParseUint(r.PathValue("position"), 10, 64)
		if err != nil {
			refuse(w, Mistake{fmt.Errorf("%.40q is no position: write a whole number", r.PathValue("position"))})
		} else if err = route(w, r, position); errors.Is(err, errNoCut) {
			httpx.Problem(w, http.StatusNotFound, err.Error())
		} else if err != nil {
			refuse(w, err)
		}
	}
}

func (c Config) sendCut(w http.ResponseWriter, _ *http.Request, position uint64) error {
	write, err := c.Reconciler.cuts.find(position)
	if err == nil && write(httpx.Lines(w, cutWriteTimeout)) != nil {
		panic(http.ErrAbortHandler) // A client that ignores the trailer must not see a clean end either.
	}
	return err
}

func (c Config) releaseCut(w http.ResponseWriter, r *http.Request, position uint64) error {
	err := c.Reconciler.cuts.Release(r.Context(), reconcile.Cut{Position: position})
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c Config) reloadGateways(w http.ResponseWriter, r *http.Request) {
	var order reloadOrder
	if readBody(w, r, &order) {
		position, err := cutsFor{&c.Reconciler.cuts, caller(r, order.By)}.Reload(r.Context(), order.Instances)
		reply(w, Receipt{Position: position}, err)
	}
}
