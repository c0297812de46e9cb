package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/oddspine/oddspine/internal/testenv/browser"
)

// waitTimeout bounds a wait for something that never comes. No test depends on it to pass.
const waitTimeout = 45 * time.Second

// shorthands are there for the tests' own expressions.
const shorthands = `
	window.$ = (selector) => document.querySelector(selector);
	window.$$ = (selector) => [...document.querySelectorAll(selector)];`

// page is a tab. Its test fails if it logs an error, breaks its security policy or calls another origin.
type page struct {
	t    testing.TB
	ctx  context.Context
	host string

	mu        sync.Mutex
	faults    []string
	tolerated []string
	requests  []string
}

// openPage shows an address in a browser of its own, at desktop size and in the light theme.
// The scripts run before the page's own.
func openPage(t testing.TB, address string, scripts ...string) *page {
	t.Helper()
	parsed, err := url.Parse(address)
	must(t, err)
	p := &page{t: t, ctx: browser.Start(t), host: parsed.Host}
	must(t, chromedp.Listen(p.ctx, p.observe))
	t.Cleanup(p.report)
	_, err = chromedp.Call(p.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{
		Source: shorthands + strings.Join(scripts, ";\n"),
	})
	must(t, err)
	p.desktop()
	p.prefer("prefers-color-scheme", "light")
	p.do(chromedp.Navigate(address))
	return p
}

func (p *page) observe(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		fault := e.ExceptionDetails.Text
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			fault += " " + thrown.Description
		}
		p.faults = append(p.faults, fault)
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" && len(e.Args) > 0 {
			p.faults = append(p.faults, "console.error: "+string(e.Args[0].Value)+e.Args[0].Description)
		}
	case *log.EventEntryAdded: // Breaches of the policy and failed requests come this way.
		if e.Entry.Level == "error" {
			p.faults = append(p.faults, e.Entry.Text+" "+e.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		p.requests = append(p.requests, e.Request.URL)
	case *network.EventWebSocketCreated:
		p.requests = append(p.requests, e.URL)
	}
}

// tolerate lets errors pass that contain any of the texts, such as "status of 401".
func (p *page) tolerate(texts ...string) { p.tolerated = append(p.tolerated, texts...) }

// requested returns the URLs that the page has asked for.
func (p *page) requested() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *page) report() {
	for _, address := range p.requested() {
		if u, err := url.Parse(address); err != nil || u.Host != p.host && u.Scheme != "data" {
			p.t.Errorf("the page called another origin: %s", address)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, fault := range p.faults {
		if !slices.ContainsFunc(p.tolerated, func(text string) bool { return strings.Contains(fault, text) }) {
			p.t.Errorf("the page reported: %s", fault)
		}
	}
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.ctx, steps...))
}

// eval returns the value of an expression, or of the promise that it gives.
func eval[T any](p *page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// wait returns once an expression is truthy.
func (p *page) wait(condition string) {
	p.t.Helper()
	if !eval[bool](p, fmt.Sprintf(`(async () => {
		for (const end = performance.now() + %d; performance.now() < end; await new Promise((next) => setTimeout(next, 20))) {
			if (%s) return true;
		}
		return false;
	})()`, waitTimeout.Milliseconds(), condition)) {
		p.screenshot("failed-" + strings.ReplaceAll(p.t.Name(), "/", "-"))
		p.t.Fatalf("this never held: %s\nThe page says:\n%.3000s", condition, eval[string](p, "document.body.innerText"))
	}
}

// waitText returns once an element that the selector matches holds the text.
func (p *page) waitText(selector, text string) {
	p.t.Helper()
	p.wait(fmt.Sprintf("$$(%q).some((e) => e.textContent.includes(%q))", selector, text))
}

// press types text, or the keys of chromedp's package kb.
func (p *page) press(keys string) { p.t.Helper(); p.do(chromedp.KeyEvent(keys)) }

func (p *page) desktop() { p.t.Helper(); p.resize(1440, 900) }
func (p *page) phone()   { p.t.Helper(); p.resize(360, 760) }

// resize returns once the page is laid out anew. Its scripts learn of a new size only at the next frame.
func (p *page) resize(width, height int64) {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(width, height))
	p.settle()
}

// prefer sets one of the system's preferences, and clears the others.
func (p *page) prefer(feature, value string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: feature, Value: value}},
	})
	must(p.t, err)
}

// settle waits for the fonts, and for what has changed to be drawn.
func (p *page) settle() {
	p.t.Helper()
	eval[bool](p, `document.fonts.ready.then(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true)))))`)
}

// screenshot saves a picture, if ODDSPINE_SCREENSHOTS names a folder.
func (p *page) screenshot(name string) {
	p.t.Helper()
	folder := os.Getenv("ODDSPINE_SCREENSHOTS")
	if folder == "" {
		return
	}
	p.settle()
	picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	must(p.t, err)
	must(p.t, os.MkdirAll(folder, 0o755))
	must(p.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o644))
}
