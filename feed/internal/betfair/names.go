package betfair

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// maxUnnamed bounds the markets that are remembered as waiting for names.
const maxUnnamed = 100_000

// catalogueEntry is one market in a reply of listMarketCatalogue.
type catalogueEntry struct {
	ID    string `json:"marketId"`
	Name  string `json:"marketName"`
	Event struct {
		Name string `json:"name"`
	} `json:"event"`
	Competition struct {
		Name string `json:"name"`
	} `json:"competition"`
	Runners []struct {
		ID       json.Number `json:"selectionId"`
		Handicap json.Number `json:"handicap"`
		Name     string      `json:"runnerName"`
	} `json:"runners"`
}

// askForNames requests those of the markets that a message images or defines. A catch-up
// repeats few markets, so it also asks for all that an earlier link left unnamed.
func (d *Decoder) askForNames(e *feed.Envelope) {
	var ids []string
	for i := range e.Markets {
		c := &e.Markets[i]
		if !c.Image && !c.Roster {
			continue
		}
		id := string(c.ID)
		if c.Status == feed.Some(feed.Closed) {
			d.unnamed.Delete(id) // The catalogue has no closed market.
			continue
		}
		ids = append(ids, id)
		if d.unnamed.Len() < maxUnnamed {
			d.unnamed.Edit(id)
		}
	}
	if e.Resumes {
		ids = slices.AppendSeq(ids, d.unnamed.Keys())
	}
	if len(ids) > 0 {
		e.Requests = []feed.Request{{Topic: catalogueTopic, IDs: ids}}
	}
}

// Forget implements feed.Decoder.
func (d *Decoder) Forget(market string) { d.unnamed.Delete(market) }

// readCatalogue declares no loss when it fails, since no price depends on it.
func (d *Decoder) readCatalogue(p *feed.Payload) error {
	var entries []catalogueEntry
	if err := wire.Unmarshal(p.Data, &entries); err != nil {
		return fmt.Errorf("the market catalogue: %w", err)
	}
	e := feed.Envelope{Kind: feed.Aside, KnownOnly: true, KeepNames: true}
	for i := range entries {
		entries[i].describe(e.AddMarket())
		d.unnamed.Delete(entries[i].ID)
	}
	d.out = append(d.out, e)
	return nil
}

func (entry *catalogueEntry) describe(c *feed.MarketChange) {
	stated := func(text string) feed.Optional[string] { return feed.Optional[string]{Value: text, Set: text != ""} }
	c.ID = []byte(entry.ID)
	c.Details = &feed.MarketDetails{Name: stated(entry.Name), League: stated(entry.Competition.Name)}
	if entry.Event.Name != "" {
		nameEvent(c.Details, entry.Event.Name)
	}
	for _, r := range entry.Runners {
		c.AddSelection().Name = stated(r.Name)
		runner := runnerID{number(r.ID), number(r.Handicap)}
		runner.assign(c)
	}
	c.Invalid = "" // A runner that cannot be named costs only its name.
}

func number(n json.Number) wire.Value {
	if n == "" {
		return wire.Value{}
	}
	return wire.Value{Type: wire.Number, Text: []byte(n)}
}
