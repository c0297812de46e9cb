package uof

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// The events' first facts, which the cached routes go on giving.
const (
	firstHome = "Aldmoor"
	// FirstStart is every match's, in Unix milliseconds.
	FirstStart = 1_800_000_000_000
	// firstBulkMatch numbers the matches of a Bulk.
	firstBulkMatch = 1000
	season         = 91
)

const (
	tournament     = `<tournament id="sr:tournament:5" name="Coast League"><sport id="sr:sport:1" name="Soccer"/></tournament>`
	tournamentInfo = `<tournament_info>` + tournament + `<season id="sr:season:91" name="Coast League 2027"/></tournament_info>`

	outrightVariant = `<market_descriptions><market id="534" name="Coast League - Winner" variant="pre:markettext:5"><outcomes>
<outcome id="pre:outcometext:1" name="Aldmoor"/><outcome id="pre:outcometext:2" name="Birchby"/></outcomes></market></market_descriptions>`
)

// describeMatch gives each match of a Bulk its own teams and start.
func describeMatch(element, urn, home string, start int64) string {
	away := "Birchby"
	if n, err := strconv.Atoi(strings.TrimPrefix(urn, "sr:match:")); err == nil && n >= firstBulkMatch {
		home = teamName(2 * n)
		away = teamName(2*n + 1)
		start += int64(n%100) * time.Hour.Milliseconds()
	}
	return fmt.Sprintf(`<%s id=%q scheduled=%q>%s<competitors><competitor id="sr:competitor:1" name=%q qualifier="home"/>
<competitor id="sr:competitor:2" name=%q qualifier="away"/></competitors></%[1]s>`,
		element, urn, time.UnixMilli(start).UTC().Format(time.RFC3339), tournament, home, away)
}

// teamName spells a number in syllables.
func teamName(n int) string {
	name := "X"
	for _, digit := range strconv.Itoa(n) {
		name += strings.Fields("al bur cam dor esk fen gil hop ing jut")[digit-'0']
	}
	return name
}

func (p *Provider) fixture(r *http.Request) (int, string) {
	p.fixtureCalls++
	urn := r.PathValue("urn")
	var match string
	switch file := r.PathValue("file"); {
	case file == "fixture.xml" && strings.HasPrefix(urn, "sr:season:"):
		return http.StatusOK, tournamentInfo
	case file == "fixture.xml":
		match = describeMatch("fixture", urn, firstHome, FirstStart)
	case file == "fixture_change_fixture.xml" && strings.HasPrefix(urn, "sr:match:"):
		match = describeMatch("fixture", urn, p.homeName, p.start)
	default:
		return http.StatusNotFound, `<response response_code="NOT_FOUND"/>`
	}
	return http.StatusOK, `<fixtures_fixture xmlns="http://schemas.sportradar.com/sportsapi/v1/unified">` + match + `</fixtures_fixture>`
}

// schedule lists the matches of the Bulk, which are all pre-match.
func (p *Provider) schedule(r *http.Request) (int, string) {
	if r.PathValue("kind") == "live" {
		return http.StatusOK, "<schedule>" + describeMatch("sport_event", "sr:match:11", firstHome, FirstStart) + "</schedule>"
	}
	start, startErr := strconv.Atoi(r.URL.Query().Get("start"))
	limit, limitErr := strconv.Atoi(r.URL.Query().Get("limit"))
	if startErr != nil || limitErr != nil || limit > 1000 {
		return http.StatusBadRequest, ""
	}
	page := []byte("<schedule>")
	for i := start; i < min(start+limit, p.bulk.Matches); i++ {
		page = append(page, describeMatch("sport_event", fmt.Sprint("sr:match:", firstBulkMatch+i), firstHome, FirstStart)...)
	}
	return http.StatusOK, string(page) + "</schedule>"
}

// FixtureCalls counts the calls for one event's fixture.
func (p *Provider) FixtureCalls() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fixtureCalls
}

// ChangeFixture changes the live match's home side and start, and announces that.
func (p *Provider) ChangeFixture(home string, start int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.markets[0]
	p.homeName = home
	p.start = start
	p.send(m, "fixture_change", m.message("fixture_change", fmt.Sprintf(` start_time="%d"`, start), ""))
}
