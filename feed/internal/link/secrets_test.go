package link

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
)

func TestSecretsReachNoLogOrPayload(t *testing.T) {
	var (
		secrets Secrets
		log     strings.Builder
	)
	logger := secrets.RedactingLogger(slog.New(slog.NewTextHandler(&log, nil)))
	secrets.Add("long/secret+token")
	secrets.Add("2.55")
	logger.With("key", "long/secret+token").WithGroup("g").
		Warn("long/secret+token was refused", "cause", errors.New("GET /?k=long%2Fsecret%2Btoken"), "tries", 3)
	if got := log.String(); !strings.Contains(got, `msg="*** was refused" key=*** g.cause="GET /?k=***" g.tries=3`) {
		t.Errorf("logged %s", got)
	}
	// A short secret may be a price by chance, and a price must never be altered.
	if got := secrets.Scrub([]byte(`{"echo":"long/secret+token","price":2.55}`)); string(got) != `{"echo":"***","price":2.55}` {
		t.Errorf("scrubbed to %s", got)
	}
}
