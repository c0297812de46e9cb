package oddsapi

import (
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	// scoresMaxAgeMS is how long scores are shown without another poll of them.
	scoresMaxAgeMS = 5 * 60 * 1000
	maxScores      = 10_000
	maxScoreBytes  = 64
)

// scoreboard is a sport's last poll of scores. They reach its markets with their next poll.
type scoreboard struct {
	AtMS int64 `json:"at_ms"`
	// ByEvent has scores such as 3-1, with the home side's first.
	ByEvent map[string]string `json:"by_event"`
}

// score may be called on nil, and returns "" if there is none.
func (s *scoreboard) score(eventID []byte, nowMS int64) string {
	if s == nil || nowMS-s.AtMS > scoresMaxAgeMS {
		return ""
	}
	return s.ByEvent[string(eventID)]
}

// readScores counts in a report what it cannot read. No price depends on a score.
func readScores(p *feed.Payload, report *feed.Report) scoreboard {
	board := scoreboard{AtMS: p.Time, ByEvent: map[string]string{}}
	var in wire.Reader
	in.Reset(p.Data)
	for range in.Array() {
		id, score, ok := readScore(&in)
		if !ok || len(board.ByEvent) == maxScores {
			report.Omit("unreadable_score", fmt.Sprintf("%s: event %.60q", p.Stream, id))
		} else if score != "" {
			board.ByEvent[id] = score
		}
	}
	if err := in.Close(); err != nil {
		report.Omit("unreadable_score", p.Stream+": "+err.Error())
	}
	return board
}

// readScore gives an empty score for a game that has not started.
func readScore(in *wire.Reader) (id, score string, ok bool) {
	var home, away string
	byTeam := map[string]string{}
	for key := range in.Object() {
		switch string(key) {
		case "id":
			id = string(readText(in))
		case "home_team":
			home = string(readText(in))
		case "away_team":
			away = string(readText(in))
		case "scores":
			readTeamScores(in, byTeam)
		}
	}
	if len(byTeam) == 0 {
		return id, "", true
	}
	score = byTeam[home] + "-" + byTeam[away]
	return id, score, byTeam[home] != "" && byTeam[away] != "" && len(score) <= maxScoreBytes
}

func readTeamScores(in *wire.Reader, byTeam map[string]string) {
	if in.Peek() != wire.Array {
		return
	}
	for range in.Array() {
		var team, score string
		for key := range in.Object() {
			switch string(key) {
			case "name":
				team = string(readText(in))
			case "score":
				score = string(readText(in))
			}
		}
		byTeam[team] = score
	}
}
