package gateway

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/internal/textfold"
)

const maxSearchBytes = 200

// eventFilter picks events. Any of an event's listings can meet a condition.
type eventFilter struct {
	// words are folded, each behind a space, so that they match where a word starts.
	words                  [][]byte
	feeds, sports, leagues []string
	inPlay                 *bool
	// names is memory for the folded names of one event.
	names []byte
}

func parseEventFilter(query url.Values) (*eventFilter, error) {
	inPlay, err := protocol.ParseFlag(query, "in_play")
	f := &eventFilter{
		feeds: protocol.SplitAtCommas(values(query, "feed")), sports: protocol.SplitAtCommas(values(query, "sport")),
		leagues: values(query, "league"), inPlay: inPlay,
	}
	for _, list := range [...][]string{f.feeds, f.sports, f.leagues} {
		slices.Sort(list)
	}
	search := query.Get("q")
	if len(search) > maxSearchBytes {
		return nil, fmt.Errorf("q has %d bytes: a search may have %d", len(search), maxSearchBytes)
	}
	for word := range bytes.FieldsSeq(appendFolded(nil, search)) {
		f.words = append(f.words, append([]byte{' '}, word...))
	}
	if len(f.words) == 0 && strings.TrimSpace(search) != "" {
		err = cmp.Or(err, fmt.Errorf("q is %q: a search needs a letter or a digit", search))
	}
	return f, err
}

func (f *eventFilter) keep(tallies []replica.Tally) bool {
	var feed, sport, league, inPlay bool
	for _, l := range tallies {
		feed = feed || allows(f.feeds, l.Feed)
		sport = sport || allows(f.sports, l.Sport)
		league = league || allows(f.leagues, l.League)
		inPlay = inPlay || l.InPlay
	}
	return feed && sport && league && (f.inPlay == nil || *f.inPlay == inPlay) && (len(f.words) == 0 || f.finds(tallies))
}

func allows(sorted []string, value string) bool {
	_, found := slices.BinarySearch(sorted, value)
	return found || len(sorted) == 0
}

// finds folds the names as it goes, which spares every replica a second copy of them.
func (f *eventFilter) finds(tallies []replica.Tally) bool {
	f.names = f.names[:0]
	for _, l := range tallies {
		for _, name := range [...]string{l.Name, l.Home, l.Away, l.League, l.Venue} {
			f.names = appendFolded(f.names, name)
		}
		for _, name := range l.Players {
			f.names = appendFolded(f.names, name)
		}
	}
	return !slices.ContainsFunc(f.words, func(word []byte) bool { return !bytes.Contains(f.names, word) })
}

// appendFolded appends text in lower case and without accents, with a space before
// each word. Apostrophes join, so that O'Neill is found as oneill.
func appendFolded(dst []byte, text string) []byte {
	dst = append(dst, ' ')
	for _, r := range norm.NFKD.String(text) {
		r = unicode.ToLower(r)
		switch {
		case 'a' <= r && r <= 'z':
			dst = append(dst, byte(r))
		case r == '\'' || r == '’' || r >= utf8.RuneSelf && unicode.IsMark(r):
		case !unicode.IsLetter(r) && !unicode.IsNumber(r):
			dst = append(dst, ' ')
		case textfold.PlainLetters[r] != "":
			dst = append(dst, textfold.PlainLetters[r]...)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}
