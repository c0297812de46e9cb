package oddsapi

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
)

// optionValues takes options as KEY=VALUE words.
func optionValues(given string) map[string][]string {
	values := map[string][]string{"api_key": {"hush-hush"}, "sports": {"soccer_epl"}}
	for pair := range strings.FieldsSeq(given) {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = []string{value}
	}
	return values
}

func configured(t *testing.T, target, given string, log *strings.Builder) *connection {
	secrets := &link.Secrets{}
	options := adapter.NewOptions(optionValues(given), secrets)
	live, err := connect(adapter.Config{
		Target: target, MaxMessageBytes: 1 << 20, Options: options, Secrets: secrets, Logger: slog.New(slog.NewTextHandler(log, nil)),
	})
	c, ok := live.Connection.(*connection)
	if err != nil || options.Err() != nil || !ok {
		t.Fatal(err, options.Err())
	}
	return c
}

func TestSmallBudgetDoesNotKeepOldPricesOpen(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for given, want := range map[string]struct {
		maxAge   time.Duration
		warnings int
	}{
		"monthly_credits=100000":             {195 * time.Second, 0},
		"monthly_credits=100000 interval=4m": {5 * time.Minute, 0},
		"monthly_credits=500":                {5 * time.Minute, 1},
		"monthly_credits=500 max_age=2h":     {2 * time.Hour, 0},
		"monthly_credits=500 max_age=0s":     {0, 0},
	} {
		var log strings.Builder
		c := configured(t, "http://127.0.0.1:1", given, &log)
		if _, limits := readTopic(c.topic); limits.game != want.maxAge {
			t.Errorf("%s gave a maximum age of %s, want %s", given, limits.game, want.maxAge)
		}
		if err := c.Run(stopped, nil); err != nil || strings.Count(log.String(), "too far apart") != want.warnings {
			t.Errorf("%s logged %q, want %d warnings (%v)", given, log.String(), want.warnings, err)
		}
	}
}

func TestAgeLimits(t *testing.T) {
	for given, want := range map[string]ageLimits{
		"":                              {195 * time.Second, 435 * time.Second, 90 * time.Second},
		"max_age=2h":                    {2 * time.Hour, 2 * time.Hour, 90 * time.Second},
		"max_age=0s":                    {},
		"max_age=0s in_play_max_age=1m": {inPlay: time.Minute},
	} {
		_, live := readTopic(configured(t, "http://127.0.0.1:1", "monthly_credits=100000 "+given, &strings.Builder{}).topic)
		_, served := readTopic(servedTopic(adapter.NewOptions(optionValues(given), &link.Secrets{})))
		if live != want || served != want {
			t.Errorf("%q gave %v live and %v for a served recording, want %v", given, live, served, want)
		}
	}
}

func TestRefusalThatQuotesTheKeyIsRedacted(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error_code":"INVALID_KEY","message":"hush-hush is not valid"}`)
	}))
	defer server.Close()
	c := configured(t, server.URL, "monthly_credits=500", &strings.Builder{})
	defer c.api.client.Close()
	_, _, err := c.api.sports(t.Context())
	got := fmt.Sprint(err)
	if strings.Contains(got, "hush") || !strings.Contains(got, "is not valid") {
		t.Errorf("the error, which is logged as it is, reads %s", got)
	}
}
