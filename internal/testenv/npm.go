package testenv

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// Workspace returns the root of the checkout, once it has seen that Node and the packages
// of the npm workspace are installed. If not, it does as Program does. It reads the given
// folders of the checkout, so that go test runs the test again when they change.
func Workspace(t testing.TB, folders ...string) string {
	t.Helper()
	Program(t, "node")
	Program(t, "npm")
	root := checkout(t)
	if !exists(root, "node_modules/typescript") {
		unavailable(t, "run 'npm ci' in "+root)
	}
	dependOn(t, root, folders...)
	return root
}

// dependOn makes go test run a test again when a file in some folders changes.
func dependOn(t testing.TB, root string, folders ...string) {
	t.Helper()
	for _, folder := range folders {
		err := filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				_, err = os.Stat(path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// checkout returns the root of the checkout.
func checkout(t testing.TB) string {
	t.Helper()
	root, err := os.Getwd()
	for ; err == nil && !exists(root, "go.mod"); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			t.Fatal("the test does not run in a checkout")
		}
	}
	return root
}

func exists(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

// SkipUnderRace skips a test that the race detector would mostly slow down or distort, such as one
// whose work is in other programs.
func SkipUnderRace(t testing.TB) {
	t.Helper()
	if UnderRace() {
		t.Skip("this runs only without the race detector")
	}
}

// UnderRace reports whether the test was built with the race detector.
func UnderRace() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
