package notice

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oddspine/oddspine/tracker/internal/bot/words"
	"github.com/oddspine/oddspine/tracker/internal/link"
)

var kinds = map[string]words.Phrase{
	link.TypeIssue: words.NewIssue, link.TypePR: words.NewPR, link.TypeAnswer: words.NewAnswer, link.TypeComment: words.NewComment,
	link.TypeSuspended: words.Suspended, link.TypeReopened: words.Reopened, link.TypeSettled: words.Settled,
	link.TypePrice: words.PriceMoved, link.TypeGone: words.Gone,
}

// Reader is whom a message is for.
type Reader struct {
	Language words.Language
	Zone     *time.Location
}

// Pack fills one message, below a short heading that may be empty, and returns
// the indices of the notices that it took: at least the first. Those of one
// link stand together, in their order.
func (r Reader) Pack(heading words.HTML, notices []Notice) (message words.HTML, taken []int) {
	var links []string
	byLink := map[string][]int{}
	for i, n := range notices {
		if byLink[n.Link] == nil {
			links = append(links, n.Link)
		}
		byLink[n.Link] = append(byLink[n.Link], i)
	}
	message = heading
	for _, address := range links {
		for place, i := range byLink[address] {
			longer := message
			if longer != "" {
				longer += "\n\n"
			}
			if place == 0 {
				longer += "<b>" + words.Link(address, label(address)) + "</b>\n"
			}
			if longer += r.write(notices[i]); !longer.Fits() && len(taken) > 0 {
				return message, taken
			}
			message = longer
			taken = append(taken, i)
		}
	}
	return message, taken
}

func label(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	return words.Cut(rest, 80)
}

func (r Reader) write(n Notice) words.HTML {
	text := r.Language.Say(cmp.Or(kinds[n.Kind], words.Changed))
	if n.Title != "" {
		text += ": " + words.Link(cmp.Or(n.URL, n.Link), n.Title)
	}
	var facts []string
	if n.Author != "" {
		facts = append(facts, n.Author)
	}
	if !n.Created.IsZero() {
		facts = append(facts, r.Language.Time(n.Created.In(r.Zone)))
	}
	if facts != nil {
		text += "\n" + words.Escape(strings.Join(facts, " · "))
	}
	if n.Text != "" {
		text += "\n" + words.Escape(n.Text)
	}
	// A source cuts a preview without a mark.
	if utf8.RuneCountInString(n.Preview) >= link.MaxPreview-1 && !strings.HasSuffix(n.Preview, "…") {
		n.Preview += "…"
	}
	switch n.Kind {
	case link.TypeSuspended:
		n.Preview = r.Language.Reasons(n.Preview)
	case link.TypeSettled:
		n.Preview = r.Language.Results(n.Preview)
	}
	if n.Preview != "" {
		text += "\n<blockquote>" + words.Escape(n.Preview) + "</blockquote>"
	}
	if n.Kind == link.TypeGone {
		text += "\n" + r.Language.Say(words.GoneAdvice)
	}
	return text
}
