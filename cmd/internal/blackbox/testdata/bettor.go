// Bettor is built with the Go client of the last release. It follows a market through some
// changes, has a bet accepted, and reads the market's history.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/market"
)

func main() {
	ctx := context.Background()
	id := os.Args[2]
	c, err := client.New(client.Config{URLs: []string{os.Args[1]}})
	if err != nil {
		log.Fatal(err)
	}
	sub, err := c.Subscribe(ctx, client.Filter{})
	if err != nil {
		log.Fatal(err)
	}
	revisions := map[uint64]bool{}
	for range sub.Events() {
		q, usable := sub.Usable(id, "h")
		if !usable {
			continue
		}
		revisions[q.Revision] = true
		check := market.Check{Market: id, Selection: "h", Price: q.Selection("h").Back[0].Price.String(), Revision: q.Revision}
		if verdict, err := c.Check(ctx, check); err != nil || !verdict.Accepted || len(revisions) < 2 {
			continue
		}
		if history, err := c.History(ctx, market.HistoryQuery{Market: id}); err == nil && len(history.Points) > 0 {
			fmt.Println("accepted")
			return
		}
	}
	log.Fatal(sub.Err())
}
