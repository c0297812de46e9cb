package node

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/config"
)

func TestAFeedsFeeIsReadOrRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{model: commission, rate: 0.02}":    "commission 0.02",
		`{model: per_contract, rate: "0"}`:   "per_contract 0",
		"commission:0.05":                    "commission 0.05",
		"0.05":                               "MODEL:RATE",
		"{model: commission, rate: 5}":       "below 1",
		"{model: commission, rate: 5%}":      "below 1",
		"{model: flat, rate: 0.05}":          "unknown fee model",
		"{model: commission, percent: 0.05}": "model and rate",
	} {
		path := filepath.Join(t.TempDir(), "oddspine.yaml")
		file := "feeds:\n  - name: a\n    kind: native\n    target: tcp://127.0.0.1:1\n    fee: " + text + "\n"
		if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		var cfg Config
		var sources []source
		err := config.Load(path, &cfg)
		if err == nil {
			sources, err = cfg.openFeeds(slog.New(slog.DiscardHandler), nil)
		}
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = string(sources[0].settings.Fee.Model) + " " + sources[0].settings.Fee.Rate.String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("fee: %s gives %q, want %q", text, got, want)
		}
	}
}
