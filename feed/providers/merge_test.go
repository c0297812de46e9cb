package providers_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
)

// sinkFunc ignores the start and end of files.
type sinkFunc func(*feed.Payload) error

func (sinkFunc) Up(string)                       {}
func (sinkFunc) Down(_, _ string)                {}
func (f sinkFunc) Deliver(p *feed.Payload) error { return f(p) }

func TestMergeGoesByTimeAndPastDamage(t *testing.T) {
	const originMS = 1_800_000_000_000
	heartbeats := func(times ...int64) (text []byte) {
		for _, ms := range times {
			text = fmt.Appendf(text, `{"type":"heartbeat","seq":0,"time":%d}`+"\n", originMS+ms)
		}
		return text
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(heartbeats(2, 3))
	dir := t.TempDir()
	if err := errors.Join(err, packer.Flush(), // Without Close it has no end.
		os.WriteFile(filepath.Join(dir, "a"), heartbeats(1, 3, 9), 0o600), os.WriteFile(filepath.Join(dir, "b"), packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	var (
		now   int64
		story []string
		feeds []providers.RecordedFeed
		sinks []feed.Sink
	)
	for _, name := range []string{"a", "b"} {
		feeds = append(feeds, providers.RecordedFeed{Name: name, Kind: "native", Path: filepath.Join(dir, name)})
		sinks = append(sinks, sinkFunc(func(p *feed.Payload) error {
			story = append(story, fmt.Sprint(name, now-originMS, map[bool]string{true: "!"}[p.Problem != ""]))
			return nil
		}))
	}
	err = providers.Recording{}.Merge(t.Context(), feeds, sinks, func(timeMS int64) error { now = timeMS; return nil })
	if got := strings.Join(story, " "); got != "a1 b2 a3 b3 b3! a9" || !errors.Is(err, providers.ErrDamaged) {
		t.Errorf("got %q, %v", got, err)
	}
}
