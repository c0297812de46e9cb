package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestTheBoardFindsAPlayerAndNamesTheBookmakers(t *testing.T) {
	p := openPage(t, startProgram(t, "demo", "--outage-after", "1h").url)
	p.has("[data-market]")
	p.press("/")
	p.focused("#search")
	p.press("ellery")
	p.waitText("[data-market]", "via books · ")
	p.wait(`$$("[data-market]").some((row) => row.textContent.includes("Marcus Ellery") && (row.querySelector("a")?.click(), true))`)
	p.waitText(".market-status", "Following books · ")
	p.wait(`["Harbour", "Northline", "Redwood", "Summit"].every((name) => $$("th").some((th) => th.textContent.includes(name)))`)
	p.inspect("board-prop")

	p.click("#view-odds")
	p.waitText(".grid-outcome", "Marcus Ellery")
	p.click("#search")
	p.press(kb.Escape)
	p.click(".game [name=more]")
	p.click(`.grid-outcome[data-line*="moneyline"] .best .price`)
	p.waitText(".leg", "Boston Celtics")
	p.inspect("board-demo")
}
