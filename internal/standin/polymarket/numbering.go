package polymarket

import "fmt"

// Numbering is what seq counts, which Polymarket does not say.
type Numbering int

// The numberings.
const (
	// Unnumbered sends no epoch and no seq.
	Unnumbered Numbering = iota
	// PerToken gives each token a series of its own.
	PerToken
	// PerMarket numbers the entries of both tokens in one series.
	PerMarket
	// PerConnection numbers the frames that a link carries.
	PerConnection
	// PerExchange numbers all changes, of which a link sees only some. It shows no hole.
	PerExchange
)

const epoch = "6f1d2c3a-0000-4000-8000-000000000001"

// position returns the keys that end a book or an entry. Of a change's two entries, the first has one still to come.
func (s *Server) position(l *link, m *Market, token, toCome int) string {
	seq := map[Numbering]int{
		PerToken: m.changes + 5000*token, PerMarket: 2*m.changes - toCome, PerConnection: l.changes, PerExchange: 7 * s.changes,
	}
	if s.numbering == Unnumbered {
		return ""
	}
	return fmt.Sprintf(`,"epoch":%q,"seq":%d`, epoch, seq[s.numbering])
}
