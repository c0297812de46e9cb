package flow

import (
	"crypto/rand"

	"github.com/oddspine/oddspine/pages"
)

// memory is the state of a run with no data folder. Nothing outlives it, so it keeps no outbox.
type memory struct {
	id    string
	byURL map[string]pages.Page
}

func newMemory() *memory { return &memory{rand.Text(), map[string]pages.Page{}} }

func (m *memory) identity() string { return m.id }

func (m *memory) get(url string) (pages.Page, bool, error) {
	merged, found := m.byURL[url]
	return merged, found, nil
}

func (m *memory) commit(records []pages.Page) error {
	for _, p := range records {
		m.byURL[p.URL] = p
	}
	return nil
}

func (*memory) outbox() ([]pages.Page, error) { return nil, nil }
func (*memory) clearOutbox() error            { return nil }
func (*memory) Close() error                  { return nil }
