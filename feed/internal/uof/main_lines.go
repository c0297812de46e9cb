package uof

import (
	"strings"

	"github.com/oddspine/oddspine/feed"
)

// lineFamily returns what the IDs of one spread's or total's lines have in common, or "" for a market that has no line.
func lineFamily(id string) string {
	for _, specifier := range [...]string{"/hcp=", "|hcp=", "/total=", "|total="} {
		if before, value, found := strings.Cut(id, specifier); found {
			_, after, _ := strings.Cut(value, "|")
			return before + specifier + after
		}
	}
	return ""
}

// markMain takes a priced market's favourite flag, and reports whether that changed it. The line that
// was the main one need not be in the message.
func (d *decoder) markMain(k *market, favourite bool) (changed bool) {
	if k.Main == favourite {
		return false
	}
	family := lineFamily(k.id)
	if family == "" {
		return false
	}
	if earlier := d.mainLines[family]; favourite && earlier != nil {
		d.markets.Edit(earlier.id)
		d.setMain(earlier, false)
		d.change(earlier).Details = &feed.MarketDetails{Main: feed.Some(false)}
	}
	d.setMain(k, favourite)
	return true
}

func (s *state) setMain(k *market, main bool) {
	switch {
	case main:
		s.mainLines[lineFamily(k.id)] = k
	case k.Main:
		delete(s.mainLines, lineFamily(k.id))
	}
	k.Main = main
}
