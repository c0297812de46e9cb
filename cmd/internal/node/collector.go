package node

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go lets the heap grow by its live size between collections. For a small, busy service that means
// collecting so often that it takes a fifth of the processor, and for a huge one gigabytes of garbage.
const (
	// A heap may grow by its live size or by a second's allocations, up to headroomBytes, but not past
	// roomyBytes. It may always grow by leastPercent.
	headroomBytes = 256 << 20
	roomyBytes    = 512 << 20
	leastPercent  = 20
	// loadingPercent takes its place while the markets are loaded, when most of what is allocated stays.
	loadingPercent = 70
	// mostPercent keeps a heap that leaps between two looks from being left to grow far.
	mostPercent = 500
)

// collectorPercent returns the value of GOGC for a heap.
func collectorPercent(liveBytes, bytesPerSecond uint64) int {
	headroom := min(max(bytesPerSecond, liveBytes), headroomBytes, roomyBytes-min(liveBytes, roomyBytes))
	return int(min(max(100*headroom/max(liveBytes, 1), leastPercent), mostPercent))
}

// paceCollector leaves the collector alone if the user has set GOGC.
func (n *Node) paceCollector(ctx context.Context) error {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	const looksPerSecond = 4
	defer debug.SetGCPercent(100)
	ticker := time.NewTicker(time.Second / looksPerSecond)
	defer ticker.Stop()
	samples, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}, 100
	metrics.Read(samples)
	for loading := true; ; {
		before := samples[1].Value.Uint64()
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		metrics.Read(samples)
		// A change stops the world, so a small one is not made.
		want := collectorPercent(samples[0].Value.Uint64(), (samples[1].Value.Uint64()-before)*looksPerSecond)
		loading = loading && n.isLoading()
		if loading {
			want = max(want, loadingPercent)
		}
		if 5*max(want-percent, percent-want) > percent {
			percent = want
			debug.SetGCPercent(percent)
		}
	}
}

func (n *Node) isLoading() bool {
	select {
	case <-n.started:
		return n.gateway != nil && !n.gateway.Ready()
	default:
		return !n.standing.Load()
	}
}
