package flow

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/oddspine/oddspine/pages"
)

// wreck is what a power cut leaves.
type wreck struct {
	disk   *vfs.MemFS
	output []byte
}

// wrecker is an output that notes what a power cut would leave at each step of a run.
type wrecker struct {
	mu     sync.Mutex
	disk   *vfs.MemFS
	random *rand.Rand
	output []byte
	wrecks []wreck
}

func (w *wrecker) cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, kept := range []int{0, 60} {
		w.wrecks = append(w.wrecks, wreck{w.disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: kept, RNG: w.random}), slices.Clip(w.output)})
	}
}

func (w *wrecker) Write(data []byte) (int, error) {
	w.cut()
	w.mu.Lock()
	w.output = append(w.output, data...)
	w.mu.Unlock()
	w.cut()
	return len(data), nil
}

func TestAPowerCutAtAnyStepLosesNoRecord(t *testing.T) {
	const batches, size = 4, 25
	sightings := crawl(12, batches*size)
	w := &wrecker{disk: vfs.NewCrashableMem(), random: rand.New(rand.NewPCG(3, 4))}
	f, err := storedOn(errorfs.Wrap(w.disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileSyncData && strings.HasSuffix(op.Path, ".log") {
			w.cut()
		}
		return nil
	}))).open()
	check(t, err)
	f.ends = &lineEnds{out: w}
	for some := range slices.Chunk(sightings, size) {
		var batch []message
		for _, p := range some {
			batch = append(batch, message{data: []byte(linesOf(t, p))})
		}
		check(t, f.process(batch))
	}
	check(t, f.state.Close())
	if len(w.wrecks) < batches*6 {
		t.Fatalf("only %d power cuts", len(w.wrecks))
	}

	input, want := linesOf(t, sightings...), reference(t, sightings)
	for i, left := range w.wrecks {
		before := recordsIn(t, left.output)
		after, _ := mergeLines(t, storedOn(left.disk), input)
		// The second run may begin with repeats, but must leave no hole and end as one run would.
		if repeats := len(before) + len(after) - len(want); repeats < 0 || repeats > size ||
			!slices.Equal(before, want[:len(before)]) || !slices.Equal(after, want[len(want)-len(after):]) {
			t.Errorf("cut %d: %d records before and %d after, of %d", i, len(before), len(after), len(want))
		}
	}
}

// failOutput leaves the records of sightings committed and unsent.
func failOutput(t *testing.T, c Config, sightings ...pages.Page) {
	gone, out := io.Pipe()
	gone.CloseWithError(errors.New("no space left"))
	wantError(t, RunLines(t.Context(), c, strings.NewReader(linesOf(t, sightings...)), out, io.Discard), "write the output: no space left")
}

func TestUnsentRecordsComeOnceWithNoInputAndStartALineOfTheirOwn(t *testing.T) {
	record := pages.Page{URL: "a", SeenAt: 1, FirstSeenAt: 1}
	for held, kept := range map[string]string{"": "", "{}\n": "{}\n", `{"url":"a","pub`: `{"url":"a","pub` + "\n"} {
		c, path := storedOn(vfs.NewMem()), filepath.Join(t.TempDir(), "merged.jsonl")
		failOutput(t, c, record)
		check(t, os.WriteFile(path, []byte(held), 0o600))
		for range 2 {
			out, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
			check(t, err)
			check(t, errors.Join(RunLines(t.Context(), c, bytes.NewReader(nil), out, io.Discard), out.Close()))
		}
		if got, err := os.ReadFile(path); string(got) != kept+linesOf(t, record) {
			t.Errorf("after %q: got %q, %v", held, got, err)
		}
	}
}

var errCrash = errors.New("the power is cut")

// fragile is a state that fails at one step of its second commit, and notes what it had committed.
type fragile struct {
	state
	step      string
	commits   int
	committed []pages.Page
	crash     func()
}

func (s *fragile) reach(step string) error {
	if step != s.step || s.commits < 2 {
		return nil
	}
	s.crash()
	return errCrash
}

func (s *fragile) commit(records []pages.Page) error {
	s.commits++
	if err := s.reach("before the commit"); err != nil {
		return err
	}
	if err := s.state.commit(records); err != nil {
		return err
	}
	s.committed = append(s.committed, records...)
	return s.reach("between the commit and publishing")
}

func (s *fragile) clearOutbox() error {
	if err := s.reach("between publishing and acknowledging"); err != nil {
		return err
	}
	return s.state.clearOutbox()
}

func TestAPowerCutOnJetStreamLosesAndRepeatsNoRecord(t *testing.T) {
	for _, step := range []string{"before the commit", "between the commit and publishing", "between publishing and acknowledging"} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			r, disk, sightings := newRig(t), vfs.NewCrashableMem(), crawl(40, 200)
			var left *vfs.MemFS
			c := storedOn(disk)
			c.ackWait = shortAckWait
			f, err := c.open()
			check(t, err)
			s := &fragile{state: f.state, step: step, crash: func() { left = disk.CrashClone(vfs.CrashCloneCfg{}) }}
			f.state = s
			conn, crashed := r.connect(), make(chan error, 1)
			go func() { crashed <- f.runJetStream(r.ctx, c, conn, subjects) }()
			r.publish(linesOf(t, sightings[0]))
			r.settle()
			r.publish(linesOf(t, sightings[1:]...))
			if err := <-crashed; !errors.Is(err, errCrash) {
				t.Fatal(err)
			}
			conn.Close()
			check(t, s.Close())

			r.start(storedOn(left))
			r.settle()
			got := r.records()
			if len(got) < len(s.committed) || !slices.Equal(got[:len(s.committed)], s.committed) {
				t.Errorf("the %d records published do not begin with the %d committed", len(got), len(s.committed))
			}
			if !maps.Equal(lastOfEach(got), lastOfEach(reference(t, sightings))) {
				t.Error("the last records are not the merge of all sightings")
			}
			wantProgress(t, got)
		})
	}
}

// wantProgress fails unless each record widens the span of its URL's previous one.
func wantProgress(t *testing.T, records []pages.Page) {
	last := map[string]pages.Page{}
	for _, p := range records {
		if old, found := last[p.URL]; found && (p == old || p.SeenAt < old.SeenAt || p.FirstSeenAt > old.FirstSeenAt) {
			t.Errorf("%v came after %v", p, old)
		}
		last[p.URL] = p
	}
}
