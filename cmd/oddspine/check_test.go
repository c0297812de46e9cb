package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/cli"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
)

// runClient runs a command against a scripted gateway.
func runClient(t *testing.T, cmd *cobra.Command, gateway http.Handler, args string) (stdout, stderr string, err error) {
	server := httptest.NewServer(gateway)
	defer server.Close()
	var out, notes strings.Builder
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetOut(&out)
	cmd.SetErr(&notes)
	cmd.SetArgs(append([]string{"--url", server.URL}, strings.Fields(args)...))
	err = cmd.ExecuteContext(t.Context())
	return out.String(), notes.String(), err
}

// oneMarketGateway has the market f:m, accepts any check of it, and passes on what it was asked.
func oneMarketGateway(asked chan<- market.Check) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/markets/{id}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("id") != "f:m" {
			httpx.Problem(w, http.StatusNotFound, "there is no market of that name")
			return
		}
		format, _ := odds.ParseFormat(r.FormValue("format"))
		back, _ := odds.Ratio(5, 2)
		lay, _ := odds.Ratio(3, 1)
		fmt.Fprintf(w, `{"market":"f:m","revision":7,"selections":[{"id":"h","back":[[%q]],"lay":[[%q]]}]}`,
			back.Text(format), lay.Text(format))
	})
	mux.HandleFunc("POST /v1/check", func(w http.ResponseWriter, r *http.Request) {
		var c market.Check
		verdict := market.Verdict{Reason: market.UnknownMarket}
		if json.NewDecoder(r.Body).Decode(&c) == nil && c.Market == "f:m" {
			verdict = market.Verdict{Accepted: true, Reason: market.OK, Revision: 7, Price: c.Price}
		}
		asked <- c
		httpx.JSON(w, http.StatusOK, verdict)
	})
	return mux
}

func TestCheckFillsInWhatIsLeftOut(t *testing.T) {
	for args, want := range map[string]string{
		"f:m h":                              "2.5 decimal exact 7",
		"f:m h --side lay --format american": "+200 american exact 7",
		"f:m h -110 --policy better":         "-110 american better 7",
		"--price -110 --revision 3 f:m h":    "-110 american exact 3",
		"--market f:m h 6/4":                 "6/4 fractional exact 7",
		"f:m h --policy any":                 " decimal any 7",
	} {
		asked := make(chan market.Check, 1)
		out, _, err := runClient(t, newCheckCommand(), oneMarketGateway(asked), args)
		if err != nil || !strings.HasPrefix(out, "accepted: ") {
			t.Fatalf("%s: %q, %v", args, out, err)
		}
		if c := <-asked; fmt.Sprintf("%s %s %s %d", c.Price, c.Format, c.Policy, c.Revision) != want {
			t.Errorf("%s asked %+v, want %s", args, c, want)
		}
	}
}

func TestCheckSaysNo(t *testing.T) {
	out, _, err := runClient(t, newCheckCommand(), oneMarketGateway(make(chan market.Check, 1)), "f:x h --json")
	if !errors.Is(err, cli.ErrNo) || !strings.Contains(out, `"accepted":false,"reason":"unknown_market"`) {
		t.Errorf("got %q, %v", out, err)
	}
	for _, args := range []string{"f:m", "f:m h evens?", "f:m h 2 --side up", "f:m h 2 -110", "f:m h --policy best", "f:m h 2 --price 3"} {
		_, _, err := runClient(t, newCheckCommand(), http.NotFoundHandler(), args)
		if !badinput.Is(err) {
			t.Errorf("%s gives %v", args, err)
		}
	}
}
