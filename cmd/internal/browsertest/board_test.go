package browsertest

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	// The canonical markets' rows, and in the Sources card the prices for York.
	yorkRow   = `.market-row[data-market*="york"]`
	malmoRow  = `.market-row[data-market*="malmo"]`
	raceRow   = `[data-market^="c:main:horse"]`
	yorkHome  = yorkRow + ` [data-selection="home"]`
	malmoHome = malmoRow + ` [data-selection="home"]`
	northHome = `[data-outcome="home"] [data-source="north:york"] .price`
	southHome = `[data-outcome="home"] [data-source="south:york"] .price`
	fairHome  = `[data-outcome="home"] .fair`

	markup = `<img src=x onerror="document.title='run'"><b>Bold</b> & Co`
)

// board is the page on a service with two desks. Its canonical markets follow north, whatever happens.
type board struct {
	*page
	service      *program
	north, south *desk
}

func openBoard(t *testing.T, scripts ...string) board {
	t.Helper()
	b := board{
		north: startDesk(t, "north",
			deskMatch("york", 0, "York", "Bath", "2", "4", "4"), deskMatch("malmo", 1, "Malmö", "Lund", "1.5", "4.5", "6"),
			deskMatch("odd", 2, markup, "Plain", "3", "3", "2.5"), deskRace(), deskQuestion()),
		south: startDesk(t, "south", deskMatch("york", 0, "York", "Bath", "2.2", "3.2", "3.2")),
	}
	b.service = startProgram(t, "serve", "--feed", b.north.feed, "--feed", b.south.feed, "--ttl", "1m", "--depth", "all", "--failover", "manual")
	b.page = openPage(t, b.service.url, scripts...)
	b.click(yorkRow + " a")
	b.has(northHome + `[data-usable="true"]`)
	b.has(southHome + `[data-usable="true"]`)
	if eval[bool](b.page, `!$('.market-status').textContent.includes("Following north")`) {
		b.service.operate("handoff", "--from", "south")
		b.waitText(".market-status", "Following north")
	}
	b.has(yorkRow + `[data-state="open"]`)
	return b
}

// deskRace has 20 runners with long names and ladders of eight levels.
func deskRace() deskMarket {
	race := deskMarket{ID: "race", Name: "2m4f Handicap Chase for Conditional Jockeys and Amateur Riders (Division Two)", Type: "win", InPlay: true}
	race.Event = deskEvent{ID: "race", Sport: "horse_racing", Name: "Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch Festival", Start: kickOff.AddDate(0, 0, 1).UnixMilli()}
	for i := range 20 {
		runner := deskSelection{ID: strconv.Itoa(i), Name: fmt.Sprintf("Runner %d of a Remarkably Long Pedigree", i+1)}
		for level := range 8 {
			runner.Back = append(runner.Back, [2]string{strconv.Itoa(12 + 3*i - level), strconv.Itoa(40 + 310*level)})
			runner.Lay = append(runner.Lay, [2]string{strconv.Itoa(13 + 3*i + level), strconv.Itoa(25 + 170*level)})
		}
		race.Selections = append(race.Selections, runner)
	}
	return race
}

// deskQuestion has no event, and so no canonical market.
func deskQuestion() deskMarket {
	return deskMarket{ID: "rain/#1?", Name: "Will it rain?", Type: "binary", Selections: []deskSelection{{ID: "y", Name: "Yes", Price: "1.909091"}, {ID: "n", Name: "No"}}}
}

func (p *page) has(selector string)   { p.t.Helper(); p.wait(fmt.Sprintf("$(%q)", selector)) }
func (p *page) lacks(selector string) { p.t.Helper(); p.wait(fmt.Sprintf("!$(%q)", selector)) }

// accept waits until the slip's changes have been on show for long enough.
func (p *page) accept() { p.t.Helper(); p.click(`#accept[aria-disabled="false"]`) }

func (p *page) focused(selector string) {
	p.t.Helper()
	p.wait(fmt.Sprintf("document.activeElement.matches(%q)", selector))
}

// choose sets a select, whose own menu is beyond the reach of a headless browser.
func (p *page) choose(selector, value string) {
	p.t.Helper()
	eval[bool](p, fmt.Sprintf(`($(%[1]q).value = %[2]q, $(%[1]q).dispatchEvent(new Event("change", {bubbles: true})))`, selector, value))
}

// step runs one part of a story that shares a page. The parts after one that fails are not run.
func (b board) step(t *testing.T, name string, part func(board)) {
	t.Helper()
	defer func() { b.t = t }()
	if !t.Run(name, func(t *testing.T) { b.t = t; part(b) }) {
		t.FailNow()
	}
}

func TestBoard(t *testing.T) {
	b := openBoard(t, watchMoves)
	b.step(t, "sources are compared", board.compareSources)
	b.step(t, "prices move", board.movePrices)
	b.step(t, "formats", board.switchFormats)
	b.step(t, "a gap greys a market until it recovers", board.loseAndMend)
	b.step(t, "the slip checks singles", board.checkSingles)
	b.step(t, "the slip checks a multiple", board.checkMultiple)
	b.step(t, "a price changes under a press", board.changeUnderAPress)
	b.step(t, "markup stays text", board.showMarkup)
	b.step(t, "search and filters", board.narrow)
	b.step(t, "keyboard", board.useKeys)
	b.step(t, "a race", board.showRace)
	b.step(t, "a phone", board.usePhone)
	b.step(t, "links", board.followLinks)
	b.step(t, "theme and motion", board.followPreferences)
	b.step(t, "a replay says so", board.showReplay)
}

func (b board) compareSources() {
	b.has(southHome + "[data-best]")
	b.lacks(northHome + "[data-best]")
	// North's book is whole at 1/2. South's sums to 1.0795, which leaves 0.4211; their mean is 1/2.171.
	b.waitText(fairHome, "2.17")
	b.waitText("#sources tfoot", "-4.5%0.0%8.0%")
	b.waitText(`[data-milestone="Opening"]`, "Draw")
}

// watchMoves keeps the marks of movement, which fade too soon for a slow test to catch.
const watchMoves = `window.moves = [];
	new MutationObserver((changes) => changes.forEach(({target}) => {
		if (!target.dataset.move || !target.closest(".market-row")) return;
		const still = getComputedStyle(target.querySelector(".flash")).animationName === "none";
		moves.push(target.dataset.move + " " + target.querySelector(".price-value").textContent + (still ? " still" : ""));
	})).observe(document, {subtree: true, attributeFilter: ["data-move"]})`

func (b board) movePrices() {
	b.north.priceYork("2.5")
	b.wait(`moves.includes("up 2.50")`)
	b.has(northHome + "[data-best]")
	b.waitText(".chart-legend", "York2.50")
	b.north.priceYork("2.4")
	b.wait(`moves.includes("down 2.40")`)
	b.inspect("board-open")
}

func (b board) switchFormats() {
	for _, want := range [][4]string{
		{"american", "+140", "−200", "−110"}, {"fractional", "7/5", "1/2", "909091/1000000"},
		{"probability", "41.7%", "66.7%", "52.4%"}, {"decimal", "2.40", "1.50", "1.909"},
	} {
		b.click(`#format [value="` + want[0] + `"]`)
		b.waitText(yorkHome, want[1])
		b.waitText(malmoHome, want[2])
		b.waitText(`[data-selection="y"]`, want[3])
	}
}

func (b board) loseAndMend() {
	b.north.loseMessage()
	b.waitText(yorkRow+`[data-state="suspended"]`, "Suspended: messages are missing")
	b.has(yorkHome + `[aria-disabled="true"] s`)
	// North's price is the higher, but counts for nothing now.
	b.has(southHome + "[data-best]")
	b.lacks(northHome + "[data-best]")
	b.waitText(fairHome, "2.38")
	b.waitText(".chart-legend", "York–")
	b.click(yorkHome)
	b.inspect("board-suspended")
	b.lacks(".leg")

	b.north.mend()
	b.has(yorkRow + `[data-state="open"] [data-usable="true"]`)
	b.waitText(".chart-legend", "York2.40")
}

func (b board) showMarkup() {
	row := `.market-row[data-market*="plain"]`
	b.click(row + " a")
	b.click(row + ` [data-selection="home"]`)
	for _, place := range []string{".event-row", row, ".market-heading h2", "#ladders", "#sources", ".chart-legend", ".leg"} {
		b.waitText(place, markup)
	}
	b.wait(`!$("main img") && !$$("b").some((e) => e.textContent === "Bold") && document.title !== "run"`)
	b.click(".leg button")
}

func (b board) narrow() {
	shows := func(markets int, one string) {
		b.t.Helper()
		b.wait(fmt.Sprintf("$$('.market-row').length === %d && $(%q)", markets, one))
	}
	b.click("#search")
	b.press("football LUN vs malmo")
	shows(1, malmoRow)
	b.press("x")
	b.waitText(".list", "Nothing matches")
	b.inspect("board-no-match")
	b.click(".list .empty button")
	b.choose("#feed", "south")
	shows(1, `[data-market="south:york"]`)
	b.choose("#feed", "")
	b.choose("#sport", "soccer")
	shows(3, yorkRow)
	b.choose("#sport", "")
	b.click("#in-play")
	shows(1, raceRow)
	b.click("#in-play")
	shows(5, yorkRow)
}

func (b board) useKeys() {
	b.press("/")
	b.focused("#search")
	b.press("york" + kb.Escape)
	b.wait(`$("#search").value === "" && $$(".market-row").length === 5`)
	b.press(kb.ArrowDown)
	b.focused(".market-row a")
	b.press(kb.End)
	b.focused(`[data-market^="north:rain"] a`)
	b.press(kb.Home)
	b.focused(yorkRow + " a")
	b.press(kb.ArrowRight + kb.ArrowDown)
	b.focused(malmoHome + ":focus-visible")
	b.press(" ")
	b.waitText(".leg", "Malmö")
	b.press(kb.Enter)
	b.lacks(".leg")
	b.press(kb.ArrowLeft + kb.Enter)
	b.waitText(".market-heading h2", "Malmö v Lund")
	// The whole list is one stop.
	b.press(kb.Tab)
	b.focused(".market *")
	b.press(kb.Escape)
	b.focused(malmoRow + " a")
}

func (b board) showRace() {
	b.click(raceRow + ` a`)
	b.wait(`$$("#ladders tbody tr").length === 20 && $$(".chart-legend i").length === 6`)
	b.inspect("board-race")
	b.click("#ladders .runner")
	b.wait(`$$(".depth-side tbody tr").length === 16`)
	b.waitText("dialog", "The service has 8 levels here")
	b.screenshot("board-depth")
	b.press(kb.Escape)
	b.focused(".runner")
}

func (b board) usePhone() {
	b.phone()
	b.click(".market-back")
	b.inspect("board-list")
	b.phone()
	b.click(yorkHome)
	b.click("#open-slip")
	b.click("dialog #check")
	b.waitText("#verdict", "Would have been accepted")
	b.inspect("board-slip-dialog")

	b.phone()
	b.click("#stake")
	b.press("12,50")
	b.waitText(".totals", "Would return30.00")
	eval[bool](b.page, "(history.back(), true)")
	b.wait(`!$("dialog") && $(".market-row")`)
	b.desktop()
}

func (b board) followPreferences() {
	b.click("#theme")
	b.do(chromedp.Reload())
	b.wait(`getComputedStyle(document.body).colorScheme === "dark"`)
	b.click("#theme")

	b.prefer("prefers-reduced-motion", "reduce")
	b.has(yorkHome + `[data-usable="true"]`)
	b.north.priceYork("2.6")
	b.wait(`moves.includes("up 2.60 still")`)
}

func (b board) followLinks() {
	b.click(`[data-market^="north:rain"] a`)
	b.waitText(".market-heading h2", "Will it rain?")
	b.do(chromedp.Reload())
	b.waitText(".market-heading h2", "Will it rain?")
	eval[string](b.page, `location.hash = "market=none:such"`)
	b.waitText(".market", "not on the board")
}
