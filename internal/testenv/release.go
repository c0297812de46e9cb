package testenv

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// lastRelease is the commit from which users upgrade.
const lastRelease = "e0343b2d84ce043b6dd7d999c04cdfc95474672f"

// ReleaseSource returns a folder with the source of the last release, taken from git. Without git
// or that commit it does as Program does. The folder is in the user's cache, because Go's build
// cache helps only if the path stays the same.
func ReleaseSource(t testing.TB) string {
	t.Helper()
	git := Program(t, "git")
	source, err := exec.CommandContext(t.Context(), git, "-C", checkout(t), "archive", "--format=zip", "-0", lastRelease).Output()
	if err != nil {
		unavailable(t, "fetch commit "+lastRelease+" of the last release (git fetch --unshallow)")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.TempDir()
	}
	folder := filepath.Join(cache, "oddspine-"+lastRelease)
	if err := unzipOnce(source, folder); err != nil {
		t.Fatal(err)
	}
	return folder
}

// unzipOnce is safe beside another test process that does the same.
func unzipOnce(zipped []byte, folder string) error {
	if exists(folder, "go.mod") {
		return nil
	}
	files, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return err
	}
	draft := fmt.Sprint(folder, ".", os.Getpid())
	defer func() { _ = os.RemoveAll(draft) }() // It is left only if another process was first.
	if err := os.CopyFS(draft, files); err != nil {
		return err
	}
	if err := os.Rename(draft, folder); !exists(folder, "go.mod") {
		return err
	}
	return nil
}

// Build compiles a main package, named as from a folder, and returns the program's path.
func Build(t testing.TB, folder, pkg string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, pkg)
	build.Dir = folder
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build %s in %s: %v\n%s", pkg, folder, err, out)
	}
	return program
}
