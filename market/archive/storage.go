package archive

import (
	"math"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Storage describes a shard's store and its disk.
type Storage struct {
	// Bytes is what the store's files take. FreeBytes is -1 if it is not known.
	Bytes     int64 `json:"bytes"`
	FreeBytes int64 `json:"free_bytes"`
	// OldestPosition and OldestTime, in Unix milliseconds, are where a replay can start.
	OldestPosition uint64 `json:"oldest_position"`
	OldestTime     int64  `json:"oldest_time"`
	// Halted says why the feeds are stopped, if they are.
	Halted string `json:"halted,omitempty"`
}

// Storage does not wait for the writer.
func (m *Maintainer) Storage() Storage {
	state := Storage{Bytes: m.Disk.usedBytes.Load(), FreeBytes: m.Disk.freeBytes.Load()}
	if oldest := m.trimmer.oldest.Load(); oldest != nil {
		state.OldestPosition = oldest.Position
		state.OldestTime = oldest.Time
	}
	if cause := m.Disk.halted.Load(); cause != nil {
		state.Halted = (*cause).Error()
	}
	return state
}

func (m *Maintainer) registerMetrics() {
	metrics := promauto.With(m.cfg.Metrics)
	gauge := func(name, help string, read func(Storage) float64) {
		metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return read(m.Storage()) })
	}
	gauge("oddspine_store_bytes", "Size of the store's files.", func(st Storage) float64 { return float64(st.Bytes) })
	gauge("oddspine_store_free_bytes", "Room left on the store's disk.", func(st Storage) float64 {
		if st.FreeBytes < 0 {
			return math.NaN()
		}
		return float64(st.FreeBytes)
	})
	gauge("oddspine_store_halted", "1 while the feeds are stopped because the disk is nearly full.", func(st Storage) float64 {
		return float64(min(len(st.Halted), 1))
	})
	gauge("oddspine_store_oldest_seconds", "Age of the oldest input that can be replayed.", func(st Storage) float64 {
		if st.OldestTime == 0 {
			return 0
		}
		return float64(m.cfg.Now().UnixMilli()-st.OldestTime) / 1000
	})
	m.checkpoints = metrics.NewCounter(prometheus.CounterOpts{
		Name: "oddspine_store_checkpoints_total", Help: "Checkpoints completed.",
	})
	m.failures = metrics.NewCounter(prometheus.CounterOpts{
		Name: "oddspine_store_maintenance_failures_total", Help: "Checkpoints, trimmings and looks at the disk that failed.",
	})
}
