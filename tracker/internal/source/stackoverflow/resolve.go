package stackoverflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// Resolve implements source.Resolver. An answer leads to its question, and one that does not
// exist to itself. Only answers cost a request.
func (s *Source) Resolve(ctx context.Context, addresses []link.Address) ([]link.Address, error) {
	threads := make([]*thread, len(addresses))
	bySite := map[string][]*thread{}
	for i, address := range addresses {
		t, err := newThread(source.Watch{Address: address}, nil)
		if err != nil {
			return nil, err
		}
		threads[i] = t
		bySite[t.post.Host] = append(bySite[t.post.Host], t)
	}
	for site, ofSite := range bySite {
		if err := (&round{api: s.api, site: site}).resolveAnswers(ctx, ofSite); err != nil {
			return nil, fmt.Errorf("%s: %w", site, err)
		}
	}
	resolved := slices.Clone(addresses)
	for i, t := range threads {
		if t.Question != 0 {
			resolved[i].URL = link.Post{Host: t.post.Host, ID: t.Question}.URL()
		}
	}
	return resolved, nil
}
