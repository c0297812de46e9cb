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

// sign answers the question that comes with a browser's first command.
func sign(p *page) {
	p.t.Helper()
	p.focused("dialog [name=by]")
	p.press("night shift" + kb.Enter)
	p.lacks("dialog")
}

// fill types into a field of the open dialog, in place of what it has.
func fill(p *page, field, text string) {
	p.t.Helper()
	p.wait(fmt.Sprintf(`((e) => e && (e.focus(), e.select(), true))($("[name=%s]"))`, field))
	p.press(text)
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
	sign(p)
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
	p.wait(`$$("#runs summary").some((run) => /Agreed.*night shift/.test(run.textContent))`)
	p.inspect("console-reconciliation")

	showView(p, "overview")
	p.waitText(`.feed[data-feed=acme] h3`, "In sync")
	pushButton(p, `.feed[data-feed=zenith] [name=resync]`)
	p.focused("[name=by]")
	p.press(kb.Enter)
	p.waitText("#toast", "asked for a snapshot")

	showView(p, "audit")
	for _, action := range []string{"night shift resynced feed zenith.", "kill feed acme"} {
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
	p.tolerate("status of 401")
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
	p.waitText(".pair .side-prices", "The Hornets 2.00Draw 4.00")
	p.click(".pair [name=remember]")
	p.click(".pair [name=accept]")
	sign(p)
	p.waitText(".pair", "Accepted")
	p.waitText("#spellings", "Hornets")
	p.waitText("#decisions tr", "The Hornets v "+markup)
	p.inspect("console-decisions")

	// A decision that is taken back elsewhere goes without a reload.
	service.operate("map", "undo", "zenith:york")
	p.wait(`!$("#spellings") && !$("#decisions tr")`)
	p.click(".pair [name=reject]")
	p.click("#decisions [name=undo]")
	p.focused("dialog [name=by]")
	p.press(kb.Enter)
	p.has(".pair [name=accept]")
	showView(p, "audit")
	p.waitText("#audit tr", "are different games.")
	p.waitText("#audit tr", "night shift took back the decisions on ")

	showView(p, "holds")
	p.click("#place")
	fill(p, "find", "acme:m9")
	p.click(".found [data-kind=market]")
	p.waitText("#preview", "It covers nothing now")
	fill(p, "reason", "a typing mistake"+kb.Enter)
	p.waitText("#toast", "covers no market")
	p.waitText("#holds tr", "Covers nothing")
	p.waitText("#verdict", "A hold on market acme:m9 covers nothing")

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
	fill(console, "find", "bath vs york")
	console.click(".found [data-kind=event]")
	console.waitText("#preview", "It covers 1 market of north.")
	console.choose("[name=part]", eval[string](console, `$("[name=part]").options[1].value`))
	console.waitText("#preview", "The marketMoneyline, York v Bath")
	fill(console, "reason", "late team news"+kb.Tab+"night shift")
	console.inspect("console-place")
	console.press(kb.Enter)
	console.waitText("#holds tr strong", "Moneyline, York v Bath")
	board.has(yorkHome + `:not([data-usable="true"])`)
	board.has(yorkRow + `[data-reasons="operator"]`)
	board.has(malmoHome + `[data-usable="true"]`)

	console.click("#holds [name=release]")
	console.waitText("dialog", "late team news")
	fill(console, "reason", "the teams are in"+kb.Enter)
	console.waitText("#holds", "No hold is in force")
	board.has(yorkHome + `[data-usable="true"]`)
	showView(console, "audit")
	console.waitText("#audit tr", "night shift released the hold on Moneyline, York v Bath, with the reason “the teams are in”.")
}

func TestTheConsoleSaysWhatAHoldLeavesOpenAndHidesNoFailureBehindOne(t *testing.T) {
	north := startDesk(t, "north", deskMatch("york", 0, "York", "Bath", "2", "4", "4"))
	service := startProgram(t, "serve", "--feed", north.feed, "--feed", oneMatch(t, "south", "York", "Bath"), "--ttl", "1m")
	p := openPage(t, service.ops+"/#holds")
	p.waitText("#verdict", "All is well")
	p.click("#place")
	fill(p, "find", "north:york")
	p.click(".found [data-kind=event]")
	p.waitText("#preview", "The same bets stay open at south.")
	p.inspect("console-leaves-open")
	fill(p, "reason", "odd bets"+kb.Tab+"night shift"+kb.Enter)
	p.waitText("#toast", "still open at south")
	p.waitText("#holds tr", "Still open at south")
	p.waitText("#verdict", "A hold is in force on York v Bath")

	p.click("#place")
	fill(p, "find", "north:york")
	p.click(".found [data-kind=market]")
	p.click("[name=widen]")
	p.waitText("#preview", "It covers 2 markets of north, south.")
	p.press(kb.Escape)

	north.loseMessage()
	p.waitText("#verdict strong", "Feed north has lost messages")
}

func TestTheConsoleAnswersADispute(t *testing.T) {
	north := startDesk(t, "north", deskMatch("york", 0, "York", "Bath", "2", "4", "4"))
	service := startProgram(t, "serve", "--feed", north.feed, "--ttl", "1m")
	p := openPage(t, service.ops+"/#disputes")
	p.waitText("#verdict", "with 1 of the providers’ markets open")
	service.operate("check", "north:york", "h", "2", "--ref", "slip-7", "--meta", `{"stake":"25"}`)
	checked := eval[string](p, `new Date(Date.now() - new Date().getTimezoneOffset() * 60000).toISOString().slice(0, 23)`)
	fill(p, "ref", "slip-7"+kb.Enter)
	sign(p)
	north.priceYork("2.75")
	for _, text := range []string{"Accepted", "Back York", "Match odds, York v Bath", `{"stake":"25"}`} {
		p.waitText("#evidence", text)
	}
	p.click("[name=payloads]")
	p.waitText("#evidence pre", `"type":"snapshot"`)
	p.inspect("console-dispute")

	p.click(`#dispute [value=time]`)
	fill(p, "find", "york match")
	p.click(".found [data-kind=market]")
	eval[string](p, fmt.Sprintf(`$("[name=at]").value = %q`, checked))
	p.click("#look-up")
	p.waitText("#evidence", "It could be bet on")
	p.waitText("#evidence tr", "YorkActive2–")
	p.inspect("console-dispute-time")

	p.tolerate("status of 404")
	p.click(`#dispute [value=ref]`)
	fill(p, "ref", "slip-8"+kb.Enter)
	p.waitText("#evidence", "slip-8")
}
