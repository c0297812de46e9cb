package browsertest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	// With this, go test runs the tests again when the service or its pages change.
	_ "github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/internal/testenv"
)

// binFolder is made by the first test that needs the program.
var binFolder string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(binFolder) // The system clears it in the end.
}

var buildProgram = sync.OnceValues(func() (path string, err error) {
	if binFolder, err = os.MkdirTemp("", "oddspine-browsertest-"); err != nil {
		return "", err
	}
	path = filepath.Join(binFolder, "oddspine")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "../../oddspine").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// program is the real binary. It keeps its ports and its store through a restart.
type program struct {
	t        testing.TB
	args     []string
	url, ops string
	process  *os.Process
	// kill sends SIGKILL, and waits for the end.
	kill func()
}

// startProgram runs `oddspine serve` or `oddspine demo`, and returns once it serves.
func startProgram(t testing.TB, args ...string) *program {
	t.Helper()
	testenv.SkipUnderRace(t)
	listen, ops := "127.0.0.1:"+testenv.Port(t), "127.0.0.1:"+testenv.Port(t)
	p := &program{t: t, url: "http://" + listen, ops: "http://" + ops}
	p.args = append(p.args, args...)
	p.args = append(p.args, "--listen", listen, "--ops-listen", ops, "--data", t.TempDir(), "--log-format", "json")
	p.start()
	return p
}

func (p *program) command(args ...string) *exec.Cmd {
	p.t.Helper()
	path, err := buildProgram()
	must(p.t, err)
	cmd := exec.Command(path, args...)
	// A program that is killed cannot clear up after itself.
	cmd.Env = append(os.Environ(), "TMPDIR="+p.t.TempDir())
	return cmd
}

func (p *program) start() {
	p.t.Helper()
	cmd := p.command(p.args...)
	stderr, err := cmd.StderrPipe()
	must(p.t, err)
	must(p.t, cmd.Start())
	serving, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		announce := sync.OnceFunc(func() { close(serving) })
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			fmt.Fprintln(p.t.Output(), lines.Text())
			var line struct{ Ops string }
			if json.Unmarshal(lines.Bytes(), &line) == nil && line.Ops != "" {
				announce()
			}
		}
		_ = cmd.Wait() // It ends by being killed.
	}()
	p.process = cmd.Process
	p.kill = func() { _ = cmd.Process.Kill(); <-ended } // It may have ended already.
	p.t.Cleanup(p.kill)
	select {
	case <-serving:
	case <-ended:
		p.t.Fatal("the program ended before it served")
	}
}

// operate runs one of the operators' commands, such as hold, or a check against the program.
func (p *program) operate(args ...string) {
	p.t.Helper()
	port := []string{"--ops", p.ops}
	if args[0] == "check" {
		port = []string{"--url", p.url}
	}
	if out, err := p.command(append(args, port...)...).CombinedOutput(); err != nil {
		p.t.Fatalf("oddspine %v: %v\n%s", args, err, out)
	}
}

// serveFeed runs a simulated provider until the test ends, and returns the value for --feed.
func serveFeed(t testing.TB, name string, provider *simfeed.Server) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- provider.Serve(ctx, listener) }()
	t.Cleanup(func() { cancel(); must(t, <-done) })
	return name + "=native:tcp://" + listener.Addr().String()
}
