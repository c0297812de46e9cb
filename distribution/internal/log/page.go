package log

import (
	"fmt"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market/record"
)

func packPage(p *record.Page) []byte {
	data := pack.Uint(pack.Uint([]byte{formatVersion}, p.Term), p.Position)
	return append(pack.Uint(pack.Uint(data, p.Next), p.Forgotten), p.Updates...)
}

func parsePage(data []byte) (*record.Page, error) {
	r := pack.NewReader(data)
	checkVersion(&r, formatVersion)
	p := &record.Page{Term: r.Uint(), Position: r.Uint(), Next: r.Uint(), Forgotten: r.Uint()}
	p.Updates = r.Rest()
	if r.Err() != nil {
		return nil, fmt.Errorf("state page: %w", r.Err())
	}
	return p, nil
}
