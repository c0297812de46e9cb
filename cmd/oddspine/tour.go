package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/market"
)

const (
	exampleMarket = demoFirst + ":m1"
	// exampleWait is shorter than the second provider may be silent.
	exampleWait = 2 * time.Second
)

// awaitExample returns the market that the tour shows, or nil if it is slow to come.
func awaitExample(ctx context.Context, n *node.Node) *market.Quote {
	ctx, cancel := context.WithTimeout(ctx, exampleWait)
	defer cancel()
	c, err := client.New(client.Config{URLs: []string{n.URL()}})
	if err != nil {
		return nil
	}
	sub, err := c.Subscribe(ctx, client.Filter{Markets: []string{exampleMarket}})
	if err != nil {
		return nil
	}
	defer sub.Close()
	for event := range sub.Events() {
		if event.Quote != nil {
			return event.Quote
		}
	}
	return nil
}

func (d *demo) printTour(w io.Writer, n *node.Node, cfg *node.Config, example *market.Quote) {
	program := "oddspine"
	url := ""
	ops := ""
	if self, _ := os.Executable(); strings.Contains(self, "go-build") {
		program = "go run ./cmd/oddspine"
	} else if len(os.Args) > 0 {
		program = os.Args[0]
	}
	if defaults := node.Defaults(); n.URL() != "http://"+defaults.Listen || n.OpsURL() != "http://"+defaults.OpsListen {
		url = " --url " + n.URL()
		ops = " --ops " + n.OpsURL()
	}
	fmt.Fprintf(w, `
Oddspine is serving simulated football odds from %[5]s and %[6]s. The feed %[9]s has
four bookmakers' odds on a basketball game and a horse race. In a browser:

  The live board:            %[4]s/
  The operators' console:    %[8]s/

The console has buttons that break a provider. In another terminal:

  Watch the prices move:     %[1]s watch%[2]s
  Watch the players' props:  %[1]s watch%[2]s --market-types player_total
  Read one quote:            curl %[4]s/v1/markets/%[7]s
  Ask if a bet would stand:  %[1]s check%[2]s --market %[7]s --selection h
  See the feeds' health:     %[1]s status%[3]s
`, program, url, ops, n.URL(), demoFirst, demoSecond, exampleMarket, n.OpsURL(), demoBooks)

	outcome := "Its markets are suspended until it is back in sync."
	if cfg.Matching.Enabled != config.Off {
		quote := "'" + n.URL() + "/v1/markets?canonical=true&limit=1'"
		event := "'" + n.URL() + "/v1/events?limit=1'"
		if example != nil {
			quote = n.URL() + "/v1/markets/" + example.Canonical
			event = n.URL() + "/v1/events/" + example.Event.ID
		}
		fmt.Fprintf(w, `
The football feeds spell teams differently. A canonical market joins the two, and follows one at a time:

  Watch them fail over:      %[1]s watch%[2]s --canonical
  Read one:                  curl %[5]s
  List the events:           curl %[4]s/v1/events
  Compare one's prices:      curl %[6]s
  Find value and arbitrage:  %[1]s watch%[2]s --opportunities
  Review what is unsure:     %[1]s map list%[3]s
`, program, url, ops, n.URL(), quote, event)
		outcome = fmt.Sprintf("Canonical markets that follow it suspend, move to %s,\nand return once %s has been quiet for %s.", demoSecond, demoFirst, cfg.Failover.Quiet)
		if cfg.Failover.Mode == "manual" {
			outcome = fmt.Sprintf("Move its canonical markets with\n'%s handoff%s --from %s'.", program, ops, demoFirst)
		}
	}
	fmt.Fprintf(w, "\nIn %s, %s goes down for %s. %s\nBoth football providers also misbehave now and then. Ctrl-C stops the demo.\n\n",
		d.outageAfter, demoFirst, d.outageFor, outcome)
}
