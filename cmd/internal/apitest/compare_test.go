package apitest

import (
	"fmt"
	"net/url"
	"strings"
	"time"
)

const (
	settings       = "bookmakers=past,bookmaker,exchange&reference=past&method=shin&max_age_ms=31536000000&stake=2"
	settingsAsKeys = `"bookmakers":["bookmaker"],"reference":["bookmaker/a"],"method":"power","max_age_ms":600000,"stake":"2"`
	filters        = "feeds=bookmaker&sports=baseball&leagues=MLB&market_types=player_total&stats=hits&periods=first_5_innings&main=true&status=open&in_play=false"
)

// rivalProp is one bookmaker's market on a player, with every optional field of a leg.
func rivalProp(bookmaker, rule, over, under string) string {
	return fmt.Sprintf(`{"id":"%s","name":"Hits","market_type":"player_total","line":"2","stat":"hits","participant":"Bo Day","period":"first_5_innings",
		"main":true,"bookmaker":"%[1]s","bookmaker_name":"%[1]s","updated_at":%d,"link":"https://acme.example/bo","rules":[%s],"size_unit":"USD",
		"event":{"id":"h","sport":"baseball","league":"MLB","home":"Chicago Cubs","away":"Miami Marlins","start":4102444800000,"score":"0-0"},
		"selections":[{"id":"o","name":"Over","back":[[%q,"50"]]},{"id":"u","name":"Under","back":[[%q,"50"]]}]}`,
		bookmaker, time.Now().UnixMilli(), rule, over, under)
}

func (r *tour) comparisons(books *provider) {
	opportunities, compared := r.dial(""), r.dial("")
	opportunities.send(`{"op":"subscribe","id":"a","view":"opportunities","kind":"arbitrage","min_edge":0.01,"outliers":true,` + settingsAsKeys + `}`)
	compared.send(`{"op":"subscribe","id":"a","view":"compare",` + settingsAsKeys + `}`)
	books.send("delta", strings.Join([]string{
		rivalProp("a", "", "1.9", "1.9"), rivalProp("b", "", "1.9", "1.9"), rivalProp("c", "", "1.9", "1.9"), rivalProp("d", `"absent_fair_price"`, "3", "1.4"),
	}, ","))
	opportunities.until(`"type":"opportunity"`, `"outlier":true`, `"rules_differ":true`, `"push":true`)
	compared.until(`"type":"comparison"`, `"outlier":true`, `"stale_at"`)
	r.events("view=opportunities&kind=arbitrage&min_edge=0.01&outliers=true&" + settings).until(`"type":"opportunity"`)

	quote := decode(r.call("GET /v1/markets/{id}", 200, "bookmaker:a")).(object)
	eventID := quote["event"].(object)["id"].(string)
	narrowed := fmt.Sprintf("%s&%s&markets=%s&events=%s&depth=1&limit=1", filters, settings, url.QueryEscape(quote["canonical"].(string)), url.QueryEscape(eventID))
	r.call("GET /v1/events/{id}?"+settings, 200, eventID)
	r.call("GET /v1/compare?after=a&"+narrowed, 200)
	r.call("GET /v1/opportunities?kind=value&min_edge=0&outliers=true&"+narrowed, 200)
	for _, format := range formats {
		r.call("GET /v1/compare?format="+format, 200)
		r.call("GET /v1/opportunities?outliers=true&format="+format, 200)
	}
	r.call("GET /v1/compare?method=mean", 400)
	r.call("GET /v1/opportunities?after=a", 400)

	books.send("delta", `{"id":"d","status":"suspended"}`)
	opportunities.until(`"type":"withdrawn"`)
	// The recording has this market too, at another price.
	books.send("delta", `{"id":"runs","market_type":"total","line":"8.5",
		"event":{"id":"g","sport":"baseball","league":"MLB","home":"Boston Red Sox","away":"New York Mets","start":4102444800000},
		"selections":[{"id":"o","name":"Over","price":"2.2"},{"id":"u","name":"Under","price":"1.7"}]}`)
	r.events("view=opportunities").until(`"type":"opportunity"`, `"recorded":true`)
}
