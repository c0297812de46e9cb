package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

var bookmakers = strings.Fields("Alder Birch Cedar Dogwood Elm Fir Ginkgo Hazel Ironwood Juniper Katsura")

// bookMarket is one bookmaker's market on a baseball game, with two selections as name and price.
func bookMarket(bookmaker, kind, line string, selections ...string) deskMarket {
	return deskMarket{
		ID: bookmaker + "-" + kind + line, Type: kind, Line: line, Main: line != "", Bookmaker: strings.ToLower(bookmaker), Seller: bookmaker,
		Event:      deskEvent{ID: "game", Sport: "baseball", League: "Coast League", Home: "Harbour Gulls", Away: "Valley Miners", Start: kickOff.UnixMilli()},
		Selections: []deskSelection{{ID: "1", Name: selections[0], Price: selections[1]}, {ID: "2", Name: selections[2], Price: selections[3]}},
	}
}

// books has eleven bookmakers in one feed. Katsura is best on the Miners, and Birch has another total.
func books() (markets []deskMarket) {
	for _, name := range bookmakers {
		away, total := "2.1", "8.5"
		switch name {
		case "Katsura":
			away = "2.2"
		case "Birch":
			total = "9"
		}
		markets = append(markets,
			bookMarket(name, "moneyline", "", "Harbour Gulls", "1.8", "Valley Miners", away),
			bookMarket(name, "spread", "-1.5", "Harbour Gulls", "2.4", "Valley Miners", "1.6"),
			bookMarket(name, "total", total, "Over", "1.9", "Under", "1.9"))
	}
	prop := bookMarket("Cedar", "player_total", "1.5", "Over", "2.5", "Under", "1.5")
	prop.Player = "Ivo Brandt"
	prop.Stat = "hits"
	return append(markets, prop)
}

const (
	minersToWin  = `.grid-outcome[data-line$="moneyline2"][data-outcome="away"]`
	minersSpread = `.grid-outcome[data-line*="spread"][data-outcome="away"]`
	overTotal    = `.grid-outcome[data-line*=":total"][data-outcome="over"]`
)

func TestBoardWithManyBookmakers(t *testing.T) {
	b := board{north: startDesk(t, "books", books()...)}
	b.service = startProgram(t, "serve", "--feed", b.north.feed, "--ttl", "1m")
	b.page = openPage(t, b.service.url)
	b.step(t, "a spread has each side's handicap", board.showHandicaps)
	b.step(t, "search", board.searchBooks)
	b.step(t, "the odds screen", board.useOddsScreen)
	b.step(t, "the main line moves", board.moveMainLine)
	b.step(t, "opportunities", board.takeArbitrage)
}

// inView wants all that a selector matches to be uncovered, however far their table is scrolled.
func (p *page) inView(scroller, selector string) {
	p.t.Helper()
	p.has(selector)
	for _, left := range []int{10_000, 0} {
		eval[float64](p, fmt.Sprintf("$(%q).scrollLeft = %d", scroller, left))
		p.wait(fmt.Sprintf(`$$(%q).every((e) => {
			const box = e.getBoundingClientRect();
			return e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
		})`, selector))
	}
}

func (b board) showHandicaps() {
	const row = `.market-row[data-market*="spread"]`
	b.waitText(row+` [data-selection="home"]`, "−1.5")
	b.click(row + ` [data-selection="away"]`)
	b.waitText(".leg strong", "Valley Miners +1.5")
	b.waitText(".leg", "Spread ±1.5")
	b.waitText(".leg", "Alder · ")
	b.click(row + " a")
	for _, place := range []string{"#sources", "#ladders", ".chart-legend"} {
		b.waitText(place, "Valley Miners +1.5")
	}
	b.wait(fmt.Sprintf(`$$("#sources th.source a").map((e) => e.textContent).join(" ") === %q`, strings.Join(bookmakers, " ")))
	b.waitText(`#sources [data-outcome="away"] .fair`, "1.67")
	b.inView("#sources .table-scroll", "#sources tbody :is(th, .best, .fair)")
	b.waitText("#movement", "The prices are from Alder.")
	b.inspect("board-spread")

	b.click(`#sources [data-outcome="away"] [data-source="books:Katsura-spread-1.5"] .price`)
	b.wait(`$$(".leg strong").filter((e) => e.textContent === "Valley Miners +1.5").length === 2`)

	// The same ID at another line is another bet, even at the same price.
	b.north.change("Katsura-spread-1.5", func(m *deskMarket) { m.Line = "-0.5" })
	b.waitText(".leg[data-changed]", "It is now Valley Miners +0.5, from Katsura")
	b.accept()
	b.waitText(".leg strong", "Valley Miners +0.5")
	b.north.change("Katsura-spread-1.5", func(m *deskMarket) { m.Line = "-1.5" })
	b.click(".totals .button-plain")
}

func (b board) searchBooks() {
	for search, markets := range map[string]int{"gulls vs miners": 5, "run line": 1, "birch": 3, "brandt": 1} {
		b.click("#search")
		b.press(search)
		b.has(fmt.Sprintf(`[data-markets="%d"]`, markets))
		b.press(kb.Escape)
	}
}

func (b board) useOddsScreen() {
	b.click("#view-odds")
	b.waitText(minersToWin+" .best", "2.20Katsura")
	b.waitText(minersSpread, "Valley Miners +1.5")
	b.waitText(overTotal+" .pinned", "Over 8.5")
	b.waitText(overTotal+` [data-seller="books/birch"][data-off-line] .price-line`, "9")
	b.wait(`$$(".grid-outcome").length === 6 && $$(".grid .age").length === 66`)
	b.click(".game [name=more]")
	b.waitText(".grid-outcome", "Ivo Brandt")
	b.inspect("board-odds")
	b.phone()
	b.inView(".grid", minersToWin+" .pinned > *")
	b.click(overTotal + ` [data-seller="books/birch"] .price`)
	b.desktop()
	b.waitText(".leg", "Over 9")
	b.click(".totals .button-plain")
	b.click(".game [name=more]")
}

func (b board) moveMainLine() {
	top := eval[float64](b.page, fmt.Sprintf("$(%q).getBoundingClientRect().top", overTotal))
	for _, name := range bookmakers {
		if name != "Birch" {
			b.north.change(name+"-total8.5", func(m *deskMarket) { m.Status, m.Main = "closed", false })
			b.north.add(bookMarket(name, "total", "9", "Over", "1.95", "Under", "1.85"))
		}
	}
	b.waitText(overTotal+" .pinned", "Over 91.95")
	b.wait(fmt.Sprintf(`$(%q).getBoundingClientRect().top === %v && !$("[data-off-line]")`, overTotal, top))
	b.click(overTotal + " a")
	b.has("#main-line select")
	b.choose("#main-line select", "books/alder")
	b.waitText("#main-line", "Total9Opening line 8.5")
	b.inspect("board-main-line")

	b.click("#view-markets")
	b.has(`[data-markets="4"]`)
	b.click("#dead")
	b.has(`.market-row[data-market$="total@8.5"][data-state="closed"]`)
}

func (b board) takeArbitrage() {
	b.click("#view-opportunities")
	b.click(`#opportunity-kind [value="arbitrage"]`)
	b.waitText(".opportunities", "No opportunity now")
	b.north.change("Elm-moneyline", func(m *deskMarket) { m.Selections[0].Price, m.Selections[1].Price = "2", "1.85" })
	// The edge is 1/(1/2 + 1/2.2) - 1.
	b.waitText(".opportunity", "4.8%Arbitrage")
	b.waitText(".opportunity", "Harbour GullsElm · 52.4% of the stake")
	b.inspect("board-opportunities")
	b.click(".opportunity [name=add]")
	b.waitText(".leg", "47.6% of the stake")
	b.click("#check")
	b.wait(`$$('.leg[data-verdict="ok"]').length === 2`)

	b.service.operate("hold", "--market", "books:Elm-moneyline", "--reason", "a test")
	b.waitText(".opportunities", "No opportunity now")
}

func TestBoardShowsAFinishedRace(t *testing.T) {
	race := deskRace()
	race.InPlay = false
	desk := startDesk(t, "north", race)
	p := openPage(t, startProgram(t, "serve", "--feed", desk.feed, "--ttl", "1m").url)
	p.waitText(`[data-milestone="Opening"]`, "Runner 1 ")
	desk.change("race", func(m *deskMarket) { m.InPlay = true })
	p.has(`[data-milestone="Closing"]`)
	desk.change("race", func(m *deskMarket) {
		m.Status = "closed"
		for i := range m.Selections {
			m.Selections[i].Status = "lost"
			m.Selections[i].SP = fmt.Sprint(40 - i)
		}
		m.Selections[8].Status = "won"
	})
	p.waitText(`.market-row [role="gridcell"]:nth-child(2) [data-status="won"]`, "Runner 9 ")
	p.wait(`$$(".chart-legend span").map((e) => parseInt(e.textContent.slice(7))).join() === "9,16,17,18,19,20"`)
	p.waitText("#ladders tr", "Runner 9 of a Remarkably Long PedigreeSP 32.00")
	p.wait(`getComputedStyle($('#ladders [data-status="won"]')).color !== getComputedStyle($('#ladders [data-status="lost"]')).color`)
	p.inspect("board-finished")
}
