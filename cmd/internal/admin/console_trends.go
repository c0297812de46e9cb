package admin

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market/shard"
)

const (
	sampleEvery = time.Second
	keptSamples = 300
)

// trends keeps the last minutes of the feeds, so that a chart is whole when its page opens.
type trends struct {
	mu sync.Mutex
	// samples are oldest first.
	samples []shard.Sample
}

// trendPage is the reply of GET /admin/trends.
type trendPage struct {
	Samples []shard.Sample `json:"samples"`
}

// follow returns once the shard has stopped.
func (t *trends) follow(s *shard.Shard) {
	for ticks := time.Tick(sampleEvery); ; <-ticks {
		sample, err := s.Monitor.Sample(context.Background())
		if errors.Is(err, shard.ErrClosed) {
			return
		}
		if err == nil {
			t.add(sample)
		}
	}
}

// add forgets samples from the future, which a clock that was set back leaves behind.
func (t *trends) add(sample shard.Sample) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.samples = slices.DeleteFunc(t.samples, func(old shard.Sample) bool { return old.Time >= sample.Time })
	t.samples = append(slices.Delete(t.samples, 0, max(len(t.samples)+1-keptSamples, 0)), sample)
}

func (t *trends) send(w http.ResponseWriter, r *http.Request) {
	after, err := strconv.ParseInt(cmp.Or(r.FormValue("after"), "0"), 10, 64)
	if err != nil {
		refuse(w, badinput.Errorf("after is a time in Unix milliseconds"))
		return
	}
	t.mu.Lock()
	newer := append([]shard.Sample{}, t.samples...)
	t.mu.Unlock()
	httpx.JSON(w, http.StatusOK, trendPage{slices.DeleteFunc(newer, func(s shard.Sample) bool { return s.Time <= after })})
}
