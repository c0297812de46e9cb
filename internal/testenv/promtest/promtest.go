// Package promtest runs a real Prometheus for tests of dashboards and alerts.
package promtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/testenv"
)

// ErrNoData is the answer to a valid query that selects nothing.
var ErrNoData = errors.New("no data")

// Server is a Prometheus on loopback.
type Server struct{ url string }

// Start runs one with a configuration until the test ends. Rates need two scrapes, and it
// takes five seconds to begin.
func Start(t testing.TB, config string) Server {
	t.Helper()
	program := testenv.Program(t, "prometheus")
	dir := t.TempDir()
	address := "127.0.0.1:" + testenv.Port(t)
	if err := os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, "--config.file=prometheus.yml", "--storage.tsdb.path=data",
		"--web.listen-address="+address, "--log.level=warn")
	cmd.Dir = dir
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the context has killed it.
	return Server{"http://" + address}
}

// HasData returns nil if a query gives at least one series, and all of them numbers.
func (s Server) HasData(ctx context.Context, query string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url+"/api/v1/query?query="+url.QueryEscape(query), nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct {
		Error string
		Data  struct {
			Result []struct{ Value [2]json.RawMessage }
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Error != "" {
		return fmt.Errorf("it answers %s: %.300s", response.Status, reply.Error)
	}
	if len(reply.Data.Result) == 0 {
		return ErrNoData
	}
	for _, series := range reply.Data.Result {
		if value := string(series.Value[1]); strings.Contains(value, "NaN") || strings.Contains(value, "Inf") {
			return fmt.Errorf("a series is %s", value)
		}
	}
	return nil
}
