// Package testenv finds what tests need from outside the checkout.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Recordings returns the folder of a provider's real recordings, and skips the
// test unless ODDSPINE_RECORDINGS says where they are.
func Recordings(t testing.TB, provider string) string {
	t.Helper()
	root := os.Getenv("ODDSPINE_RECORDINGS")
	if root == "" {
		t.Skip("set ODDSPINE_RECORDINGS to a folder of real recordings to run this")
	}
	dir := filepath.Join(root, provider)
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("ODDSPINE_RECORDINGS: %v", err)
	}
	return dir
}

// BetfairFiles returns the paths of the real Betfair recordings.
func BetfairFiles(t testing.TB) (paths []string) {
	t.Helper()
	dir := Recordings(t, "betfair")
	for _, pattern := range []string{"*.bz2", "*.jsonl"} {
		found, _ := filepath.Glob(filepath.Join(dir, pattern)) // The patterns are well formed.
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		t.Fatalf("%s holds no recording", dir)
	}
	return paths
}

// Program returns the path of the first of some programs that is installed. If none
// is, it skips the test, or fails it when ODDSPINE_TEST_ALL is 1.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	unavailable(t, "install "+filepath.Base(names[0]))
	return ""
}

// unavailable skips the test, or fails it when ODDSPINE_TEST_ALL is 1.
func unavailable(t testing.TB, remedy string) {
	t.Helper()
	if os.Getenv("ODDSPINE_TEST_ALL") == "1" {
		t.Fatalf("ODDSPINE_TEST_ALL is set, so this must run: %s", remedy)
	}
	t.Skipf("%s to run this", remedy)
}
