package endtoend

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	// With this, go test runs the tests again when the tracker changes.
	_ "github.com/oddspine/oddspine/tracker"
)

const (
	checkout    = "../../.."
	waitTimeout = 90 * time.Second
)

// binFolder is made by the first test that needs the programs.
var binFolder string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(binFolder) // The system clears it in the end.
}

var build = sync.OnceValue(func() (err error) {
	if binFolder, err = os.MkdirTemp("", "linktracker-endtoend-"); err != nil {
		return err
	}
	cmd := exec.Command("go", "build", "-C", checkout, "-buildvcs=false", "-ldflags=-s -w", "-o", binFolder, "./cmd/linktracker", "./cmd/oddspine")
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, said)
	}
	return nil
})

// process is one of the two programs. Its log lasts across restarts.
type process struct {
	t       *testing.T
	program string
	argv    []string
	env     []string
	logPath string
	// metrics is the address of its /metrics.
	metrics string
	running *exec.Cmd
}

func newProcess(t *testing.T, env []string, argv ...string) *process {
	must(t, build())
	p := &process{t: t, program: filepath.Join(binFolder, argv[0]), argv: argv, env: env, logPath: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			log := p.log()
			t.Logf("%s logged:\n%s", argv[:2], log[max(0, len(log)-4000):])
		}
	})
	return p
}

func (p *process) start() *process {
	log, err := os.OpenFile(p.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(p.t, err)
	defer log.Close()
	cmd := exec.CommandContext(p.t.Context(), p.program, p.argv[1:]...)
	// It gets nothing of the user's environment, which could hold a real token.
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{"TZ=UTC"}, p.env...), log, log
	must(p.t, cmd.Start())
	p.running = cmd
	return p
}

// wait returns the exit status.
func (p *process) wait() int {
	cmd := p.running
	p.running = nil
	if err := cmd.Wait(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited && p.t.Context().Err() == nil {
			p.t.Error(err)
		}
	}
	return cmd.ProcessState.ExitCode()
}

func (p *process) kill() {
	if p.running != nil {
		_ = p.running.Process.Kill() // It may have ended by itself.
		p.wait()
	}
}

func (p *process) terminate() int {
	must(p.t, p.running.Process.Signal(syscall.SIGTERM))
	return p.wait()
}

func (p *process) log() string {
	log, _ := os.ReadFile(p.logPath) // There is none before the first start.
	return string(log)
}

func (p *process) scrape() string { return fetch(p.t, "http://"+p.metrics+"/metrics") }

// sum adds up the series whose name and labels start as a pattern says.
func (p *process) sum(pattern string) (total float64) {
	for _, match := range regexp.MustCompile(`(?m)^linktracker_`+pattern+`.* (\S+)$`).FindAllStringSubmatch(p.scrape(), -1) {
		value, err := strconv.ParseFloat(match[1], 64)
		must(p.t, err)
		total += value
	}
	return total
}

func (p *process) awaitCount(pattern string, least float64) {
	p.t.Helper()
	eventually(p.t, fmt.Sprint(pattern, " reaches ", least), func() bool { return p.sum(pattern) >= least })
}

// fetch returns a reply's body, or nothing if there is no server.
func fetch(t *testing.T, url string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	reply, err := (&http.Client{Timeout: waitTimeout}).Do(request)
	if err != nil {
		return ""
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body) // A caller that finds too little asks again.
	return string(body)
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline, pace := time.Now().Add(waitTimeout), time.Tick(25*time.Millisecond); !done(); <-pace {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
