package deploytest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/oddspine/oddspine/internal/testenv"
)

const (
	checkout    = "../../.."
	waitTimeout = 3 * time.Minute
	// beNATS makes the test binary a nats-server, with the real one's flags and parser.
	beNATS = "DEPLOYTEST_BE_NATS"
)

// binFolder is made by the first test that needs a program.
var binFolder string

func TestMain(m *testing.M) {
	if os.Getenv(beNATS) != "" {
		if err := natsServer(os.Args[1:]); err != nil {
			server.PrintAndDie(err.Error())
		}
		return
	}
	m.Run()
	_ = os.RemoveAll(binFolder) // The system clears it in the end.
}

var buildPrograms = sync.OnceValue(func() (err error) {
	if binFolder, err = os.MkdirTemp("", "oddspine-deploytest-"); err != nil {
		return err
	}
	_, err = output(exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binFolder, "../../oddspine", "../../linktracker"))
	return err
})

// program returns the path of oddspine or linktracker.
func program(t *testing.T, name string) string {
	t.Helper()
	must(t, buildPrograms())
	// Reading them makes go test run these tests again when the program's flags change.
	sources, _ := filepath.Glob("../../" + name + "/*.go") // The pattern is well formed.
	for _, source := range sources {
		read(t, source)
	}
	return filepath.Join(binFolder, name)
}

func begin(t *testing.T) {
	t.Helper()
	testenv.SkipUnderRace(t)
	t.Parallel()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// command gives a program nothing of the user's environment, which could name a real cluster.
func command(t *testing.T, env []string, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir}, env...)
	return cmd
}

// output returns what a command prints. Its error includes the command's complaints.
func output(cmd *exec.Cmd) (string, error) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%.2000s", cmd, err, &complaints, out)
	}
	return string(out), err
}

// launch runs a command until the test ends, or stop is called. A failed test shows the end of its log.
func launch(t *testing.T, name string, cmd *exec.Cmd) (stop func()) {
	t.Helper()
	log := new(strings.Builder)
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	stop = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // Nothing in it is worth a clean end.
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Logf("%s logged:\n%s", name, log.String()[max(0, log.Len()-3000):])
		}
	})
	return stop
}

func await(t *testing.T, what string, try func() error) {
	t.Helper()
	deadline := time.Now().Add(waitTimeout / 2)
	for pace := time.Tick(200 * time.Millisecond); ; <-pace {
		if err := try(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("waiting for %s: %v", what, err)
		}
	}
}

// breakage is one mistake in a file of the checkout, and a part of the complaint that it must draw.
type breakage struct{ file, old, mistake, complaint string }

// judge has check pass a copy of the deployment files, and refuse one with each breakage.
func judge(t *testing.T, check func(t *testing.T, root string) error, breakages ...breakage) {
	t.Helper()
	must(t, check(t, copyFiles(t)))
	for _, b := range breakages {
		root := copyFiles(t)
		text := read(t, root, b.file)
		if !strings.Contains(text, b.old) {
			t.Fatalf("%s no longer has %q", b.file, b.old)
		}
		write(t, filepath.Join(root, b.file), strings.Replace(text, b.old, b.mistake, 1))
		if err := check(t, root); err == nil || !strings.Contains(err.Error(), b.complaint) {
			t.Errorf("with %q in %s, want a complaint of %q, and got: %v", b.mistake, b.file, b.complaint, err)
		}
	}
}

func copyFiles(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for _, folder := range []string{"deploy", ".github"} {
		must(t, os.CopyFS(filepath.Join(root, folder), os.DirFS(filepath.Join(checkout, folder))))
	}
	return root
}
