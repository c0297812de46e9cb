package book

import "github.com/oddspine/oddspine/feed"

// AppendKeyLines appends the market's lines of a keyset: "MARKET\tSELECTION\n", in the
// provider's IDs, for every active selection. A closed market has none.
func (m *Market) AppendKeyLines(lines []string) []string {
	if m.Closed() {
		return lines
	}
	for i := range m.selections {
		if s := &m.selections[i]; s.status == feed.SelectionActive {
			lines = append(lines, m.ProviderID()+"\t"+s.id+"\n")
		}
	}
	return lines
}
