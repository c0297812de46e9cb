// Package testdb gives tests a real PostgreSQL database or Redis server on loopback.
// Where the program is not installed, it does as testenv.Program does.
package testdb

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
)

const startTimeout = time.Minute

// supervisorScript runs a server until its own input closes, and then removes the server's folder.
// The input closes however the test binary ends, so nothing is left behind.
const supervisorScript = `dir=$1; shift
"$@" </dev/null >"$dir/log" 2>&1 &
read -r _
kill -INT $!; wait; rm -rf "$dir"`

type server struct {
	dir   string
	cmd   *exec.Cmd
	input io.Closer
}

func supervised(dir string, command ...string) *server {
	return &server{dir: dir, cmd: exec.Command("sh", append([]string{"-c", supervisorScript, "sh", dir}, command...)...)}
}

// start returns once ready succeeds.
func (s *server) start(ready func(context.Context) error) (err error) {
	detach(s.cmd)
	if s.input, err = s.cmd.StdinPipe(); err != nil {
		return err
	}
	if err := s.cmd.Start(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	for ready(ctx) != nil {
		if !backoff.Sleep(ctx, 10*time.Millisecond) {
			log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // There may be none.
			s.stop()
			return fmt.Errorf("no answer within %s:\n%s", startTimeout, log)
		}
	}
	return nil
}

func (s *server) stop() {
	s.input.Close()
	_ = s.cmd.Wait() // The test has had what it needed.
}
