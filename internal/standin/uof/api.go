package uof

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Recovery is a request that was accepted.
type Recovery struct {
	Producer int
	// After is 0 for a full one.
	After int64
	class int
}

const marketDescriptions = `<market_descriptions response_code="OK">
<market id="1" name="1x2" groups="all|score"><outcomes><outcome id="1" name="{$competitor1}"/><outcome id="2" name="draw"/>
<outcome id="3" name="{$competitor2}"/></outcomes></market>
<market id="18" name="Total" groups="all|score"><outcomes><outcome id="12" name="over {total}"/><outcome id="13" name="under {total}"/>
</outcomes><specifiers><specifier name="total" type="decimal"/></specifiers></market>
</market_descriptions>`

const producerDescriptions = `<producers response_code="OK">
<producer id="1" name="LO" api_url="%[1]s/liveodds/" active="true" scope="live" stateful_recovery_window_in_minutes="600"/>
<producer id="3" name="Ctrl" api_url="%[1]s/pre/" active="true" scope="prematch" stateful_recovery_window_in_minutes="4320"/>
<producer id="6" name="VF" api_url="%[1]s/vf/" active="false" scope="virtual" stateful_recovery_window_in_minutes="180"/>
</producers>`

const fixtureDescription = `<fixtures_fixture xmlns="http://schemas.sportradar.com/sportsapi/v1/unified">
<fixture id=%q start_time="2027-01-15T08:00:00+00:00">
<tournament id="sr:tournament:5" name="Coast League"><sport id="sr:sport:1" name="Soccer"/></tournament>
<competitors><competitor id="sr:competitor:1" name=%q qualifier="home"/><competitor id="sr:competitor:2" name="Birchby" qualifier="away"/></competitors>
</fixture></fixtures_fixture>`

func (p *Provider) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, isNames bool, answer func(*http.Request) (int, string)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			status, body := p.guard(r, isNames, answer)
			if status == 0 {
				<-r.Context().Done()
				return
			}
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
	}
	route("GET /v1/users/whoami.xml", false, func(*http.Request) (int, string) {
		return http.StatusOK, fmt.Sprintf(`<bookmaker_details response_code="OK" bookmaker_id="%d" virtual_host=%q/>`, 7000+p.account, vhost(p.account))
	})
	route("GET /v1/descriptions/producers.xml", false, func(r *http.Request) (int, string) {
		return http.StatusOK, fmt.Sprintf(producerDescriptions, "https://"+r.Host+"/v1")
	})
	route("GET /v1/descriptions/en/markets.xml", true, func(*http.Request) (int, string) { return http.StatusOK, marketDescriptions })
	route("GET /v1/descriptions/en/variants.xml", true, func(*http.Request) (int, string) { return http.StatusOK, `<variant_descriptions/>` })
	route("GET /v1/sports/en/sport_events/{urn}/fixture.xml", true, func(r *http.Request) (int, string) {
		if urn := r.PathValue("urn"); urn == "sr:match:11" || urn == "sr:match:12" {
			return http.StatusOK, fmt.Sprintf(fixtureDescription, urn, p.homeName)
		}
		return http.StatusNotFound, `<response response_code="NOT_FOUND"/>`
	})
	route("POST /v1/liveodds/recovery/initiate_request", false, func(r *http.Request) (int, string) { return p.recover(Live, r) })
	route("POST /v1/pre/recovery/initiate_request", false, func(r *http.Request) (int, string) { return p.recover(Prematch, r) })
	route("POST /v1/liveodds/odds/events/{urn}/initiate_request", false, p.recoverEvent)
	return mux
}

func (p *Provider) recoverEvent(r *http.Request) (int, string) {
	query := r.URL.Query()
	status := http.StatusNotFound
	for _, m := range p.markets {
		if m.producer == Live && m.settlement == "" && r.PathValue("urn") == fmt.Sprint("sr:match:", m.match) {
			p.publish(m.key("odds_change", cmp.Or(query.Get("node_id"), "-")), m.oddsChange(fmt.Sprintf(" request_id=%q", query.Get("request_id"))))
			status = http.StatusAccepted
		}
	}
	return status, ""
}

// guard returns the status 0 for a call that is to hang.
func (p *Provider) guard(r *http.Request, isNames bool, answer func(*http.Request) (int, string)) (status int, body string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch given := r.Header.Get("x-access-token"); {
	case given != p.Token || p.refusal == WrongToken:
		status = http.StatusForbidden
		body = `<response response_code="FORBIDDEN"><message>Invalid token ` + given + `</message></response>`
	case p.refusal == RateLimited:
		status = http.StatusTooManyRequests
	case p.refusal == RecoveryFailing && r.Method == http.MethodPost:
		status = http.StatusServiceUnavailable
	case p.refusal == NamesHanging && isNames:
	default:
		return answer(r)
	}
	p.refusals++
	return status, body
}

// quotas are the requests allowed in each class's shorter window, which no test outlasts.
var quotas = [...]int{20, 4, 2}

func (p *Provider) recover(producer int, r *http.Request) (int, string) {
	query := r.URL.Query()
	id, idErr := strconv.ParseInt(query.Get("request_id"), 10, 64)
	after, afterErr := strconv.ParseInt(cmp.Or(query.Get("after"), "0"), 10, 64)
	age := time.Since(time.UnixMilli(after))
	if idErr != nil || afterErr != nil || r.ContentLength > 0 || query.Has("after") && (age < 0 || age > 600*time.Minute) {
		p.t.Errorf("a malformed recovery request: %s", r.URL)
		return http.StatusBadRequest, ""
	}
	asked := Recovery{Producer: producer, After: after}
	used := 0
	if age >= 24*time.Hour {
		asked.class = 2
	} else if age >= 30*time.Minute {
		asked.class = 1
	}
	for _, earlier := range p.recoveries {
		if earlier.class == asked.class {
			used++
		}
	}
	if used >= quotas[asked.class] {
		p.t.Errorf("a recovery request beyond the quota: %s", r.URL)
		return http.StatusTooManyRequests, ""
	}
	p.recoveries = append(p.recoveries, asked)
	if p.refusal != RecoveryHanging {
		p.replay(asked, fmt.Sprintf(` request_id="%d"`, id), cmp.Or(query.Get("node_id"), "-"))
	}
	return http.StatusAccepted, `<response response_code="ACCEPTED"/>`
}

// replay sends the least that a recovery may: only what has changed, and in a full
// one no settlements.
func (p *Provider) replay(r Recovery, request, node string) {
	p.subscribed[r.Producer] = true
	for _, m := range p.markets {
		switch {
		case m.producer != r.Producer || m.changedAt < r.After:
		case m.settlement == "":
			p.publish(m.key("odds_change", node), m.oddsChange(request))
		case r.After != 0:
			p.publish(m.key("bet_settlement", node), m.message("bet_settlement", ` certainty="2"`+request, m.settlement))
		}
	}
	p.publish("-.-.-.snapshot_complete.-.-.-."+node, fmt.Sprintf(`<snapshot_complete product="%d" timestamp="%d"%s/>`, r.Producer, now(), request))
}

// Recoveries returns the requests accepted so far.
func (p *Provider) Recoveries() []Recovery {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.recoveries)
}
