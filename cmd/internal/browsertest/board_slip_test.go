package browsertest

import (
	"strings"

	"github.com/chromedp/chromedp/kb"
)

func (b board) checksSent() (n int) {
	for _, address := range b.requested() {
		if strings.HasSuffix(address, "/v1/check") {
			n++
		}
	}
	return n
}

func (b board) checkSingles() {
	b.click(yorkHome)
	b.click("#stake")
	b.press("10")
	b.waitText(".totals", "24.00")
	b.click("#check")
	b.waitText("#verdict", "Would have been accepted")
	b.waitText(".slip", "No bet is placed")

	b.north.priceYork("2.3")
	b.waitText(".leg[data-changed]", "2.402.30")
	b.has(`#check[aria-disabled="true"]`)
	b.accept()
	b.lacks(".leg[data-verdict]")
	b.click("#check")
	b.has(`.leg[data-verdict="ok"]`)

	// The price outlasts a hold, but the pick does not.
	b.service.operate("hold", "--feed", "north", "--reason", "a test")
	b.waitText(".leg", "held by an operator")
	b.click("#check")
	b.waitText(`.leg[data-verdict="suspended"]`, "Refused: it is suspended")
	b.service.operate("release", "--feed", "north")
	b.has(yorkRow + `[data-state="open"]`)
	b.click("#check")
	b.has(`.leg[data-verdict="stale_revision"]`)
	b.accept()
	b.click("#check")
	b.has(`.leg[data-verdict="ok"]`)
}

func (b board) checkMultiple() {
	b.click(malmoHome)
	b.click(`#kind [value="multiple"]`)
	b.waitText(".totals", "Combined odds3.45")
	before := b.checksSent()
	b.click("#check")
	b.wait(`$$('.leg[data-verdict="ok"]').length === 2`)
	if sent := b.checksSent() - before; sent != 1 {
		b.t.Errorf("the multiple took %d checks", sent)
	}
	b.screenshot("board-slip")

	b.service.operate("hold", "--market", "north:malmo", "--reason", "a test")
	b.has(malmoRow + `[data-state="suspended"]`)
	b.click("#check")
	b.waitText("#verdict", "Would have been refused")
	b.has(`.leg[data-verdict="ok"] + .leg[data-verdict="suspended"]`)
	b.screenshot("board-slip-refused")
	b.service.operate("release", "--market", "north:malmo")
	b.has(malmoRow + `[data-state="open"]`)

	b.click(southHome)
	b.waitText(".totals", "one selection from each event")
	b.click(".totals .button-plain")
	b.lacks(".leg")

	// The first runner has 40 on offer at its best price.
	b.click(malmoHome)
	b.click(raceRow + " .price")
	b.click("#stake")
	b.press(kb.End + "0")
	b.click("#check")
	b.has(`.leg[data-verdict="ok"] + .leg[data-verdict="no_size"]`)
	b.waitText("#verdict", "Would have been refused")
	b.click("#stake")
	b.press(kb.End + strings.Repeat(kb.Backspace, len("100")))
	b.click(".totals .button-plain")
}

// changeUnderAPress moves York's price between the press of the mouse and its release.
func (b board) changeUnderAPress() {
	b.pressWhile(yorkHome, func() {
		b.north.priceYork("2.35")
		b.waitText(yorkHome, "2.35")
	})
	b.waitText(".leg[data-changed]", "2.302.35")
	b.accept()

	before := b.checksSent()
	for _, press := range [][2]string{{"#check", "1.95"}, {`#accept[aria-disabled="false"]`, "1.90"}} {
		b.pressWhile(press[0], func() {
			b.north.priceYork(press[1])
			b.waitText(".leg[data-changed]", "2.35"+press[1])
			b.has(`#accept[aria-disabled="false"]`)
		})
		b.settle()
		b.waitText(".leg[data-changed]", "2.35"+press[1])
	}
	if sent := b.checksSent() - before; sent != 0 {
		b.t.Errorf("%d checks were sent for a price that nobody accepted", sent)
	}
	b.click(".totals .button-plain")
	b.north.priceYork("2.4")
}
