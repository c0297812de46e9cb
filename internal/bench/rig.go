package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// waitTimeout bounds every wait.
const waitTimeout = 10 * time.Minute

const (
	lastRelease     = "e0343b2"
	lastReleaseName = "the last release"
)

// A rig holds what the scenarios share, and ends whatever they start.
type rig struct {
	sizes
	ctx context.Context
	// binary is the one measured. release is the last release's, or empty until it is needed.
	binary, release string
	python, dir     string
	progress        io.Writer
	report          report
	cleanups        []func()
}

func (r *rig) play(s scenario, rounds int) error {
	for round := 1; round <= rounds; round++ {
		fmt.Fprintf(r.progress, "%s: round %d of %d\n", s.name, round, rounds)
		err := cmp.Or(r.ctx.Err(), s.round(r))
		r.clear()
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func build(ctx context.Context, source, binary string) error {
	if said, err := exec.CommandContext(ctx, "go", "build", "-C", source, "-o", binary, "./cmd/oddspine").CombinedOutput(); err != nil {
		return fmt.Errorf("building oddspine: %w\n%s", err, said)
	}
	return nil
}

// buildRelease takes the last release's source from git, unless there is a binary already.
func (r *rig) buildRelease() error {
	if r.release != "" {
		return nil
	}
	source := filepath.Join(r.dir, "release")
	for _, args := range [][]string{{"clone", "--quiet", "--shared", "--no-checkout", checkout, source}, {"-C", source, "checkout", "--quiet", lastRelease}} {
		if said, err := exec.CommandContext(r.ctx, "git", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("checking out the last release: %w\n%s", err, said)
		}
	}
	r.release = filepath.Join(source, "oddspine")
	return build(r.ctx, source, r.release)
}

// besideRelease does some work with this checkout's binary, and then with the last release's.
func besideRelease[T any](r *rig, work func(name string) (T, error)) (ours, theirs T, err error) {
	if err := r.buildRelease(); err != nil {
		return ours, theirs, err
	}
	ours, err = work(oddspine)
	r.clear()
	if err != nil {
		return ours, theirs, err
	}
	own := r.binary
	r.binary = r.release
	theirs, err = work(lastReleaseName)
	r.binary = own
	r.clear()
	if err != nil {
		err = fmt.Errorf("%s: %w", lastReleaseName, err)
	}
	return ours, theirs, err
}

func (r *rig) onClear(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

// clear ends every process and connection, so that the next measurement has the machine to itself.
func (r *rig) clear() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	r.cleanups = nil
}

// until polls for something to be done.
func (r *rig) until(what string, every time.Duration, done func() (bool, error)) error {
	for deadline := time.Now().Add(waitTimeout); time.Now().Before(deadline); time.Sleep(every) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := r.ctx.Err(); err != nil {
			return err
		}
	}
	return fmt.Errorf("waited %s for %s", waitTimeout, what)
}

func (r *rig) listen() (*net.TCPListener, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err == nil {
		r.onClear(func() { listener.Close() })
	}
	return listener, err
}
