package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// maxClicks bounds the tries at an element that keeps moving away.
const maxClicks = 10

// aim is an expression that holds if an element is there and uncovered. It leaves the middle in clickAt.
const aim = `((e) => {
	if (!e) return false;
	e.scrollIntoView({block: "nearest", inline: "end"});
	const box = e.getBoundingClientRect();
	window.clickAt = [box.x + box.width / 2, box.y + box.height / 2];
	return e.contains(document.elementFromPoint(...clickAt));
})($(%q))`

// guardClick keeps the next click from the page if any part of it lands outside an element, and then sets missed.
const guardClick = `((selector) => {
	window.guard?.abort();
	const {signal} = window.guard = new AbortController();
	let pressed;
	window.missed = false;
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
		addEventListener(type, (event) => {
			if (!event.isTrusted) return;
			pressed ??= event.target.closest(selector);
			missed ||= !pressed?.contains(event.target);
			if (!missed) return;
			event.preventDefault();
			event.stopImmediatePropagation();
		}, {capture: true, signal});
	}
	addEventListener("click", () => guard.abort(), {capture: true, signal});
	return true;
})(%q)`

// click waits until an element is there and uncovered, and clicks its middle with the mouse.
// The page is live, so the element may move before the click arrives. It is then aimed at again.
func (p *page) click(selector string) {
	p.t.Helper()
	for range maxClicks {
		if p.clickAt(p.middleOf(selector), selector) {
			return
		}
	}
	p.t.Fatalf("%d clicks missed %s", maxClicks, selector)
}

// clickAt reports whether the element was at the point. If it was not, the page sees no click.
func (p *page) clickAt(at [2]float64, selector string) bool {
	p.t.Helper()
	eval[bool](p, fmt.Sprintf(guardClick, selector))
	p.do(chromedp.MouseClickXY(at[0], at[1]))
	return eval[bool](p, "(window.guard?.abort(), !window.missed)")
}

// pressWhile holds the mouse down on an element, above its text, while something else happens.
func (p *page) pressWhile(selector string, meanwhile func()) {
	p.t.Helper()
	p.settle()
	at := p.middleOf(selector)
	at[1] -= 12
	p.do(chromedp.MouseEvent("mousePressed", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	meanwhile()
	p.do(chromedp.MouseEvent("mouseReleased", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func (p *page) middleOf(selector string) [2]float64 {
	p.t.Helper()
	p.wait(fmt.Sprintf(aim, selector))
	return eval[[2]float64](p, "clickAt")
}

func TestAClickThatMissesReachesNothing(t *testing.T) {
	b := openBoard(t)
	const link = `[data-market^="north:rain"] a`
	if b.clickAt(b.middleOf(malmoRow+" a"), link) {
		t.Error("a click on another row counted")
	}
	if hash := eval[string](b.page, "location.hash"); !strings.Contains(hash, "york") {
		t.Errorf("the click led to %s", hash)
	}
	b.click(link)
	b.waitText(".market-heading h2", "Will it rain?")
}
