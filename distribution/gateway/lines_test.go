package gateway

import (
	"fmt"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market"
)

// Lines knows one event that is gone, whose one line has the request as its feed.
func (*writer) Lines(request log.LinesRequest, reply func(*market.Lines, error)) {
	if request.Query.Event != "c:main:gone" {
		reply(nil, market.ErrNoHistory)
		return
	}
	reply(&market.Lines{Event: request.Query.Event, Lines: []market.MainLine{{Bet: market.Bet{Feed: fmt.Sprint(request)}}}}, nil)
}

func TestLinesAreAskedOfTheWriterWithinTheTokensLimits(t *testing.T) {
	r, _ := matchedRig(t)
	soccer := bearer(with(jwt.MapClaims{"feeds": []string{"f"}, "sports": []string{"soccer"}}))
	r.expect("GET /v1/events/c:main:gone/lines?bookmaker=f/a&market_type=total&last=5", soccer, 200,
		`{{c:main:gone [f/a] [total] { 0 0 [] 0 5 0 true}} [f] [soccer]}`)
	r.expect("GET /v1/events/c:main:e/lines", onlyF, 200, `{"event":"c:main:e","lines":[]}`)
	r.expect("GET /v1/events/c:main:e/lines", bearer(with(jwt.MapClaims{"feeds": []string{"none"}})), 404, "there is no history")
	r.expect("GET /v1/events/c:main:e%2Flines", onlyF, 404, "there is no event")
	for query, part := range map[string]string{"market_type=win": "market_type is", "selection=h": "selection", "from=9&to=8": "to is before"} {
		r.expect("GET /v1/events/c:main:e/lines?"+query, onlyF, 400, part)
	}
}
