package uof

import (
	"cmp"
	"fmt"
	"net/http"
)

const marketDescriptions = `<market_descriptions response_code="OK">
<market id="1" name="1x2" groups="all|score"><outcomes><outcome id="1" name="{$competitor1}"/><outcome id="2" name="draw"/>
<outcome id="3" name="{$competitor2}"/></outcomes></market>
<market id="18" name="Total" groups="all|score"><outcomes><outcome id="12" name="over {total}"/><outcome id="13" name="under {total}"/>
</outcomes><specifiers><specifier name="total" type="decimal"/></specifiers></market>
<market id="534" name="Championship free text market" groups="all"/>
</market_descriptions>`

const producerDescriptions = `<producers response_code="OK">
<producer id="1" name="LO" api_url="%[1]s/liveodds/" active="true" scope="live" stateful_recovery_window_in_minutes="600"/>
<producer id="3" name="Ctrl" api_url="%[1]s/pre/" active="true" scope="prematch" stateful_recovery_window_in_minutes="4320"/>
<producer id="6" name="VF" api_url="%[1]s/vf/" active="false" scope="virtual" stateful_recovery_window_in_minutes="180"/>
%[2]s</producers>`

// extraProducer takes the API's address and a number.
const extraProducer = `<producer id="%[2]d" api_url="%[1]s/extra%[2]d/" active="true" scope="virtual" stateful_recovery_window_in_minutes="600"/>`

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
		base, extras := "https://"+r.Host+"/v1", ""
		for _, producer := range p.extras {
			extras += fmt.Sprintf(extraProducer, base, producer)
		}
		return http.StatusOK, fmt.Sprintf(producerDescriptions, base, extras)
	})
	route("GET /v1/descriptions/en/markets.xml", true, func(*http.Request) (int, string) { return http.StatusOK, marketDescriptions })
	route("GET /v1/descriptions/en/variants.xml", true, func(*http.Request) (int, string) { return http.StatusOK, `<variant_descriptions/>` })
	route("GET /v1/sports/en/sport_events/{urn}/{file}", true, p.fixture)
	route("GET /v1/sports/en/schedules/{kind}/schedule.xml", true, p.schedule)
	// A producer serves its own variants.
	mux.Handle("GET /v1/descriptions/en/markets/534/variants/pre:markettext:5", http.RedirectHandler("/v1/pre/variants/5", http.StatusMovedPermanently))
	route("GET /v1/pre/variants/5", true, func(*http.Request) (int, string) { return http.StatusOK, outrightVariant })
	route("POST /v1/{folder}/recovery/initiate_request", false, p.recover)
	route("POST /v1/liveodds/odds/events/{urn}/initiate_request", false, p.recoverEvent)
	return mux
}

func (p *Provider) recoverEvent(r *http.Request) (int, string) {
	query := r.URL.Query()
	status := http.StatusNotFound
	for _, m := range p.markets {
		if m.producer == Live && m.settlement == "" && r.PathValue("urn") == m.urn() {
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
