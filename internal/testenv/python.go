package testenv

import (
	"os/exec"
	"strings"
	"testing"
)

// Python returns the path of a Python that can import some modules. The test runs again when
// something in the Python client's folders changes.
func Python(t testing.TB, modules ...string) (python, root string) {
	t.Helper()
	python = Program(t, "python3")
	probe := "import sys, " + strings.Join(modules, ", ") + "; sys.exit(sys.version_info < (3, 11))"
	if exec.CommandContext(t.Context(), python, "-c", probe).Run() != nil {
		unavailable(t, "install .ci/python-packages with the pip of Python 3.11 or later")
	}
	root = checkout(t)
	dependOn(t, root, "distribution/python/src", "distribution/python/tests", "distribution/client/testdata")
	return python, root
}
