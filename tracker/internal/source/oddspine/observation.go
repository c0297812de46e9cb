package oddspine

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/tracker/internal/link"
)

// phase is how a market stands for someone who would bet on it. It is stored.
type phase string

const (
	open      phase = "open"
	suspended phase = "suspended"
	settled   phase = "settled"
	missing   phase = "missing"
	// unsure is an open market that may or may not have expired. It is never stored.
	unsure phase = "unsure"
)

// observation is what a poll or the stream made of a market.
type observation struct {
	phase             phase
	at                time.Time
	revision          uint64
	title, feed, line string
	// details are the reasons for a suspension, the results, or the prices.
	details []string
	// offers is empty unless the market is open.
	offers []offer
	// quote is set only by a poll.
	quote *market.Quote
}

// offer is a usable best back price.
type offer struct {
	id, name string
	price    odds.Price
}

// observeStatus judges a quote as if it were in date, and leaves out its prices.
func observeStatus(q *market.Quote) observation {
	s := observation{phase: suspended, at: time.Now(), revision: q.Revision, title: title(q), feed: q.Feed, line: q.Line}
	isActive := func(s market.Selection) bool { return s.Status == market.SelectionActive }
	switch {
	case q.Status == market.Closed:
		if s.details = results(q); len(s.details) > 0 {
			s.phase = settled
		} else {
			s.details = []string{"closed, with no result yet"}
		}
	case q.Status != market.Open:
		s.details = []string{strings.ReplaceAll(q.Reasons.String(), ",", ", ")}
	case !slices.ContainsFunc(q.Selections, isActive):
		s.details = []string{"no selection is active"}
	default:
		s.phase = open
	}
	return s
}

// observe judges a quote that came with a Date. That is rounded down, so the
// gateway's clock stood somewhere within the second after it.
func observe(q *market.Quote, date time.Time) observation {
	s := observeStatus(q)
	s.quote = q
	latest := date.Add(time.Second)
	switch {
	case s.phase != open:
	case q.ExpiresAt <= date.UnixMilli():
		s.phase = suspended
		s.details = []string{"the prices have expired"}
	case q.ExpiresAt <= latest.UnixMilli():
		s.phase = unsure
	default:
		for _, selection := range q.Selections {
			if q.Usable(selection.ID, latest) && len(selection.Back) > 0 {
				o := offer{selection.ID, name(selection), selection.Back[0].Price}
				s.offers = append(s.offers, o)
				s.details = append(s.details, o.name+" "+o.price.String())
			}
		}
	}
	return s
}

func title(q *market.Quote) string {
	text := strings.TrimSpace(cmp.Or(q.Name, q.Market) + " " + lineUnlessNamed(q))
	if q.Event.Name == "" || q.Event.Name == q.Name {
		return text
	}
	return q.Event.Name + ": " + text
}

func lineUnlessNamed(q *market.Quote) string {
	if strings.Contains(q.Name, q.Line) {
		return ""
	}
	return q.Line
}

func name(s market.Selection) string { return link.Line(cmp.Or(s.Name, s.ID), 60) }

// results has the winners first, so that they are never cut from a preview.
func results(q *market.Quote) (results []string) {
	for _, status := range []market.SelectionStatus{market.SelectionWon, market.SelectionPlaced, market.SelectionVoid, market.SelectionLost} {
		for _, s := range q.Selections {
			if s.Status == status {
				results = append(results, name(s)+": "+status.String())
			}
		}
	}
	return results
}

// preview joins as many details as fit whole: half a price is a wrong price.
func preview(details []string) string {
	const separator, more = "; ", "; …"
	if whole := strings.Join(details, separator); utf8.RuneCountInString(whole) <= link.MaxPreview {
		return whole
	}
	text := details[0]
	for _, detail := range details[1:] {
		if utf8.RuneCountInString(text+separator+detail+more) > link.MaxPreview {
			break
		}
		text += separator + detail
	}
	return text + more
}
