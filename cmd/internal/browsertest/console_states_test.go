package browsertest

import (
	"fmt"
	"testing"
)

// cannedReplies lets a test stand in for routes: window.canned has, by route, a function from the real reply to another.
const cannedReplies = `{
	const real = fetch;
	window.canned = {};
	window.fetch = async (url, options) => {
		const [reply, change] = [await real(url, options), canned[url.replace(/^admin\/|\?.*/g, "")]];
		return change ? change(await reply.json()) : reply;
	};
}`

// A sound service cannot be brought to these states at will.
func TestTheConsoleShowsRareStates(t *testing.T) {
	service := startProgram(t, "serve", "--feed", oneMatch(t, "acme", "Watford", "Blackburn"))
	p := openPage(t, service.ops, cannedReplies)
	can := func(route, change string) { eval[bool](p, fmt.Sprintf("Boolean(canned[%q] = %s)", route, change)) }
	p.waitText(".feed h3", "In sync")
	can("overview", `(real) => Response.json({...real, feeds: real.feeds.map((feed) => ({...feed,
		streams: ["live", "prematch"].map((name, i) => ({...feed.streams[0], name, reasons: i ? ["gap"] : []}))}))})`)
	p.waitText("#verdict", "Feed acme has lost messages on 1 of its 2 streams")
	pushButton(p, ".streams summary")
	p.waitText(".streams[open] tbody tr:first-child", "prematchGap")
	p.inspect("console-streams")

	can("overview", `(real) => Response.json({...real,
		storage: {...real.storage, halted: "the disk is nearly full: 90 MiB were free, and feeds resume at 768 MiB"},
		reconciliation: {outcome: "failed", time: real.time, unmended: [{url: "http://gateway-1:7410", time: real.time, differences: 1}]}})`)
	p.waitText("#verdict h2", "All feeds are halted")
	p.waitText("#verdict li", "A gateway differs from the writer")
	p.inspect("console-halted")

	can("reconciliations", `() => Response.json({reconciliations: [{by: "night shift", outcome: "differed", time: 1798171200000, duration_ms: 40, position: 912, differences: 1, gateways: [
		{url: "http://gateway-1:7410", outcome: "differed", comparison: {total: 1, gateway: {markets: 60, active_selections: 180},
			differences: [{market: "acme:m1", selection: "h", field: "back", writer: "2.5", gateway: "3"}]},
			after_fix: {outcome: "agreed", comparison: {total: 0, gateway: {markets: 60, active_selections: 180}, differences: []}}},
		{url: "http://gateway-2:7410", outcome: "failed", problem: "it did not answer"}]}]})`)
	showView(p, "reconciliation")
	p.waitText("#runs tr", "acme:m1hback2.53")
	p.waitText("#runs", "After its reload it agrees")
	p.inspect("console-differed")

	can("replays", `() => Response.json({jobs: [
		{id: "a", request: {kind: "verify", by: "night shift"}, state: "done", started: 1798171200000, ended: 1798171203000, progress: {}, report: {inputs: 9, updates: 7, checks: 0,
			from_time: 1798171100000, to_time: 1798171200000, differences: 1,
			named: [{position: 912, in: "outbox", market: "acme:m1", field: "selections[h].back", stored: "3.65", rebuilt: "3.85"}]}},
		{id: "b", request: {kind: "verify", feed: "acme", by: "day shift"}, state: window.cancelled ? "cancelled" : "running", started: 1798171100000, progress: {inputs: 52000, share: 0.4}}]})`)
	can("replays/b", `() => Response.json(window.cancelled = {})`)
	p.tolerate("status of 404")
	showView(p, "replay")
	p.waitText("#jobs", "does not match its journal in 1 place")
	p.waitText("#jobs .progress", "40%")
	p.inspect("console-jobs")
	p.click("#jobs [name=cancel]")
	sign(p)
	p.waitText("#jobs summary", "Cancelled")

	can("status", `() => Response.json({role: "standby", ready: true})`)
	can("overview", `() => Response.json({detail: "this process has no writer"}, {status: 409})`)
	p.waitText("#verdict", "This process is a standby")
	p.lacks(".bad")
	p.inspect("console-standby")
}
