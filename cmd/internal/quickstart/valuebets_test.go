package quickstart

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/internal/testenv"
)

const comparisonPage = "docs/comparison.md"

// The reference, harbour, has no value against itself.
var valueLine = regexp.MustCompile(`^(c:\S+#value:\S+) (?:northline|redwood|summit) [\d.]+ edge ([\d.]+)$`)

func newBookmakers(t *testing.T) *service {
	return newServiceOf(t, "books", simfeed.Config{Seed: 1, Sportsbooks: true})
}

// showsValueBets wants one to come and go, and the rest to go when the service stops.
func showsValueBets(p *program, s *service) {
	p.t.Helper()
	shown := map[string]bool{}
	note := func(line string) (gone bool) {
		id, gone := strings.CutSuffix(line, " gone")
		if gone && shown[id] {
			delete(shown, id)
			return true
		}
		m := valueLine.FindStringSubmatch(line)
		if m == nil {
			p.t.Fatalf("it printed %q", line)
		}
		if edge, _ := strconv.ParseFloat(m[2], 64); edge < 0.02 {
			p.t.Errorf("the edge is too small in %q", line)
		}
		shown[m[1]] = true
		return false
	}
	p.until("a value bet go while another stays", func(line string) bool { return note(line) && len(shown) > 0 })
	s.stop()
	p.until("every value bet gone", func(line string) bool { return note(line) && len(shown) == 0 })
}

func TestValueBetsInGo(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderRace(t)
	s := newBookmakers(t)
	code := example(t, comparisonPage, "## Value bets in Go", s)
	_, afterImports, _ := strings.Cut(code, ")\n\n")
	if lines := strings.Count(afterImports, "\n"); lines == 0 || lines > 20 {
		t.Errorf("the program has %d lines after its imports", lines)
	}
	dir := buildGo(t, code)
	s.start()
	showsValueBets(launch(t, command(t, dir, filepath.Join(dir, "odds"))), s)
}

func TestValueBetsInNode(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderRace(t)
	dir, _ := nodeProject(t)
	// Node 20 has a WebSocket only behind a flag.
	for transport, flag := range map[string]string{"WebSocket": "--experimental-websocket", "server-sent events": "--no-experimental-websocket"} {
		t.Run(transport, func(t *testing.T) {
			s := newBookmakers(t)
			write(t, dir, "value.mjs", example(t, comparisonPage, "## Value bets in Node", s))
			s.start()
			showsValueBets(launch(t, command(t, dir, "node", flag, "value.mjs")), s)
		})
	}
}
