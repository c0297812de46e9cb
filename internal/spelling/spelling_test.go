package spelling

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	known := []string{"id", "revision", "ref", "status", "in_play", "markets", "market_type", "price"}
	for _, c := range []struct {
		name, nearest string
		isNearMiss    bool
	}{
		{"Status", "status", true},
		{"STATUS", "status", true},
		{"stauts", "status", true},
		{"state", "status", true},
		{"inPlay", "in_play", true},
		{"market", "markets", true},
		{"prices", "price", true},
		{"ID", "id", true},
		{"status_id", "status", false},
		{"uid", "id", false},
		{"reference", "ref", false},
		{"type", "market_type", false},
		{"priority", "price", false},
		{"status" + strings.Repeat("x", 1<<20), "status", false},
	} {
		nearest, isNearMiss := Nearest(c.name, known)
		if nearest != c.nearest || isNearMiss != c.isNearMiss {
			t.Errorf("%.20q: got %q and %t, want %q and %t", c.name, nearest, isNearMiss, c.nearest, c.isNearMiss)
		}
	}
}

func TestNothingIsNearWhenNothingIsKnown(t *testing.T) {
	if nearest, isNearMiss := Nearest("status", nil); nearest != "" || isNearMiss {
		t.Errorf("got %q and %t", nearest, isNearMiss)
	}
}
