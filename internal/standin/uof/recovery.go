package uof

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Recovery is a request that was accepted.
type Recovery struct {
	Producer int
	// After is 0 for a full one.
	After int64
	class int
}

// Bulk makes the pre-match producer's recoveries large. Its markets are not in the Truth.
type Bulk struct {
	// The totals of so many matches are sent, again and again, up to Bytes.
	Matches, MarketsEach int
	Bytes                int64
	BytesPerSecond       int64
}

// quotas are the requests allowed to a producer in each class's shorter window, which no test outlasts.
var quotas = [...]int{20, 4, 2}

func (p *Provider) recover(r *http.Request) (int, string) {
	query := r.URL.Query()
	extra, _ := strconv.Atoi(strings.TrimPrefix(r.PathValue("folder"), "extra")) // It is 0 for the other two.
	producer := cmp.Or(map[string]int{"liveodds": Live, "pre": Prematch}[r.PathValue("folder")], extra)
	id, idErr := strconv.ParseInt(query.Get("request_id"), 10, 64)
	after, afterErr := strconv.ParseInt(cmp.Or(query.Get("after"), "0"), 10, 64)
	age := time.Since(time.UnixMilli(after))
	if p.replaying || producer == 0 || idErr != nil || afterErr != nil || r.ContentLength > 0 || query.Has("after") && (age < 0 || age > 600*time.Minute) {
		p.t.Errorf("a recovery request that the provider does not take: %s", r.URL)
		return http.StatusBadRequest, ""
	}
	asked := Recovery{Producer: producer, After: after}
	if age >= 24*time.Hour {
		asked.class = 2
	} else if age >= 30*time.Minute {
		asked.class = 1
	}
	used := 0
	for _, earlier := range p.recoveries {
		if earlier.class == asked.class && earlier.Producer == producer {
			used++
		}
	}
	if used >= quotas[asked.class] {
		p.refusals++
		return http.StatusTooManyRequests, ""
	}
	p.recoveries = append(p.recoveries, asked)
	if p.refusal != RecoveryHanging {
		p.answer(asked, fmt.Sprintf(` request_id="%d"`, id), cmp.Or(query.Get("node_id"), "-"))
	}
	return http.StatusAccepted, `<response response_code="ACCEPTED"/>`
}

// answer sends the least that a recovery may: only what has changed, and in a full
// one no settlements.
func (p *Provider) answer(r Recovery, request, node string) {
	p.subscribed[r.Producer] = true
	for _, m := range p.markets {
		if m.producer == r.Producer && m.match == season {
			p.publish(m.key("fixture_change", node), m.message("fixture_change", ` change_type="1"`+request, ""))
		}
		switch {
		case m.producer != r.Producer || m.changedAt < r.After:
		case m.settlement == "":
			p.publish(m.key("odds_change", node), m.oddsChange(request))
		case r.After != 0:
			p.publish(m.key("bet_settlement", node), m.message("bet_settlement", ` certainty="2"`+request, m.settlement))
		}
	}
	complete := func() {
		p.publish("-.-.-.snapshot_complete.-.-.-."+node, fmt.Sprintf(`<snapshot_complete product="%d" timestamp="%d"%s/>`, r.Producer, now(), request))
	}
	if bulk := p.bulk; r.Producer == Prematch && bulk.Bytes > 0 {
		p.running.Go(func() { p.sendBulk(bulk, request, node, complete) })
	} else {
		complete()
	}
}

// sendBulk keeps to its rate whatever the customer does, as the provider would.
func (p *Provider) sendBulk(b Bulk, request, node string, complete func()) {
	var bodies [16]string
	for i := range bodies {
		bodies[i] = totals(b.MarketsEach, i)
	}
	began := time.Now()
	for i, sent := 0, int64(0); sent < b.Bytes && p.t.Context().Err() == nil; i++ {
		time.Sleep(time.Until(began.Add(time.Duration(float64(sent) / float64(b.BytesPerSecond) * float64(time.Second)))))
		m := &market{producer: Prematch, match: firstBulkMatch + i%b.Matches}
		message := m.message("odds_change", request, bodies[(i+i/b.Matches)%len(bodies)])
		sent += int64(len(message))
		p.mu.Lock()
		p.publish(m.key("odds_change", node), message)
		p.mu.Unlock()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bulkTook = time.Since(began)
	complete()
}

// totals is the body of an odds_change, whose prices differ with the version.
func totals(lines, version int) string {
	body := []byte(`<sport_event_status status="0" match_status="0"/><odds>`)
	for line := range lines {
		body = fmt.Appendf(body, `<market status="1" id="18" specifiers="total=%d.5"><outcome id="12" odds="1.%02d" probabilities="0.%d" active="1"/>`+
			`<outcome id="13" odds="2.%02[2]d" probabilities="0.%[3]d" active="1"/></market>`, line, 1+(version+line)%99, 1_000_000+(version*7919+line*104729)%9_000_000)
	}
	return string(body) + "</odds>"
}

// Enlarge applies to the recoveries that are asked for from now on.
func (p *Provider) Enlarge(b Bulk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bulk = b
}

// BulkTook returns how long the last large recovery took to send, or 0 until one has been.
func (p *Provider) BulkTook() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bulkTook
}

// Recoveries returns the requests accepted so far.
func (p *Provider) Recoveries() []Recovery {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.recoveries)
}
