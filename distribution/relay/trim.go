package relay

import (
	"cmp"
	"context"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

const (
	defaultKeepFor   = time.Minute
	defaultKeepBytes = 128 << 20
	// trimTimeout is generous because trimming holds nothing up.
	trimTimeout = 30 * time.Second
)

// trimmer cuts the log into spans of time or data, and keeps the current one and the one
// before. A replica that falls further behind loads afresh.
type trimmer struct {
	spanTime  time.Duration
	spanBytes int
	due       chan trim

	// Of the current span:
	first uint64
	began time.Time
	bytes int
}

func newTrimmer(cfg Config) trimmer {
	return trimmer{
		spanTime: cmp.Or(cfg.KeepFor, defaultKeepFor) / 2, spanBytes: cmp.Or(cfg.KeepBytes, defaultKeepBytes) / 2, due: make(chan trim, 8),
	}
}

func (t *trimmer) note(sequence uint64, bytes int, now time.Time) {
	if t.bytes += bytes; t.bytes < t.spanBytes && now.Sub(t.began) < t.spanTime {
		return
	}
	if t.first != 0 && t.first < sequence {
		t.ask(log.Records, t.first)
	}
	t.first = sequence
	t.began = now
	t.bytes = bytes
}

// trim removes a topic's messages below a sequence.
type trim struct {
	topic log.Topic
	below uint64
}

func (t *trimmer) ask(topic log.Topic, below uint64) {
	select {
	case t.due <- trim{topic, below}:
	default: // The next trim covers this one.
	}
}

// forget follows a rewind, after which what was due to go could be the sequences of a new base.
func (t *trimmer) forget() {
	t.first = 0
	for {
		select {
		case <-t.due:
		default:
			return
		}
	}
}

func (r *Relay) trim(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case due := <-r.trimmer.due:
			r.trimNow(ctx, due)
		}
	}
}

// Trim does one trimming of the log, and reports whether any was due. Run does that by itself; Trim
// is for whoever calls Step instead, and may run beside it.
func (r *Relay) Trim(ctx context.Context) (worked bool) {
	select {
	case due := <-r.trimmer.due:
		r.trimNow(ctx, due)
		return true
	default:
		return false
	}
}

func (r *Relay) trimNow(ctx context.Context, due trim) {
	timed, cancel := context.WithTimeout(ctx, trimTimeout)
	defer cancel()
	if err := r.cfg.Log.Trim(timed, due.topic, due.below); err != nil && ctx.Err() == nil {
		r.cfg.Logger.Warn("could not trim the log", "cause", err)
	}
}
