package probe

import (
	"cmp"
	"io"
	"strings"
	"sync"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market/engine"
)

// maxSavedBytes bounds the payloads in a recording.
const maxSavedBytes = 1 << 30

// inputs sums up what the writer takes from the feed. Its fields may be read after close.
type inputs struct {
	mu     sync.Mutex
	closed bool
	// onStop is called when the feed gives up.
	onStop func()

	linksUp int
	// linksDown has links that were lost and attempts that failed, and stopCause is why the feed gave up.
	linksDown tally
	stopCause string

	messages, bytes, reorders, losses int
	notices                           map[feed.NoticeKind]tally
	// dated counts the messages that show their age, and leastAgeMS is that of the quickest.
	dated      int
	leastAgeMS int64

	capture *providers.CaptureWriter
	// unsaved counts the messages beyond maxSavedBytes.
	unsaved int
	saveErr error
}

// tally counts something, and keeps the latest example.
type tally struct {
	count   int
	example string
}

func (t tally) with(example string) tally { return tally{t.count + 1, cmp.Or(example, t.example)} }

func newInputs(kind string, save io.Writer, onStop func()) *inputs {
	s := &inputs{onStop: onStop, notices: map[feed.NoticeKind]tally{}}
	if save != nil {
		s.capture = providers.NewCaptureWriter(save, kind)
	}
	return s
}

func (s *inputs) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}

func (s *inputs) observe(in *engine.Input, out *engine.Output) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	switch in.Kind {
	case engine.LinkUp:
		s.linksUp++
	case engine.LinkDown:
		s.noteDown(in.Cause)
	case engine.Message:
		s.noteMessage(in, out)
	}
	for _, notice := range out.Notices {
		s.notices[notice.Kind] = s.notices[notice.Kind].with(notice.Detail)
	}
	if s.capture != nil && s.saveErr == nil {
		s.saveErr = s.save(in)
	}
}

func (s *inputs) noteDown(cause string) {
	if cause, stopped := strings.CutPrefix(cause, node.StoppedPrefix); stopped {
		s.stopCause = cause
		s.onStop()
		return
	}
	s.linksDown = s.linksDown.with(cause)
}

func (s *inputs) noteMessage(in *engine.Input, out *engine.Output) {
	s.messages++
	s.bytes += len(in.Payload.Data)
	s.reorders += out.Reorders
	s.losses += out.Losses
	if out.EventTime == 0 {
		return
	}
	if age := in.Time - out.EventTime; s.dated == 0 || age < s.leastAgeMS {
		s.leastAgeMS = age
	}
	s.dated++
}

// save relies on the feed's connection having taken the secrets out, as it does for the journal.
func (s *inputs) save(in *engine.Input) error {
	switch {
	case in.Kind == engine.Message && s.bytes > maxSavedBytes:
		s.unsaved++
	case in.Kind == engine.Message:
		return s.capture.Payload(in.Time, &in.Payload)
	case in.Kind == engine.LinkDown && s.unsaved == 0:
		return s.capture.Down(in.Time, in.Payload.Stream, in.Cause)
	}
	return nil
}
