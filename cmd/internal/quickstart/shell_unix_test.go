//go:build unix

package quickstart

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/oddspine/oddspine/internal/testenv"
)

// withOwnPorts stands in for the command. It gives each subcommand the test's addresses in place of the usual ones.
const withOwnPorts = `#!/bin/sh
case " $* " in
" demo "* | " serve "*) set -- "$@" --listen 127.0.0.1:7410 --ops-listen 127.0.0.1:7411 ;;
" watch "* | " check "* | " results "*) set -- "$@" --url http://127.0.0.1:7410 ;;
" simulate "* | " normalize "* | " probe "* | " validate "* | " version "* | *" --data "*) ;;
*) set -- "$@" --ops http://127.0.0.1:7411 ;;
esac
exec "$ODDSPINE_TEST_PROGRAM" "$@"
`

// shell is one reader's terminal: a bash in an empty folder.
type shell struct {
	t            *testing.T
	dir, scratch string
	input        io.Writer
	statuses     *bufio.Scanner
	// ours and usual translate between the manual's ports and the test's.
	ours, usual *strings.Replacer
}

func newShell(t *testing.T, program string, env ...string) *shell {
	s := &shell{t: t, dir: t.TempDir(), scratch: t.TempDir()}
	var there, back []string
	for _, usual := range []string{"7410", "7411", "9000"} {
		own := testenv.Port(t)
		there = append(there, "127.0.0.1:"+usual, "127.0.0.1:"+own)
		back = append(back, "127.0.0.1:"+own, "127.0.0.1:"+usual)
	}
	s.ours, s.usual = strings.NewReplacer(there...), strings.NewReplacer(back...)
	write(t, s.scratch, "oddspine", s.ours.Replace(withOwnPorts))
	must(t, os.Chmod(filepath.Join(s.scratch, "oddspine"), 0o700)) //nolint:gosec // It is a program.

	bash := exec.CommandContext(bounded(t), testenv.Program(t, "bash"))
	bash.Dir = s.dir
	bash.Env = append(bash.Environ(), "ODDSPINE_TEST_PROGRAM="+program, "PATH="+s.scratch+":"+os.Getenv("PATH"))
	bash.Env = append(bash.Env, env...)
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	bash.Cancel = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) }
	var err error
	s.input, err = bash.StdinPipe()
	must(t, err)
	statuses, err := bash.StdoutPipe()
	must(t, err)
	s.statuses = bufio.NewScanner(statuses)
	must(t, bash.Start())
	t.Cleanup(func() { _ = bash.Wait() }) // The end of the test's context has killed it, and its jobs.
	return s
}

// run returns a command's exit status.
func (s *shell) run(command string) int {
	s.t.Helper()
	_, err := fmt.Fprintf(s.input, "{ %s\n} >%q 2>&1 </dev/null; echo $?\n", s.ours.Replace(command), filepath.Join(s.scratch, "printed"))
	must(s.t, err)
	if !s.statuses.Scan() {
		s.t.Fatalf("%s never ended. It printed:\n%s", command, s.printed())
	}
	status, err := strconv.Atoi(s.statuses.Text())
	must(s.t, err)
	return status
}

// printed returns what the last command has printed so far.
func (s *shell) printed() string { return s.usual.Replace(read(s.t, s.scratch, "printed")) }
