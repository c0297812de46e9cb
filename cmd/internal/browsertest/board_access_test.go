package browsertest

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/internal/web"
)

func TestBoardAsksForATokenAndFillsUp(t *testing.T) {
	const key = "a-key-that-may-only-look"
	config := filepath.Join(t.TempDir(), "oddspine.yaml")
	must(t, os.WriteFile(config, []byte("auth:\n  keys:\n    - name: viewer\n      key: "+key+"\n      check: false\n"), 0o600))
	north := startDesk(t, "north")
	p := openPage(t, startProgram(t, "serve", "--config", config, "--feed", north.feed, "--ttl", "1m", "--no-matching").url)
	p.tolerate("status of 401", "WebSocket connection to")

	p.focused("#token")
	p.press("not-the-key-at-all" + kb.Enter)
	p.waitText(".token", "The token was refused")
	p.inspect("board-token")
	p.click("#token")
	p.press(key + kb.Enter)
	p.waitText(".list", "No markets yet")
	p.screenshot("board-empty")

	for i := range 40 {
		north.add(deskMatch("m"+strconv.Itoa(i), i, "York", "Bath", "2", "3", "4"))
	}
	p.has(`[data-markets="40"]`)
	p.click(".price")
	p.waitText(".totals", "Your token does not allow checks")
	p.keepPlace(func() { north.add(deskMatch("early", -1, "Ely", "Rye", "2", "3", "4")) })
	p.inspect("board-signed-in")

	p.click("#sign-out")
	p.click("#token")
	p.press(key + kb.Enter)
	p.waitText(".slip", "Nothing on the slip")

	p.do(chromedp.Reload())
	p.has(".market-row")
	for _, address := range append(p.requested(), eval[string](p, "location.href")) {
		if strings.Contains(address, key) {
			t.Errorf("the token went into %s", address)
		}
	}
	p.click("#sign-out")
	p.wait(`$("#token") && !$(".price") && sessionStorage.length === 0`)
}

// keepPlace wants the rows in sight to stay where they are when a market appears above them.
func (p *page) keepPlace(addAbove func()) {
	p.t.Helper()
	const row = `[data-market="north:m20"]`
	eval[float64](p, `$(".rows").scrollTop = 1500`)
	p.has(row)
	top := eval[float64](p, fmt.Sprintf("$(%q).getBoundingClientRect().top", row))
	addAbove()
	p.has(`[data-markets="41"]`)
	p.wait(fmt.Sprintf("$(%q)?.getBoundingClientRect().top === %v", row, top))
}

// showReplay plays what the service has served so far, behind a proxy that gives it a path.
func (b board) showReplay() {
	address := "127.0.0.1:" + testenv.Port(b.t)
	player := b.service.command("replay", "--serve", "--from", "-1h", "--speed", "1", "--listen", address, "--ops", b.service.ops)
	out, err := player.StderrPipe()
	must(b.t, err)
	must(b.t, player.Start())
	b.t.Cleanup(func() { _, _ = player.Process.Kill(), player.Wait() }) // It ends by being killed.
	giveUp := time.AfterFunc(waitTimeout, func() { out.Close() })
	for lines := bufio.NewScanner(out); !strings.Contains(lines.Text(), "Waiting for"); {
		if !lines.Scan() {
			b.t.Fatal("the replay never began to serve")
		}
	}
	giveUp.Stop()

	mux := http.NewServeMux()
	mux.Handle("/v1/", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}))
	mux.Handle("/", web.Board)
	proxy := httptest.NewServer(http.StripPrefix("/odds", mux))
	b.t.Cleanup(proxy.Close)

	p := openPage(b.t, proxy.URL+"/odds/")
	p.waitText(".shell > .notice", "This is a replay")
	p.waitText("#connection", "Replay")
	// The replay suspends its markets as the tests did, so a price is picked in the moment that it is found.
	p.wait(`$(".leg") || $('.price[data-usable="true"]')?.click()`)
	p.waitText(".totals", "A replay takes no checks")
	p.screenshot("board-replay")
}
