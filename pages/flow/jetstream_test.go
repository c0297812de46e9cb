package flow

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/pages"
)

func TestBadMessagesBecomeDeadLetters(t *testing.T) {
	r := newRig(t)
	r.configure(jetstream.StreamConfig{Name: subjects.To, MaxMsgSize: 2000})
	r.configure(jetstream.StreamConfig{Name: subjects.Dead, MaxMsgSize: 1000})
	long, good := linesOf(t, pages.Page{URL: "a", Body: strings.Repeat("x", 3000)}), pages.Page{URL: "b"}
	r.publish("nonsense\nnonsense\n" + long + linesOf(t, good))
	r.start(inMemory())
	r.settle()
	if got := r.records(); !slices.Equal(got, []pages.Page{good}) {
		t.Errorf("records: %v", got)
	}
	var got []string
	for _, m := range r.messages(subjects.Dead) {
		got = append(got, strings.Join([]string{m.Header.Get(sequenceHeader), m.Header.Get(errorHeader), m.Header.Get(cutHeader), string(m.Data)}, "|"))
	}
	want := []string{
		"1|not valid JSON||nonsense\n", "2|not valid JSON||nonsense\n",
		"3|its record could be longer than the 1488 bytes that the output takes|3069|" + long[:488],
	}
	if !slices.Equal(got, want) {
		t.Errorf("dead letters: %q", got)
	}
}

// logWatch signals when a line of a log holds its text.
type logWatch struct {
	text string
	seen chan struct{}
}

func (w logWatch) Write(line []byte) (int, error) {
	if strings.Contains(string(line), w.text) {
		select {
		case w.seen <- struct{}{}:
		default:
		}
	}
	return len(line), nil
}

func TestAFullOutputStreamHoldsTheInputUntilThereIsRoom(t *testing.T) {
	r, sightings := newRig(t), crawl(10, 60)
	r.configure(jetstream.StreamConfig{Name: subjects.To, MaxMsgs: 3, Discard: jetstream.DiscardNew})
	r.publish(linesOf(t, sightings...))
	c, log := storedOn(vfs.NewMem()), logWatch{"cannot publish", make(chan struct{}, 1)}
	c.Logger = slog.New(slog.NewTextHandler(log, nil))
	r.start(c)
	r.await("a warning", func() bool { return len(log.seen) > 0 })
	r.configure(jetstream.StreamConfig{Name: subjects.To})
	r.settle()
	got := r.records()
	if wantProgress(t, got); len(got) != len(reference(t, sightings)) {
		t.Errorf("%d records, want %d", len(got), len(reference(t, sightings)))
	}
}

func TestAnEmptyStateReadsTheStreamFromItsStart(t *testing.T) {
	r, sightings := newRig(t), crawl(5, 20)
	r.publish(linesOf(t, sightings...))
	stop := r.start(inMemory())
	r.settle()
	stop()
	r.start(inMemory())
	r.await("a second consumer", func() bool { return r.stream(subjects.From).CachedInfo().State.Consumers == 2 })
	r.settle()
	if got, once := r.records(), reference(t, sightings); !slices.Equal(got, slices.Concat(once, once)) {
		t.Errorf("%d records, want %d twice", len(got), len(once))
	}
}

func TestARecordStoredAgainIsFollowedByItsSuccessorAgain(t *testing.T) {
	r := newRig(t)
	older, newer := pages.Page{URL: "a", SeenAt: 1}, pages.Page{URL: "a", SeenAt: 2}
	p := &publisher{stop: r.ctx, js: r.js, subjects: subjects, logger: inMemory().Logger}
	// JetStream knows the newer record as a repeat but not the older, as at the edge of its window.
	check(t, p.send([]pages.Page{newer}))
	for range 2 {
		check(t, p.send([]pages.Page{older, newer}))
	}
	if got := r.records(); !slices.Equal(got, []pages.Page{newer, older, newer}) {
		t.Errorf("got %v", got)
	}
}

func TestItGoesOnAfterNATSRestarts(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	place, sightings := broker.Config{Dir: t.TempDir(), Listen: "127.0.0.1:" + testenv.Port(t)}, crawl(5, 30)
	r, c := &rig{t: t, ctx: ctx}, storedOn(vfs.NewMem())
	r.boot(place)
	conn, err := (&broker.Remote{URL: "nats://" + place.Listen}).Connect(ctx, "pages", c.Logger)
	check(t, err)
	defer conn.Close()
	for _, subject := range []string{subjects.From, subjects.To, subjects.Dead} {
		_, err := r.js.CreateStream(ctx, jetstream.StreamConfig{Name: subject})
		check(t, err)
	}
	defer r.startOn(conn, c)()
	r.publish(linesOf(t, sightings[:10]...))
	r.settle()

	r.broker.Close()
	r.boot(place)
	r.publish(linesOf(t, sightings[10:]...))
	r.settle()
	if got, want := lastOfEach(r.records()), lastOfEach(reference(t, sightings)); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
