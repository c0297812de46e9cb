package apitest

// lines takes a main line from its opening into play.
func (r *tour) lines(all *stream) {
	r.exchange.send("delta", `{"id":"games","market_type":"total","line":"10.5","main":true,"period":"first_set","stat":"games",
		"bookmaker":"acme","bookmaker_name":"Acme","event":{"id":"match","sport":"tennis","home":"Ann Abbot","away":"Xi Xu","start":4102444800000},
		"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}`)
	r.exchange.send("delta", `{"id":"games","in_play":true}`)
	all.until(`"market":"exchange:games"`, `"in_play":true`)
	eventID := decode(r.call("GET /v1/markets/{id}", 200, "exchange:games")).(object)["event"].(object)["id"].(string)
	r.call("GET /v1/events/{id}/lines?last=1", 200, eventID)
}
