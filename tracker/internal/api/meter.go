package api

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// meter counts and times requests by the route of mux that they ask for, so that one
// refused on the way there counts against its route too.
func meter(mux *http.ServeMux, next http.Handler, registry prometheus.Registerer) http.Handler {
	factory := promauto.With(registry)
	requests := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_http_requests_total", Help: "HTTP requests, by route and class of status.",
	}, []string{"route", "code"})
	seconds := factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "linktracker_http_request_seconds", Help: "Time to answer an HTTP request.",
		Buckets: []float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10},
	}, []string{"route"})

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, pattern := mux.Handler(r)
		route := cmp.Or(pattern, "other")
		began := time.Now()
		status := http.StatusInternalServerError // It stays so after a panic.
		defer func() {
			// The series of errors starts at zero, so that the first one shows as a rise.
			requests.WithLabelValues(route, "5xx").Add(0)
			requests.WithLabelValues(route, strconv.Itoa(status/100)+"xx").Inc()
			seconds.WithLabelValues(route).Observe(time.Since(began).Seconds())
		}()
		reply := &watchedReply{ResponseWriter: w, status: http.StatusOK}
		next.ServeHTTP(reply, r)
		status = reply.status
	})
}

type watchedReply struct {
	http.ResponseWriter
	status int
}

func (w *watchedReply) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}
