//go:build unix

package browsertest

import (
	"syscall"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/nats-io/nats-server/v2/server"
)

func startNATS(t *testing.T) (url string) {
	t.Helper()
	nats, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	must(t, err)
	nats.Start()
	t.Cleanup(func() { nats.Shutdown(); nats.WaitForShutdown() })
	if !nats.ReadyForConnections(waitTimeout) {
		t.Fatal("NATS did not start")
	}
	return nats.ClientURL()
}

func TestTheConsoleShowsEveryShardUntilTheyAgree(t *testing.T) {
	nats := startNATS(t)
	first := startProgram(t, "serve", "--nats", nats, "--role", "writer", "--feed", oneMatch(t, "acme", "York", "Bath"))
	east := startProgram(t, "serve", "--nats", nats, "--role", "writer", "--shard", "east", "--feed", oneMatch(t, "zenith", "Ely", "Rye"))
	gateway := startProgram(t, "serve", "--nats", nats, "--role", "gateway")
	writer, other := openPage(t, first.ops), openPage(t, gateway.ops)
	other.tolerate("status of 409")
	other.wait(`$$("#shards .badge.good").length === 2`)
	writer.waitText("#verdict", "All is well")

	east.kill()
	writer.waitText("#verdict", "Shard east does not answer")
	writer.click("#stop")
	fill(writer, "reason", "a drill"+kb.Tab+"night shift"+kb.Enter)
	writer.waitText("dialog", "Betting may still be open. Shard east did not confirm")
	writer.press(kb.Escape)
	east.start()
	for _, p := range []*page{writer, other} {
		p.waitText("#verdict", "Betting is stopped on some shards only")
		p.waitText("#shards [data-key=east]", "Taking bets")
		p.waitText("#shards [data-key=main]", "Stopped")
	}
	writer.inspect("console-shards")
	other.inspect("console-gateway")

	// Another operator finishes the job from the gateway, and the first repeats theirs.
	other.click("#stop-rest")
	fill(other, "by", "day shift"+kb.Enter)
	writer.waitText("#verdict", "All betting is stopped")
	first.operate("hold", "--everything", "--by", "night shift", "--reason", "again")
	writer.wait(`await fetch("admin/holds").then((r) => r.json()).then(({holds}) => holds.length === 1 && holds[0].reason === "a drill")`)

	// The release fails only after its dialog has been closed.
	must(t, east.process.Signal(syscall.SIGSTOP))
	writer.click("#release-all")
	fill(writer, "reason", "the drill is over"+kb.Enter+kb.Escape)
	writer.waitText("#toast", "“Release everywhere” failed. Betting may still be stopped. Shard east did not confirm")
	east.kill()
	east.start()
	writer.waitText("#shards [data-key=east]", "Stopped")
	writer.waitText("#verdict", "Betting is stopped on some shards only")

	other.click("#release-all")
	fill(other, "reason", "the drill is over"+kb.Enter)
	writer.waitText("#verdict", "All is well")
	writer.lacks("#shards")
}
