package main

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/badinput"
)

// opportunityGateway has two opportunities, and passes on the request.
func opportunityGateway(requests chan<- string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer ws.Close()
		_, request, _ := ws.ReadMessage()
		requests <- string(request)
		_ = ws.WriteMessage(websocket.TextMessage, []byte(`[{"type":"opportunity","id":"a","edge":"0.01000000","feeds":["f"]},`+
			`{"type":"opportunity","id":"b","edge":"0.02000000","feeds":["f"]},{"type":"opportunity","id":"expired","edge":"0.50000000","feeds":["g"]},`+
			`{"type":"synced"},{"type":"heartbeat","time":2,"expires":{"f":3600000,"g":1}}]`))
		_, _, _ = ws.ReadMessage()
	}
}

func TestWatchSendsItsSettingsAndPrintsUsableOpportunities(t *testing.T) {
	const flags = "--opportunities --kind value --min-edge 0.01 --reference f/b,f/a --method shin --max-age 30s --stake 50 --outliers --bookmaker f/c "
	for args, want := range map[string]string{"--once": "b a", "--once --count 1": "b", "--count 2": "a b"} {
		requests := make(chan string, 1)
		out, _, err := runClient(t, newWatchCommand(), opportunityGateway(requests), flags+args)
		got := regexp.MustCompile(`(?m)^\{"type":"opportunity","id":"(\w+)".*\n`).ReplaceAllString(out, "$1 ")
		if err != nil || got != want+" " {
			t.Errorf("%s gives %v and %q", args, err, got)
		}
		const settings = `"view":"opportunities","bookmakers":["f/c"],"reference":["f/b","f/a"],"method":"shin","max_age_ms":30000,` +
			`"stake":"50","kind":"value","min_edge":"0.01","outliers":true`
		if request := <-requests; !strings.Contains(request, settings) {
			t.Errorf("%s sends %s", args, request)
		}
	}
}

func TestWatchPrintsAWithdrawalAndItsCause(t *testing.T) {
	var out, notes strings.Builder
	updates := []opportunityUpdate{{Event: client.Event{Kind: client.Expired, Feed: "f"}}, {Event: client.Event{Kind: client.Removed, Market: "a"}}}
	err := printOpportunities(&out, &notes, slices.Values(updates))
	if err != nil || out.String() != `{"type":"withdrawn","id":"a"}`+"\n" || !strings.Contains(notes.String(), "feed f expired") {
		t.Errorf("got %v, %q and %q", err, &out, &notes)
	}
}

func TestWatchNamesAWrongSetting(t *testing.T) {
	for args, want := range map[string]string{
		"--min-edge 0.1": "needs --opportunities", "--opportunities --kind arb": "kind", "--opportunities --stake 0": "stake", "--opportunities --sources": "--sources",
	} {
		if _, _, err := runClient(t, newWatchCommand(), http.NotFoundHandler(), args); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", args, err)
		}
	}
}

func TestTheDemosBookmakersHaveArbitragesAndValueBetsThatComeAndGo(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	c, err := client.New(client.Config{URLs: []string{startProcess(ctx, t, "demo").URL}})
	if err != nil {
		t.Fatal(err)
	}
	watch, err := c.WatchOpportunities(ctx, client.Filter{Sports: []string{"basketball"}}, client.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	defer watch.Close()
	kinds, gone := map[string]string{}, map[string]bool{}
	for id, o := range watch.Changes() {
		if o != nil {
			kinds[id] = o.Kind
		} else {
			gone[kinds[id]] = true
		}
		if gone["arbitrage"] && gone["value"] {
			return
		}
	}
	t.Errorf("of %v, these kinds came and went: %v", kinds, gone)
}
