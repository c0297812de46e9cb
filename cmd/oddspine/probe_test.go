package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/standin/oddsapi"
)

// flawedProvider has a clock that is an hour ahead, sends a field of its own, and skips a number.
func flawedProvider(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	mustSucceed(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		ahead := time.Now().Add(time.Hour).UnixMilli()
		fmt.Fprintf(conn, `{"type":"snapshot","seq":1,"trader":"jo","markets":[{"id":"m","selections":[{"id":"h","price":"2"}]}]}
{"type":"delta","seq":2,"time":%d,"markets":[{"id":"m","selections":[{"id":"h","price":"3"}]}]}
{"type":"heartbeat","seq":4}
{"type":"snapshot","seq":4,"markets":[{"id":"m","selections":[{"id":"h","price":"4"}]},{"id":"bad","status":"opne"}]}
`, ahead)
		<-t.Context().Done()
	}()
	return "tcp://" + listener.Addr().String()
}

func wantMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q is not in:\n%s", pattern, text)
		}
	}
}

func TestAnInterruptedProbeReportsAndSaves(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	scratch := t.TempDir()
	saved := filepath.Join(t.TempDir(), "saved.jsonl")
	cmd := exec.CommandContext(ctx, "oddspine", "probe", "--feed", "desk=native:"+flawedProvider(t), "--for", "1h", "--save", saved)
	cmd.Env = append(cmd.Environ(), "TMPDIR="+scratch)
	var report strings.Builder
	cmd.Stdout = &report
	stderr, err := cmd.StderrPipe()
	mustSucceed(t, err)
	mustSucceed(t, cmd.Start())
	awaited := 2
	for log := bufio.NewScanner(stderr); log.Scan(); {
		if !regexp.MustCompile(`first market has opened|"invalid: `).MatchString(log.Text()) {
			continue
		}
		awaited--
		if awaited == 0 {
			mustSucceed(t, cmd.Process.Signal(os.Interrupt))
		}
	}
	mustSucceed(t, cmd.Wait())
	wantMatches(t, report.String(), `log-in +ok`, `sequence +warning +A gap in the sequence, 1 time: seq 4 came after 2\n +To do: `,
		`sequence +warning +An invalid value.*"bad"`, `clock +warning +.*ahead of ours.*\n +To do: .*clock_offset: (59m|1h)`,
		`left out +warning +unknown_field, 1 time: "trader"`, `Feed desk: 1 market opened in .* to look at`)
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	quotes, err := exec.CommandContext(ctx, "oddspine", "normalize", "--market", "m", saved).Output()
	mustSucceed(t, err)
	wantMatches(t, string(quotes), `^.*"open".*\["2",null\].*\n.*"open".*\["3",null\].*\n.*"gap".*\n.*"open".*\["4",null\].*\n$`)
}

func TestAProbeWithAWrongKeyExits1(t *testing.T) {
	t.Parallel()
	provider := oddsapi.Start()
	defer provider.Close()
	const key = "a-key-that-nobody-issued"
	file := filepath.Join(t.TempDir(), "oddspine.yaml")
	mustSucceed(t, os.WriteFile(file, fmt.Appendf(nil, `feeds:
  - {name: other, kind: native, target: missing.jsonl}
  - {name: books, kind: oddsapi, target: %q, api_key: %s, sports: [baseball_mlb], monthly_credits: 100000}
`, provider.URL, key), 0o600))
	cmd := exec.CommandContext(t.Context(), "oddspine", "probe", "--config", file, "--feed", "books")
	output, _ := cmd.CombinedOutput()
	wantMatches(t, string(output), `log-in +failed +The feed stopped: .*check api_key`, `Feed books does not work yet`)
	if status := cmd.ProcessState.ExitCode(); status != 1 || strings.Contains(string(output), key) {
		t.Errorf("status %d, after:\n%s", status, output)
	}
}
