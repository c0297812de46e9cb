//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestStoredDataIsClosedToOtherUsers(t *testing.T) {
	root := t.TempDir()
	makeOpen := func(folders ...string) {
		for _, folder := range folders {
			mustSucceed(t, os.MkdirAll(filepath.Join(root, folder), 0o700))
			mustSucceed(t, os.Chmod(filepath.Join(root, folder), 0o755))
		}
	}
	run := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "oddspine", args...)
		cmd.Dir = root
		cmd.Stdin = strings.NewReader(`{"url":"a","seen_at":1}` + "\n")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
	}
	makeOpen("old", "old/store", "old/nats", "home", "home/notes", "home/store", "empty", "old-pages", "old-pages/pages")
	for _, data := range []string{"new", "old", "home"} {
		p := startProcess(t.Context(), t, "serve", "--data", filepath.Join(root, data), "--feed", "a=native:tcp://127.0.0.1:1")
		mustSucceed(t, p.stop(syscall.SIGTERM))
	}
	run("backup", "backup", "--data", "new")
	run("backup", "empty", "--data", "new")
	run("restore", "backup", "--data", "restored")
	run("pages", "--data", "new-pages")
	run("pages", "--data", "old-pages")

	wantMode := func(want os.FileMode, folders ...string) {
		for _, folder := range folders {
			info, err := os.Stat(filepath.Join(root, folder))
			mustSucceed(t, err)
			if got := info.Mode().Perm(); got != want {
				t.Errorf("%s has mode %o, want %o", folder, got, want)
			}
		}
	}
	wantMode(0o700, "new", "new/store", "new/nats", "old", "old/store", "old/nats", "home/store", "home/nats")
	wantMode(0o700, "backup", "empty", "empty/store", "restored", "new-pages", "old-pages", "old-pages/pages")
	wantMode(0o755, "home", "home/notes")
}
