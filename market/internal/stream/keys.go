package stream

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/keyset"
)

// keys keeps the checksum that a provider's keyset is compared with. The lines are grouped by their
// first column, which is a market's ID unless that has a tab of its own.
type keys struct {
	set keyset.Set
	// stale has the groups that have changed since the last checksum.
	stale map[string]struct{}
	// tabbed has the members with a tab in their ID.
	tabbed map[*Market]struct{}
}

// staleSlack keeps a small stream from starting afresh often.
const staleSlack = 1024

// rekey notes that a market's active selections may have changed, or that it has joined or left.
func (s *Stream) rekey(m *Market) {
	if s.keys == nil {
		return
	}
	if len(s.keys.stale) > 2*len(s.members)+staleSlack {
		s.keys = nil // The provider has stopped sending keysets. Another one starts afresh.
		return
	}
	group, _, tabbed := strings.Cut(m.ProviderID(), "\t")
	setMember(&s.keys.stale, group, true, struct{}{})
	if tabbed {
		setMember(&s.keys.tabbed, m, true, struct{}{})
	}
}

func (s *Stream) verifyKeyset(env *feed.Envelope) {
	if ours := s.checksum(); ours != env.Keyset.Value {
		s.step.Notice(feed.NoticeMismatch, fmt.Sprintf("at seq %d the provider's keyset is %08x and ours %08x", env.Seq, env.Keyset.Value, ours))
		s.lose(market.ReasonMismatch)
	}
}

func (s *Stream) checksum() uint32 {
	if s.keys == nil {
		s.keys = &keys{}
		for _, m := range s.members {
			s.rekey(m)
		}
	}
	for group := range s.keys.stale {
		s.keys.set.Put(group+"\t", s.keyText(group))
	}
	s.keys.stale = nil
	return s.keys.set.Sum()
}

// keyText returns a group's lines in order.
func (s *Stream) keyText(group string) []byte {
	var lines []string
	if m := s.feed.set.Markets.find(s.feed, []byte(group)); m != nil && m.Stream == s {
		lines = m.Peek().AppendKeyLines(lines)
	}
	for m := range s.keys.tabbed {
		if m.removed || m.Stream != s {
			delete(s.keys.tabbed, m)
		} else if strings.HasPrefix(m.ProviderID(), group+"\t") {
			lines = m.Peek().AppendKeyLines(lines)
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(lines, ""))
}
