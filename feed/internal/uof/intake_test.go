package uof

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
)

// slowWriter takes what an intake delivers, and gives receipts only when told to.
type slowWriter struct {
	*testing.T
	intake *intake
	marks  int64
	// got has each message's topic.
	got   []string
	bytes int
}

func newSlowWriter(t *testing.T) *slowWriter {
	w := &slowWriter{T: t}
	w.intake = newIntake(func(p *feed.Payload) error {
		w.bytes += len(p.Data)
		if p.Topic != topicMark {
			w.got = append(w.got, p.Topic)
		}
		if p.Topic != topicMark && !strings.HasSuffix(string(p.Data), p.Topic) {
			t.Errorf("%s has another message's data", p.Topic)
		}
		return nil
	}, &w.marks)
	t.Cleanup(w.intake.close)
	return w
}

const paddingBytes = 20_000

func (w *slowWriter) take(topic, root string, producer, request int) error {
	data := fmt.Sprintf(`<%s product="%d" request_id="%d"/>%s%s`, root, producer, request, strings.Repeat(" ", paddingBytes), topic)
	return w.intake.take(&feed.Payload{Topic: topic, Data: []byte(data)})
}

func (w *slowWriter) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func TestARecoveryWaitsOnDiskAndInOrder(t *testing.T) {
	w := newSlowWriter(t)
	w.intake.expect("3", 7)
	w.intake.expect("4", 8)
	var want []string
	for i := range 200 {
		want = append(want, fmt.Sprint("pre", i))
		w.must(w.take(want[i], "odds_change", 3, 7))
	}
	if w.bytes > windowBytes+markBytes+paddingBytes {
		t.Fatalf("the writer has %d bytes that it has given no receipt for", w.bytes)
	}
	w.must(w.take("pre end", "snapshot_complete", 3, 7))
	w.must(w.take("pre live", "odds_change", 3, 0))
	w.must(w.take("small", "odds_change", 4, 8))
	w.must(w.take("small end", "snapshot_complete", 4, 8))
	w.must(w.take("alive", "alive", 3, 0))
	w.must(w.take("up", "odds_change", 1, 0))
	if last := w.got[len(w.got)-2:]; !slices.Equal(last, []string{"alive", "up"}) {
		t.Fatalf("the last messages are %q", last)
	}
	w.must(w.intake.release(w.marks))
	if !slices.Contains(w.got, "small end") {
		t.Error("a small recovery waits for a large one")
	}
	for range want {
		w.must(w.intake.release(w.marks))
	}
	got := slices.DeleteFunc(w.got, func(topic string) bool { return !strings.HasPrefix(topic, "pre") })
	if want = append(want, "pre live", "pre end"); !slices.Equal(got, want) || w.intake.spooledBytes() != 0 {
		t.Errorf("got %q, and %d bytes are left", got, w.intake.spooledBytes())
	}
}

func TestASpoolThatCannotBeWrittenSaysWhere(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	w := newSlowWriter(t)
	w.intake.expect("3", 7)
	var err error
	for i := 0; i < 100 && err == nil; i++ {
		err = w.take("pre", "odds_change", 3, 7)
	}
	if err == nil || !strings.Contains(err.Error(), os.TempDir()) || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}
