package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// showView follows a link of the console's navigation.
func showView(p *page, view string) {
	p.t.Helper()
	p.click(`nav a[href="#` + view + `"]`)
	p.wait(fmt.Sprintf(`$("nav [aria-current]").hash === "#%s" && !$(".loading")`, view))
}

// pushButton uses the keyboard, because on the overview a change of verdict can move a button from under the mouse.
func pushButton(p *page, selector string) {
	p.t.Helper()
	p.wait(fmt.Sprintf(`((e) => e && e.ariaDisabled !== "true" && (e.focus(), true))($(%q))`, selector))
	p.press(kb.Enter)
}

// oneMatch runs a provider with a single match, and returns the value for --feed.
func oneMatch(t *testing.T, name, home, away string) string {
	t.Helper()
	return startDesk(t, name, deskMatch("york", 0, home, away, "2", "4", "4")).feed
}

func TestTheConsoleRunsTheDemo(t *testing.T) {
	demo := startProgram(t, "demo", "--outage-after", "1h")
	p := openPage(t, demo.ops)
	p.waitText("#verdict", "All is well")

	pushButton(p, `.feed[data-feed=zenith] [name=drop]`)
	p.waitText(`#events [data-kind=gap][data-feed=zenith]`, "came after")
	pushButton(p, `.feed[data-feed=acme] [name=kill]`)
	p.waitText("#verdict", "Feed acme is disconnected")
	p.waitText(`#events [data-kind=failover]`, "from feed acme to feed zenith")
	p.wait(`$$(".feed canvas").length === 6`)
	p.inspect("console-fault")
	pushButton(p, `.feed[data-feed=acme] [name=revive]`)

	showView(p, "replay")
	p.click("#verify")
	p.waitText("#jobs .entry", "Verified")
	p.waitText("#jobs .entry[open]", "Digest")
	p.inspect("console-replay")

	showView(p, "reconciliation")
	p.click("#reconcile")
	p.wait(`$$("#runs summary").some((run) => /Agreed.*console/.test(run.textContent))`)
	p.inspect("console-reconciliation")

	showView(p, "overview")
	p.waitText(`.feed[data-feed=acme] h3`, "In sync")
	pushButton(p, `.feed[data-feed=zenith] [name=resync]`)
	p.focused("[name=by]")
	p.press("night shift" + kb.Enter)
	p.waitText("#toast", "asked for a snapshot")

	showView(p, "audit")
	for _, action := range []string{"Resyncnight shiftfeed zenith", "kill feed acme"} {
		p.waitText("#audit tr", action)
	}
	p.inspect("console-audit")

	// What was known before the service died must not pass for current.
	p.tolerate("net::ERR_")
	showView(p, "overview")
	p.wait(`/\d/.test($("#tiles").textContent) && $("#events li")`)
	demo.kill()
	p.waitText("#verdict", "The service cannot be reached")
	if shown := eval[string](p, `$$("#tiles, .feed h3, .feed .facts").map((e) => e.textContent).join()`); strings.ContainsAny(shown, "0123456789") || strings.Contains(shown, "In sync") {
		t.Errorf("the page still shows %q", shown)
	}
	p.inspect("console-unreachable")
}

func TestTheConsoleAsksForTheTokenAndKeepsTextAsText(t *testing.T) {
	const secret = "a-token-of-some-length"
	t.Setenv("ODDSPINE_ADMIN_TOKEN", secret)
	service := startProgram(t, "serve",
		"--feed", oneMatch(t, "acme", "Watford", markup), "--feed", oneMatch(t, "zenith", "The Hornets", markup))
	p := openPage(t, service.ops+"/#matching")
	p.tolerate("status of 401", "status of 400")
	p.focused("#token")
	p.press("wrong" + kb.Enter)
	p.waitText(".token", "did not accept")
	p.inspect("console-token")
	p.press(secret + kb.Enter)
	p.waitText(".pair", markup)
	wantNoMarkup := func() {
		t.Helper()
		if eval[bool](p, `$$("main img, main b").some((e) => e.tagName === "IMG" || e.textContent === "Bold")`) {
			t.Error("text was taken for HTML")
		}
	}
	wantNoMarkup()
	p.inspect("console-matching")
	p.waitText(".pair", "In favour: ")
	p.click(".pair [name=remember]")
	p.click(".pair [name=accept]")
	p.waitText(".pair", "Accepted")
	p.wait(fmt.Sprintf(`await fetch("admin/map", {headers: {Authorization: "Bearer %s"}}).then((r) => r.json()).then((m) => /hornets/i.test(JSON.stringify(m.spellings)))`, secret))
	showView(p, "audit")
	p.waitText("#audit tr", ": same")

	showView(p, "holds")
	p.click("#place")
	p.focused("[name=Scope]")
	p.press(kb.Tab + "m9" + kb.Tab + kb.Tab + "a typing mistake" + kb.Tab + "night shift" + kb.Enter)
	p.waitText("dialog [role=alert]", "no whole ID")
	p.inspect("console-place")
	eval[string](p, `$("dialog [name=market]").value = "acme:m9"`)
	p.press(kb.Enter)
	p.waitText("#toast", "covers no market")

	p.click("#stop")
	p.focused("[name=reason]")
	p.press(markup)
	p.inspect("console-stop")
	p.press(kb.Enter)
	p.waitText("#verdict", "All betting is stopped")
	p.waitText("#verdict", markup)
	p.waitText("#holds tr", markup+"night shift")
	wantNoMarkup()
	p.inspect("console-holds")
	if focused := eval[string](p, "document.activeElement.id"); focused != "stop" {
		t.Errorf("the focus went to %q", focused)
	}

	eval[bool](p, fmt.Sprintf(`Promise.all(Array.from({length: 25}, (_, i) => fetch("admin/hold", {
		method: "POST", headers: {Authorization: "Bearer %s"}, body: JSON.stringify({market: "acme:x" + i, reason: "filler"}),
	}))).then(() => true)`, secret))
	showView(p, "audit")
	p.wait(`$$("#audit tbody tr").length === 25`)
	p.click("#older")
	p.waitText("#audit tr", markup)
	wantNoMarkup()

	for _, address := range append(p.requested(), eval[string](p, "location.href")) {
		if strings.Contains(address, secret) {
			t.Errorf("the token is in %s", address)
		}
	}
}

func TestTheConsoleHoldsAMarketOnTheBoardAndReleasesIt(t *testing.T) {
	desk := startDesk(t, "north", deskMatch("york", 0, "York", "Bath", "2", "4", "4"), deskMatch("malmo", 1, "Malmö", "Lund", "1.5", "4.5", "6"))
	service := startProgram(t, "serve", "--feed", desk.feed, "--ttl", "1m")
	board, console := openPage(t, service.url), openPage(t, service.ops+"/#holds")
	board.has(yorkHome + `[data-usable="true"]`)

	console.click("#place")
	console.focused("dialog [name=Scope]")
	console.press(kb.Tab + "north:york" + kb.Tab + kb.Tab + "late team news" + kb.Tab + "night shift" + kb.Enter)
	console.waitText("#holds tr", "Market north:yorklate team newsnight shift")
	board.has(yorkHome + `:not([data-usable="true"])`)
	board.has(yorkRow + `[data-reasons="operator"]`)
	board.has(malmoHome + `[data-usable="true"]`)

	console.click("#holds [name=release]")
	console.waitText("dialog", "late team news")
	console.press(kb.Enter)
	console.waitText("#holds", "No hold is in force")
	board.has(yorkHome + `[data-usable="true"]`)
}
