package betfair

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	watchEvery = 250 * time.Millisecond
	// settleTime follows an image. A request within it may have been made before the
	// image was applied, and the engine repeats one that was not.
	settleTime = 500 * time.Millisecond
	// maxHeartbeatMS is the most that Betfair is known to impose.
	maxHeartbeatMS = 30_000
)

// subscriber keeps one link subscribed. Betfair has no request for a snapshot but to
// subscribe again, which sends every market anew.
type subscriber struct {
	*connection
	conn  *link.Conn
	sink  feed.Sink
	names *nameFetcher

	// mu guards the rest, which the reader changes too.
	mu sync.Mutex
	id int
	// waiting is set from a subscription to the end of its image or catch-up, and
	// progressAt is when that last came nearer.
	waiting    bool
	progressAt time.Time
	heard      bool
	// repairing is set if the last subscription was only for single markets, on a stream in sync.
	repairing bool
	// silence is how long the link may carry nothing, going by the heartbeat in force.
	silence time.Duration
}

// run returns why the link must end.
func (s *subscriber) run(ctx context.Context) (err error) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	// Ticks are counted, not time, so that a pause of our own is not taken for silence.
	var quiet time.Duration
	for err == nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			quiet, err = s.watch(quiet + watchEvery)
		case <-s.Ready():
			for _, r := range s.Take() {
				if r.Topic == catalogueTopic {
					s.names.Ask(feed.Request{IDs: r.IDs})
				} else {
					err = s.answer(r)
				}
			}
		}
	}
	return err
}

func (s *subscriber) watch(quiet time.Duration) (time.Duration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.waiting && time.Since(s.progressAt) > answerWait:
		return 0, fmt.Errorf("the subscription's image made no progress for %s", answerWait)
	case s.heard || s.waiting:
		s.heard = false
		return 0, nil
	case quiet > s.silence:
		return 0, fmt.Errorf("nothing was received for %s", s.silence)
	}
	return quiet, nil
}

// answer subscribes if a request for a snapshot calls for that now.
func (s *subscriber) answer(r feed.Request) error {
	var point resumePoint
	_ = json.Unmarshal(r.Resume, &point) // Without one, there is nothing to resume.
	isSame := point.Criteria == s.fingerprint
	if isSame && point.Worked {
		s.filterWorked.Store(true)
	}
	id := s.nextID(point.InSync)
	if id == 0 {
		return nil
	}
	filter := &s.criteria.Markets
	note := subscribing{Criteria: s.fingerprint, MarketIDs: filter.MarketIDs, EventTypeIDs: filter.EventTypeIDs, Virtual: s.criteria.virtual}
	if id == authenticationID+1 && r.Interrupted && isSame && point.canResume(time.Now(), s.maxResumeAge) {
		note.From = point.Clocks
	}
	if err := deliver(s.sink, &feed.Payload{Topic: subscriptionTopic, Data: encode(note)}); err != nil {
		return err
	}
	err := send(s.conn, struct {
		Op      string `json:"op"`
		ID      int    `json:"id"`
		Initial string `json:"initialClk,omitempty"`
		Latest  string `json:"clk,omitempty"`
		criteria
	}{"marketSubscription", id, string(note.From.Initial), string(note.From.Latest), s.criteria})
	if errors.Is(err, link.ErrStalled) {
		return err
	}
	return nil // The reader meets any other failure, after the error that may explain it.
}

// nextID returns the id for a new subscription, or 0 if it is too soon for one.
func (s *subscriber) nextID(inSync bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	pace := &s.recovery
	if inSync {
		pace = &s.repair
	}
	if s.id != authenticationID && (s.waiting || now.Sub(s.progressAt) < settleTime || !pace.allow(now)) {
		return 0
	}
	s.repairing = inSync && s.id != authenticationID
	s.id++
	s.waiting = true
	s.progressAt = now
	return s.id
}

// abandonRepair reports whether a refusal was that of a repair. The link is then kept: either the
// subscription before carries on, or the link falls silent and is dropped for that.
func (s *subscriber) abandonRepair() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.waiting || !s.repairing {
		return false
	}
	s.waiting = false
	return true
}

// hear is told of each line but a status. It looks into one only while an image is due.
func (s *subscriber) hear(p *feed.Payload) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = true
	if !s.waiting {
		return
	}
	id := wire.Find(p.Data, "id")
	if id.Scalar() && !id.Is(strconv.Itoa(s.id)) || wire.Find(p.Data, "ct").Is("HEARTBEAT") {
		return
	}
	segment := wire.Find(p.Data, "segmentType")
	s.waiting = segment.Is("SEG_START") || segment.Is("SEG")
	s.progressAt = time.Now()
	if ms, err := wire.Find(p.Data, "heartbeatMs").Uint(); err == nil {
		heartbeatMS := int64(min(ms, maxHeartbeatMS))
		s.silence = max(twoBeats(heartbeatMS), s.ttl)
		if heartbeatMS >= s.ttl.Milliseconds() {
			s.logger.Warn("heartbeats are further apart than the ttl, so quiet markets will go stale", "heartbeat_ms", ms)
		}
	}
}
