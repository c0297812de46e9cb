package admin

import (
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/distribution/reconciler"
)

// Reconcile has the service compare its own gateways with the writer.
func (c *Client) Reconcile(ctx context.Context, order reconciler.Request) (reconciler.Reconciliation, error) {
	return callAndWait[reconciler.Reconciliation](ctx, c, query{method: http.MethodPost, route: "reconciliations", order: order})
}

// Writer returns the service's side of reconciliations that the caller runs.
func (c *Client) Writer(by string) reconcile.Writer { return remoteWriter{c, by} }

type remoteWriter struct {
	client *Client
	by     string
}

func (w remoteWriter) Cut(ctx context.Context) (reconcile.Cut, error) {
	return callAndWait[reconcile.Cut](ctx, w.client, query{method: http.MethodPost, route: "cuts", order: signed{w.by}})
}

func (w remoteWriter) Open(ctx context.Context, cut reconcile.Cut) (io.ReadCloser, error) {
	response, err := w.client.send(ctx, query{method: http.MethodGet, route: cutRoute(cut)})
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (w remoteWriter) Release(ctx context.Context, cut reconcile.Cut) error {
	response, err := w.client.send(ctx, query{method: http.MethodDelete, route: cutRoute(cut)})
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func (w remoteWriter) Reload(ctx context.Context, instances []string) (uint64, error) {
	receipt, err := post[Receipt](ctx, w.client, "cuts/reload", reloadOrder{instances, w.by})
	return receipt.Position, err
}

func cutRoute(cut reconcile.Cut) string { return "cuts/" + strconv.FormatUint(cut.Position, 10) }
