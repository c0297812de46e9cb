package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/oddspine/oddspine/internal/testenv"
)

func TestThePagesOnRecordedBaseball(t *testing.T) {
	service := startProgram(t, "serve", "--feed", "books=oddsapi:"+testenv.Recordings(t, "oddsapi/mlb_inplay"), "--speed", "1200")
	p := openPage(t, service.url+"/#view=odds")
	p.waitText("#connection", "Recording")
	p.waitText(".grid-head", "DraftKings")
	p.wait(`$(".game .playing") && $$(".grid .best .price").length > 6`)
	p.inspect("recorded-mlb-odds")
	p.click("#view-opportunities")
	p.has(".opportunity")
	p.inspect("recorded-mlb-opportunities")

	p.click("#view-markets")
	p.wait(`$$(".market-row").length > 5`)
	p.inspect("recorded-mlb-list")
	p.click("#search")
	p.press("pirates total")
	p.click(".market-row a")
	p.has("#main-line canvas")
	p.inspect("recorded-mlb-total")
	eval[float64](p, `$(".market").scrollTop = 1000`)
	p.screenshot("recorded-mlb-main-line")
}

func TestThePagesOnRecordedFootball(t *testing.T) {
	service := startProgram(t, "serve", "--feed", "books=oddsapi:"+testenv.Recordings(t, "oddsapi/nfl_20260808.json.gz"))
	p := openPage(t, service.url+"/#view=odds")
	p.click("#search")
	p.press("football")
	p.wait(`$$(".grid .best .price").length > 12 && $("[data-off-line]")`)
	p.inspect("recorded-nfl-odds")

	console := openPage(t, service.ops+"/#holds")
	console.click("#place")
	fill(console, "find", "seahawks")
	console.has(".found button")
	console.inspect("recorded-nfl-find")
	console.click(".found button")
	console.waitText("#preview", "books/draftkings")
	fill(console, "reason", "an injury"+kb.Tab+"night shift"+kb.Enter)
	console.waitText("#holds tr strong", "Seattle Seahawks")
	console.inspect("recorded-nfl-holds")
}

func TestThePagesOnARecordedRace(t *testing.T) {
	service := startProgram(t, "serve", "--feed", "bf=betfair:"+testenv.Recordings(t, "betfair/basic-horse-win-1.132153978.jsonl"), "--speed", "30000")
	p := openPage(t, service.url)
	p.waitText(`.market-row [data-status="won"]`, "Brother Mcgonagall")
	p.waitText(".chart-legend", "Brother Mcgonagall")
	p.waitText("#ladders", "SP ")
	p.has(`[data-milestone="Closing"]`)
	p.inspect("recorded-race")

	console := openPage(t, service.ops+"/#disputes")
	console.click(`#dispute [value=time]`)
	fill(console, "find", "mcgonagall")
	console.click(".found button")
	console.click("#look-up")
	sign(console)
	console.click("[name=payloads]")
	console.waitText("#evidence pre", `"op":"mcm"`)
	console.inspect("recorded-race-dispute")
}
