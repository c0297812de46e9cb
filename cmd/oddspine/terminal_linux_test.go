package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/sheet"
)

const (
	controlCharacters = "\x1b\a\x7f\u009b\u202e\u2066"
	hostileName       = "A" + controlCharacters + "Z"
)

// onTerminal returns what a command shows on a pseudo-terminal.
func onTerminal(t *testing.T, args ...string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	mustSucceed(t, err)
	defer screen.Close()
	mustSucceed(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	mustSucceed(t, err)
	window, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	mustSucceed(t, err)
	cmd := exec.CommandContext(t.Context(), "oddspine", args...)
	cmd.Stdout = window
	mustSucceed(t, cmd.Start())
	mustSucceed(t, window.Close())
	shown, _ := io.ReadAll(screen) // It ends with an error once the command has exited.
	mustSucceed(t, cmd.Wait())
	return string(shown)
}

func TestAProvidersTextCannotSteerATerminal(t *testing.T) {
	name, err := json.Marshal(hostileName)
	mustSucceed(t, err)
	recording := filepath.Join(t.TempDir(), "acme.jsonl")
	snapshot := fmt.Appendf(nil, `{"type":"snapshot","seq":1,"markets":[{"id":"m1","name":%s,"selections":[{"id":"h","price":"2"}]}]}`, name)
	mustSucceed(t, os.WriteFile(recording, snapshot, 0o600))
	p := startProcess(t.Context(), t, "serve", "--data", t.TempDir(), "--feed", "acme=native:"+recording)
	for event := range p.subscribe(t.Context(), t, client.Filter{}).Events() {
		if event.Quote != nil {
			break
		}
	}

	for _, args := range [][]string{
		{"normalize", recording},
		{"normalize", "--output", "jsonl", recording},
		{"normalize", "--output", "csv", recording},
		{"watch", "--url", p.URL, "--once", "--json"},
		{"replay", "--ops", p.Ops, "--json"},
		{"replay", "--ops", p.Ops, "--export", "-", "--output", "csv"},
	} {
		if shown := onTerminal(t, args...); strings.ContainsAny(shown, controlCharacters) || !strings.Contains(shown, `\u202e\u2066Z`) {
			t.Errorf("%v shows %q", args, shown)
		}
		piped, err := exec.CommandContext(t.Context(), "oddspine", args...).Output()
		mustSucceed(t, err)
		if slices.Contains(args, "csv") {
			rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(piped), sheet.ByteOrderMark))).ReadAll()
			if err != nil || !slices.Contains(rows[1], hostileName) {
				t.Errorf("%v pipes %q: %v", args, piped, err)
			}
			continue
		}
		var row struct {
			Name       string `json:"name"`
			MarketName string `json:"market_name"`
		}
		mustSucceed(t, json.NewDecoder(strings.NewReader(string(piped))).Decode(&row))
		if strings.ContainsAny(string(piped), controlCharacters) || row.Name+row.MarketName != hostileName {
			t.Errorf("%v pipes %q", args, piped)
		}
	}
}
