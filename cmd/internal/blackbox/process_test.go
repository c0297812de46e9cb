//go:build linux

package blackbox

import (
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

var showLogs = flag.Bool("logs", false, "prints the end of what each process wrote, even if the test passes")

// keptLogBytes is how much of the end of a process's output is kept, at least.
const keptLogBytes = 16 << 10

// output is the end of what a process has written, in all its runs.
type output struct {
	mu   sync.Mutex
	text []byte
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.text = append(o.text, p...); len(o.text) > 2*keptLogBytes {
		o.text = o.text[len(o.text)-keptLogBytes:]
	}
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text)
}

// process is a program that can be started again with the same arguments. Its methods are for the
// test's goroutine.
type process struct {
	site *site
	name string
	argv []string
	env  []string
	log  output

	cmd   *exec.Cmd
	ended chan struct{}
	// mayEnd is set unless its end would be a failure.
	mayEnd bool
}

func (s *site) newProcess(name, path string, args ...string) *process {
	p := &process{site: s, name: name, argv: append([]string{path}, args...), mayEnd: true}
	s.processes = append(s.processes, p)
	s.t.Cleanup(func() {
		if p.cmd != nil {
			p.kill()
		}
		if s.t.Failed() || *showLogs {
			fmt.Fprintf(s.t.Output(), "--- %s\n%s", p.name, &p.log)
		}
	})
	return p
}

func (p *process) start() {
	cmd, ended := exec.Command(p.argv[0], p.argv[1:]...), make(chan struct{})
	cmd.Stdout, cmd.Stderr, cmd.Env = &p.log, &p.log, append(cmd.Environ(), p.env...)
	// It dies with the test, even one that is killed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(p.site.t, cmd.Start())
	p.cmd, p.ended, p.mayEnd = cmd, ended, false
	go func() { defer close(ended); _ = cmd.Wait() }() // ProcessState has the outcome.
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// kill is kill -9. It returns a moment from which the process has done nothing.
func (p *process) kill() (at time.Time) {
	p.mayEnd = true
	_ = p.cmd.Process.Kill() // It may have ended already.
	at = time.Now()
	<-p.ended
	return at
}

// pause returns once every thread has stopped.
func (p *process) pause() (at time.Time) {
	must(p.site.t, p.cmd.Process.Signal(syscall.SIGSTOP))
	for {
		if _, err := syscall.Wait4(p.cmd.Process.Pid, nil, syscall.WUNTRACED, nil); err != syscall.EINTR {
			must(p.site.t, err)
			return time.Now()
		}
	}
}

func (p *process) resume() { must(p.site.t, p.cmd.Process.Signal(syscall.SIGCONT)) }

func (p *process) terminate() {
	p.site.t.Helper()
	must(p.site.t, p.cmd.Process.Signal(syscall.SIGTERM))
	p.awaitExit(0)
}

// awaitExit fails the test unless the process ends with that status, having said all of the texts.
func (p *process) awaitExit(status int, texts ...string) {
	p.site.t.Helper()
	p.mayEnd = true
	p.site.await(p.name+" to end", p.hasEnded)
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.site.t.Fatalf("%s ended with status %d, want %d", p.name, got, status)
	}
	for _, text := range texts {
		if !p.said(text) {
			p.site.t.Fatalf("%s did not say %q", p.name, text)
		}
	}
}

func (p *process) said(text string) bool { return strings.Contains(p.log.String(), text) }

// command starts one of the operators' commands.
func (s *site) command(args ...string) *process {
	p := s.newProcess("oddspine "+args[0], program(s.t, "oddspine"), args...)
	p.start()
	p.mayEnd = true
	return p
}

// insist repeats a command that may run out of time on a busy machine, until it ends as wanted.
func (s *site) insist(args []string, status int, texts ...string) {
	s.t.Helper()
	s.try(fmt.Sprintf("%q to end with status %d and say %q", args, status, texts), func() error {
		p := s.command(args...)
		s.await(p.name+" to end", p.hasEnded)
		if p.cmd.ProcessState.ExitCode() != status || slices.ContainsFunc(texts, func(text string) bool { return !p.said(text) }) {
			return fmt.Errorf("%v: %s", p.cmd.ProcessState, &p.log)
		}
		return nil
	})
}
