package fanout

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
)

// BenchmarkFirstSnapshot applies one input of 100,000 markets that each have an event, for a client that
// wants them all. It reports the longest that a round of heartbeats, and a query, had to wait meanwhile.
func BenchmarkFirstSnapshot(b *testing.B) {
	var beatWait, queryWait time.Duration
	for b.Loop() {
		b.StopTimer()
		r, w := loadedRig(b, "g:1")
		p := r.connect(protocol.Options{})
		p.subscribe("a", "")
		p.story()
		w.Next()
		for i := range 100_000 {
			q := scripted.Quote(fmt.Sprint("f:", i), 200)
			q.Event.ID = fmt.Sprint("f:e", i)
			w.Set(q)
		}
		logged := w.Record(r.logged[0], r.nowMS)
		b.StartTimer()
		done := make(chan struct{})
		var watchers sync.WaitGroup
		watch := func(longest *time.Duration, work func()) {
			for tick := time.Tick(time.Millisecond); ; {
				select {
				case <-done:
					return
				case <-tick:
					began := time.Now()
					work()
					*longest = max(*longest, time.Since(began))
				}
			}
		}
		watchers.Go(func() { watch(&beatWait, r.hub.Beat) })
		watchers.Go(func() { watch(&queryWait, func() { r.hub.view.Quote("g:1") }) })
		if err := r.hub.slots[0].Record(logged); err != nil {
			b.Error(err)
		}
		close(done)
		watchers.Wait()
	}
	b.ReportMetric(beatWait.Seconds()*1000, "ms-beat-wait")
	b.ReportMetric(queryWait.Seconds()*1000, "ms-query-wait")
}
