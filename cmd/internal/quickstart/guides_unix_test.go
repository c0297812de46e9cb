//go:build unix

package quickstart

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/testenv"
)

// A guide's steps are its blocks of two kinds: a file that the sentence before it names, and a console.
// In a console, "$ " starts a command, and the other lines are what it prints. There, "…" stands for any
// text, and a last line of ^C ends a command that would run for ever.
var guideBlock = regexp.MustCompile("(?s)(?:as `([\\w.]+)`:\n\n```[a-z]+|```console)\n(.*?)```")

func TestGuides(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderRace(t)
	guides, err := filepath.Glob(filepath.Join(checkout, "docs/guides/*.md"))
	if err != nil || len(guides) == 0 {
		t.Fatalf("found no guide: %v", err)
	}
	program := testenv.Build(t, checkout, "./cmd/oddspine")
	for _, path := range guides {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			follow(t, program, read(t, path))
		})
	}
}

func follow(t *testing.T, program, guide string) {
	var env []string
	if strings.Contains(guide, "$ python") {
		_, root := testenv.Python(t, "duckdb", "httpx", "msgspec", "websockets")
		env = []string{"PYTHONPATH=" + filepath.Join(root, "distribution/python/src"), "PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1"}
	}
	for _, tool := range []string{"curl", "jq", "openssl"} {
		if strings.Contains(guide, tool+" ") {
			testenv.Program(t, tool)
		}
	}
	s := newShell(t, program, env...)
	commands := 0
	for _, block := range guideBlock.FindAllStringSubmatch(guide, -1) {
		if name := block[1]; name != "" {
			write(t, s.dir, name, s.ours.Replace(block[2]))
			continue
		}
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			command, output, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
			s.expect(command, strings.TrimSpace(output))
			commands++
		}
	}
	if commands == 0 {
		t.Error("it has no command")
	}
}

// expect repeats a command until it prints what the guide shows, because a reader is slower than a test.
// A command that shows nothing must succeed.
func (s *shell) expect(command, output string) {
	s.t.Helper()
	output, endless := strings.CutSuffix(output, "^C")
	if endless {
		s.run(command + " & endless=$!")
		defer s.run("kill $endless; wait $endless")
		output += "…"
	}
	shown := outputPattern(output)
	for deadline := time.Now().Add(waitTimeout / 3); ; time.Sleep(200 * time.Millisecond) {
		status := 0
		if !endless {
			status = s.run(command)
		}
		printed := s.printed()
		if shown.MatchString(strings.Join(strings.Fields(printed), " ")) && (output != "" || status == 0) {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("$ %s\n%s\nIts exit status was %d. The guide shows:\n%s", command, printed, status, output)
		}
	}
}

// varying matches the numbers that differ from run to run: times, revisions, prices and counts.
var varying = regexp.MustCompile(`-?\d+(?:\\\.\d+)?`)

// outputPattern ignores the amount of white space. Output that has "…" is an example, in which any number may differ too.
func outputPattern(output string) *regexp.Regexp {
	pattern := regexp.QuoteMeta(strings.Join(strings.Fields(output), " "))
	if strings.Contains(pattern, "…") {
		pattern = varying.ReplaceAllLiteralString(pattern, `-?\d+(?:\.\d+)?`)
	}
	pattern = strings.NewReplacer(" … ", " (?:.* )?", " …", ".*", "… ", ".*", "…", ".*").Replace(pattern)
	return regexp.MustCompile("^" + pattern + "$")
}
