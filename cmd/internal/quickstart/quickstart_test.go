package quickstart

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/internal/testenv/browser"
)

// quickStart returns the manual's code with the service's address in place of the usual one.
func quickStart(t *testing.T, name string, s *service) string {
	t.Helper()
	return example(t, "docs/clients.md", "## Quick start: "+name, s)
}

func example(t *testing.T, page, heading string, s *service) string {
	t.Helper()
	const usual = "127.0.0.1:7410"
	code := firstBlock(t, read(t, checkout, page), heading)
	if strings.Count(code, usual) != 1 {
		t.Fatalf("the code under %q must name %s once", heading, usual)
	}
	return strings.Replace(code, usual, s.cfg.Listen, 1)
}

func firstBlock(t *testing.T, page, heading string) string {
	t.Helper()
	found := regexp.MustCompile("(?s)" + regexp.QuoteMeta(heading) + "\n.*?```[a-z]+\n(.*?)```").FindStringSubmatch(page)
	if found == nil {
		t.Fatalf("no code follows %q", heading)
	}
	return found[1]
}

var priceLine = regexp.MustCompile(`^(c:\S+) home (\d+(?:\.\d+)?)$`)

// showsLiveOdds wants a price to move, and all to be withdrawn when the service stops.
func showsLiveOdds(p *program, s *service) {
	p.t.Helper()
	shown := map[string]string{}
	note := func(line string) (moved bool) {
		if m := priceLine.FindStringSubmatch(line); m != nil {
			moved = shown[m[1]] != "" && shown[m[1]] != m[2]
			shown[m[1]] = m[2]
		} else if id, ok := strings.CutSuffix(line, " no bet"); ok {
			delete(shown, id)
		} else {
			p.t.Fatalf("it printed %q", line)
		}
		return moved
	}
	p.until("a price move", note)
	s.stop()
	p.until("every price withdrawn", func(line string) bool {
		note(line)
		return len(shown) == 0
	})
}

// buildGo returns a new module's folder, with the code built as the program odds.
func buildGo(t *testing.T, code string) string {
	dir := t.TempDir()
	root, err := filepath.Abs(checkout)
	must(t, err)
	write(t, dir, "main.go", code)
	write(t, dir, "go.sum", read(t, root, "go.sum"))
	run(t, dir, "go", "mod", "init", "example.test/odds")
	run(t, dir, "go", "mod", "edit", "-require=github.com/oddspine/oddspine@v0.0.0", "-replace=github.com/oddspine/oddspine="+root)
	run(t, dir, "go", "build", "-o", "odds", ".")
	return dir
}

func TestGo(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderRace(t)
	s := newService(t)
	dir := buildGo(t, quickStart(t, "Go", s))
	linked := run(t, dir, "go", "list", "-deps", ".")
	if !strings.Contains(linked, "gorilla/websocket") || strings.Contains(linked, "pebble") || strings.Contains(linked, "nats-io") {
		t.Errorf("it links:\n%s", linked)
	}
	s.start()
	showsLiveOdds(launch(t, command(t, dir, filepath.Join(dir, "odds"))), s)
}

func TestNode(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderRace(t)
	dir, tools := nodeProject(t)
	s := newService(t)
	code := quickStart(t, "Node", s)
	write(t, dir, "odds.mjs", code)
	write(t, dir, "typed.mts", code)
	// With no types of the DOM, as in a server's project.
	run(t, dir, "node", filepath.Join(tools, "typescript/bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "--lib", "es2022",
		"--types", "node", "--typeRoots", filepath.Join(tools, "@types"), "typed.mts")

	installed := filepath.Join(dir, "node_modules/@oddspine/client")
	if read(t, installed, "LICENSE") != read(t, checkout, "LICENSE") {
		t.Error("the package's licence is not the project's")
	}
	if !strings.Contains(read(t, installed, "README.md"), strings.Replace(code, s.cfg.Listen, "127.0.0.1:7410", 1)) {
		t.Error("the package's README does not have the manual's quick start")
	}
	s.start()
	showsLiveOdds(launch(t, command(t, dir, "node", "odds.mjs")), s)
}

func TestBrowser(t *testing.T) {
	t.Parallel()
	testenv.SkipUnderRace(t)
	dir, _ := nodeProject(t)
	tab, s := browser.Start(t), newService(t)
	write(t, dir, "index.html", quickStart(t, "browser", s))
	site := httptest.NewServer(http.FileServerFS(os.DirFS(dir)))
	defer site.Close()
	s.cfg.AllowedOrigins = []string{site.URL}
	s.start()
	must(t, chromedp.Do(tab, chromedp.Navigate(site.URL)))

	await := func(condition string) {
		t.Helper()
		poll := `((text) => ` + condition + `)(document.getElementById("odds").textContent)`
		if _, err := chromedp.Run(tab, chromedp.Poll[bool](poll, chromedp.WithPollingMutation(), chromedp.WithPollingTimeout(waitTimeout/2))); err != nil {
			text, _ := chromedp.Run(tab, chromedp.TextContent("#odds"))
			t.Fatalf("%s: %v; the page says %q", condition, err, text)
		}
	}
	const priced = `/ v .*: home \d/.test(text)`
	await(priced + ` && (window.seen ??= new Set()).add(text).size > 10`)
	s.stop()
	await(`text.includes("no bet") && !` + priced)
	s.start()
	await(priced)
}
