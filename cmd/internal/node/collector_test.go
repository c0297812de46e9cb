package node

import "testing"

func TestTheCollectorSuitsTheHeap(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		heap                string
		live, rate, percent int
	}{
		{"small and quiet", 64, 1, 100},
		{"small and busy", 64, 128, 200},
		{"small and very busy", 64, 1000, 400},
		{"tiny and busy", 4, 200, mostPercent},
		{"large", 384, 1000, 33},
		{"huge", 8192, 1000, leastPercent},
	} {
		if got := collectorPercent(uint64(c.live)*mib, uint64(c.rate)*mib); got != c.percent {
			t.Errorf("a %s heap gets %d%%, want %d%%", c.heap, got, c.percent)
		}
	}
}
