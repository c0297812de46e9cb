package conformance

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/probe"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// sharedText may be read while it is written.
type sharedText struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *sharedText) Write(more []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(more)
}

func (s *sharedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// probing is a probe that runs until its feed stops, or until it is told to.
type probing struct {
	t          *testing.T
	provider   provider
	log, saved sharedText
	stop       context.CancelFunc
	done       chan struct{}
	report     *probe.Report
	err        error
}

func startProbe(t *testing.T, p provider) *probing {
	ctx, stop := context.WithCancel(t.Context())
	r := &probing{t: t, provider: p, stop: stop, done: make(chan struct{})}
	logger := slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	go func() {
		defer close(r.done)
		r.report, r.err = probe.Run(ctx, probe.Config{Feed: p.feed(), Duration: waitTimeout, Save: &r.saved, Logger: logger})
	}()
	t.Cleanup(func() { <-r.done })
	return r
}

// awaitSaved waits until normalize finds the provider's books, with their names, in what has been saved.
func (r *probing) awaitSaved() {
	r.t.Helper()
	for {
		open := map[string]string{}
		job := replay.Normalizer{
			Recording: providers.Recording{Paths: []string{"-"}, Stdin: strings.NewReader(r.saved.String())},
			Name:      feedName, Depth: 3, Final: true, Strict: true,
		}
		err := job.Run(r.t.Context(), func(q *market.Quote, _ replay.Origin) error {
			if q.Status == market.Open && q.Name != "" && q.Event.Name != "" {
				open[q.Market] = bookOf(q).String()
			}
			return nil
		})
		right := strings.Contains(r.log.String(), "the first market has opened")
		for id, truth := range r.provider.truth() {
			right = right && open[id] == truth.String()
		}
		if right {
			return
		}
		select {
		case <-r.done:
			r.t.Fatalf("the recording gives %v, %v, and the provider has %v\n%s", open, err, r.provider.truth(), &r.log)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// findings waits for the report, and returns a line for each finding.
func (r *probing) findings() (lines string) {
	r.t.Helper()
	<-r.done
	must(r.t, r.err)
	for _, f := range r.report.Findings {
		lines += fmt.Sprintf("%s %s: %s %s\n", f.Check, f.Grade, f.Text, f.Advice)
	}
	r.t.Log("\n" + lines)
	for _, secret := range r.provider.secrets() {
		if strings.Contains(lines+r.log.String()+r.saved.String(), secret) {
			r.t.Errorf("the report, the log or the recording holds the secret %q", secret)
		}
	}
	return lines
}

func conformToProbe(t *testing.T, wrongKeyMessage string, start func(*testing.T) provider) {
	t.Run("probe", func(t *testing.T) {
		t.Parallel()
		p := start(t)
		r := startProbe(t, p)
		r.awaitSaved()
		p.disconnect()
		p.change(delivered)
		r.awaitSaved()
		r.stop()
		if lines := r.findings(); r.report.Opened == 0 || strings.Contains(lines, " failed: ") || !strings.Contains(lines, "discovery ok: Found") {
			t.Error("the report does not say that the feed works")
		}
	})
	if wrongKeyMessage == "" {
		return
	}
	t.Run("probe with a wrong key", func(t *testing.T) {
		t.Parallel()
		p := start(t)
		p.refuse(wrongKey)
		r := startProbe(t, p)
		first, _, _ := strings.Cut(r.findings(), "\n")
		if r.report.Opened != 0 || !strings.HasPrefix(first, "log-in failed: The feed stopped") || !strings.Contains(first, wrongKeyMessage) {
			t.Errorf("the report does not start with %q", wrongKeyMessage)
		}
	})
}
