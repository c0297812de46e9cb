package quickstart

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/testenv"
)

func TestPython(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderRace(t)
	python, root := testenv.Python(t, "hatchling", "httpx", "msgspec", "pandas", "pip", "pytest", "websockets")
	program := testenv.Build(t, root, "./cmd/oddspine")
	t.Run("its own tests", func(t *testing.T) {
		cmd := command(t, filepath.Join(root, "distribution/python"), python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider")
		cmd.Env = append(cmd.Env, "ODDSPINE_TEST_PROGRAM="+program, "ODDSPINE_TEST_PORT="+testenv.Port(t))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	})
	t.Run("installed", func(t *testing.T) {
		listen := "127.0.0.1:" + testenv.Port(t)
		demo := launch(t, command(t, t.TempDir(), program, "demo", "--data", t.TempDir(), "--listen", listen, "--ops-listen", "127.0.0.1:0"))
		demo.until("the demo's address", func(line string) bool { return strings.Contains(line, listen) })
		example := strings.Replace(firstBlock(t, read(t, root, "docs/python.md"), "## Quick start"), "127.0.0.1:7410", listen, 1)
		for _, source := range pythonSources(t, python, root) {
			dir := t.TempDir()
			run(t, dir, python, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target", ".", source)
			read(t, dir, "oddspine", "py.typed")
			write(t, dir, "odds.py", example)
			if out := run(t, dir, python, "odds.py"); !regexp.MustCompile(`^c:\S+ \S.* \d+(\.\d+)? ok\n$`).MatchString(out[strings.LastIndex(out, "c:"):]) {
				t.Errorf("installed from %s, the example printed:\n%s", source, out)
			}
		}
	})
}

// pythonSources returns a wheel, and the URL of a repository that has the client where this one does.
func pythonSources(t *testing.T, python, root string) []string {
	git, repository, wheels := testenv.Program(t, "git"), t.TempDir(), t.TempDir()
	must(t, os.CopyFS(filepath.Join(repository, "distribution/python"), os.DirFS(filepath.Join(root, "distribution/python"))))
	run(t, repository, git, "init")
	run(t, repository, git, "add", ".")
	run(t, repository, git, "-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false", "commit", "-m", "Add the client")
	run(t, repository, python, "-m", "pip", "wheel", "--no-index", "--no-deps", "--no-build-isolation", "--wheel-dir", wheels, "./distribution/python")
	built, err := filepath.Glob(filepath.Join(wheels, "*.whl"))
	must(t, err)
	return []string{built[0], "git+file://" + filepath.ToSlash(repository) + "#subdirectory=distribution/python"}
}
