package httpx

import (
	"bufio"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const (
	// otherRoute stands for requests that reached no route.
	otherRoute = "other"
	// maxRoutes is far above what any server has. It holds even if a pattern were
	// ever made from a request.
	maxRoutes = 128
)

// Meter counts and times the requests to one port, by the pattern of the ServeMux
// route that took them. The handlers on the way there must pass the request itself on.
func Meter(registry prometheus.Registerer, port string, next http.Handler) http.Handler {
	factory := promauto.With(registry)
	labels := prometheus.Labels{"port": port}
	m := &meter{
		next: next, routes: map[string]*routeMeter{},
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "oddspine_http_requests_total", Help: "HTTP requests, by class of status.", ConstLabels: labels,
		}, []string{"route", "code"}),
		seconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "oddspine_http_request_seconds", Help: "Time to answer an HTTP request that is not a stream.", ConstLabels: labels,
			Buckets: []float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10},
		}, []string{"route"}),
	}
	m.route(otherRoute)
	return m
}

type meter struct {
	next     http.Handler
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec

	mu     sync.Mutex
	routes map[string]*routeMeter
}

type routeMeter struct {
	// classes runs from 1xx to 5xx.
	classes [5]prometheus.Counter
	seconds prometheus.Observer
}

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	reply := &watchedReply{ResponseWriter: w}
	returned := false
	defer func() {
		status := reply.status
		if !returned {
			status = http.StatusInternalServerError // It panicked, or broke its reply off.
		} else if status == 0 {
			status = http.StatusOK
		}
		route := m.route(r.Pattern)
		route.classes[min(status/100, len(route.classes))-1].Inc()
		if !reply.streamed {
			route.seconds.Observe(time.Since(began).Seconds())
		}
	}()
	m.next.ServeHTTP(reply, r)
	returned = true
}

// route makes all of a route's series at once, so that its first error shows as a rise.
func (m *meter) route(pattern string) *routeMeter {
	m.mu.Lock()
	defer m.mu.Unlock()
	if route := m.routes[pattern]; route != nil {
		return route
	}
	if pattern == "" || len(m.routes) == maxRoutes {
		return m.routes[otherRoute]
	}
	route := &routeMeter{seconds: m.seconds.WithLabelValues(pattern)}
	for i := range route.classes {
		route.classes[i] = m.requests.WithLabelValues(pattern, strconv.Itoa(i+1)+"xx")
	}
	m.routes[pattern] = route
	return route
}

// watchedReply notes a reply's status, and whether it lasts as long as its client likes.
type watchedReply struct {
	http.ResponseWriter
	status   int
	streamed bool
}

// Unwrap lets an http.ResponseController set deadlines.
func (w *watchedReply) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *watchedReply) WriteHeader(status int) {
	w.ResponseWriter.WriteHeader(status)
	if w.status < http.StatusOK {
		w.status = status
	}
}

func (w *watchedReply) Flush() { _ = w.FlushError() } // The next write fails too.

func (w *watchedReply) FlushError() error {
	w.streamed = true
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *watchedReply) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err == nil {
		w.status = http.StatusSwitchingProtocols
		w.streamed = true
	}
	return conn, buffers, err
}
