package tracker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/oddspine/oddspine/internal/httpx"
)

const (
	scrapeTimeout = 10 * time.Second
	mostScrapes   = 4
)

// withMetrics serves /metrics at an address for as long as work runs. Every series has the
// role as its application label.
func withMetrics(ctx context.Context, role Role, address string, logger *slog.Logger, work func(prometheus.Registerer) error) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%s.metrics-listen: %w", role, err)
	}
	registry := prometheus.NewRegistry()
	labelled := prometheus.WrapRegistererWith(prometheus.Labels{"application": string(role)}, registry)
	labelled.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: mostScrapes}))
	server := httpx.NewServer(mux, logger)
	server.ReadTimeout = scrapeTimeout
	server.WriteTimeout = scrapeTimeout
	defer server.Close()
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logger.Error("the metrics are no longer served", "error", err)
		}
	}()
	logger.Info("serving metrics", "address", listener.Addr().String())
	return work(labelled)
}
