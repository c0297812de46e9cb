package duration

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "250ms": 250 * time.Millisecond, "1h30m": 90 * time.Minute, "-10m": -10 * time.Minute,
		"1d": 24 * time.Hour, "1.5d": 36 * time.Hour, "1d12h": 36 * time.Hour, "-2d1h": -49 * time.Hour, "65535d": 65535 * 24 * time.Hour,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%s gave %v and %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "7", "d", ".d", "1dd", "1d5", "1d-1h", "1h1d", "1d1d", "1 d", "1w", "200000d", "106751d24h"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
