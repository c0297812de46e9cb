package node

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/oddspine/oddspine/internal/config"
)

func TestClockOffsetReachesTheEngineFromAFileOrAnOption(t *testing.T) {
	path := filepath.Join(t.TempDir(), "feeds.yaml")
	text := "feeds:\n  - {name: a, kind: native, target: 'tcp://127.0.0.1:1', clock_offset: -5m}\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var cfg Config
	if err := config.Load(path, &cfg); err != nil {
		t.Fatal(err)
	}
	cfg.Feeds = append(cfg.Feeds, Feed{
		Name: "b", Kind: "native", Target: "tcp://127.0.0.1:1", Options: map[string][]string{"clock_offset": {"30s"}},
	})
	sources, err := cfg.openFeeds(slog.New(slog.DiscardHandler), nil)
	if err != nil {
		t.Fatal(err)
	}
	if a, b := sources[0].settings.ClockOffsetMS, sources[1].settings.ClockOffsetMS; a != -300_000 || b != 30_000 {
		t.Errorf("the offsets are %d and %d ms", a, b)
	}
}
