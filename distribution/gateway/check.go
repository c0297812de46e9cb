package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
)

const (
	checkTimeout  = time.Second
	maxCheckBytes = 64 << 10
	// bodyTimeout is how long a client may take to send a check.
	bodyTimeout = 10 * time.Second
)

// What becomes of the checks that get no verdict, as the metrics name it.
const (
	outcomeInvalid     = "invalid"
	outcomeUnavailable = "unavailable"
)

func (g *Gateway) serveCheck(w http.ResponseWriter, r *http.Request) {
	defer prometheus.NewTimer(g.metrics.checkSeconds).ObserveDuration()
	if !grantOf(r).Check {
		g.forbid(w, "the token does not grant the check")
		return
	}
	check, status, err := readCheck(w, r)
	if err != nil {
		g.metrics.checks.WithLabelValues(outcomeInvalid).Inc()
		httpx.Problem(w, status, err.Error())
		return
	}
	verdict, err := g.judgeAndWait(r.Context(), scopeOf(r), check)
	if err != nil {
		g.metrics.checks.WithLabelValues(outcomeUnavailable).Inc()
		unavailable(w, "do not accept the bet: "+err.Error())
		return
	}
	g.metrics.checks.WithLabelValues(string(verdict.Reason)).Inc()
	httpx.JSON(w, http.StatusOK, verdict)
}

// readCheck gives the status with which to refuse the request if it fails.
func readCheck(w http.ResponseWriter, r *http.Request) (check market.Check, status int, err error) {
	// A deadline fails only on a ResponseWriter that has no connection to time out.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCheckBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return check, http.StatusRequestEntityTooLarge, fmt.Errorf("a check may have %d bytes", maxCheckBytes)
	}
	if err != nil {
		return check, http.StatusBadRequest, fmt.Errorf("the check did not arrive whole: %w", err)
	}
	_ = connection.SetReadDeadline(time.Time{})
	if err := json.Unmarshal(body, &check); err != nil {
		return check, http.StatusBadRequest, errors.New(protocol.ExplainJSON(err))
	}
	return check, http.StatusBadRequest, check.Validate()
}
