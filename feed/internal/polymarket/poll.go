package polymarket

import "fmt"

// pollResult is the outcome of a poll of Gamma. It has every market that is followed and not closed.
type pollResult struct {
	// The markets are grouped by the reply that they came in.
	pollGroup
	Others []pollGroup `json:"others,omitempty"`
	// Partial is set if a slug or tag has never been listed, so that a missing market may still be there.
	Partial bool `json:"partial,omitempty"`
}

type pollGroup struct {
	Markets []string `json:"markets"`
	// ValidMS is how much longer their statuses can be trusted.
	ValidMS int64 `json:"valid_ms"`
}

func (p *pollResult) add(id string, validMS int64) {
	if len(p.Markets) == 0 || p.ValidMS == validMS {
		p.pollGroup = pollGroup{append(p.Markets, id), validMS}
		return
	}
	for i := range p.Others {
		if group := &p.Others[i]; group.ValidMS == validMS {
			group.Markets = append(group.Markets, id)
			return
		}
	}
	p.Others = append(p.Others, pollGroup{[]string{id}, validMS})
}

func (p *pollResult) groups() []pollGroup { return append([]pollGroup{p.pollGroup}, p.Others...) }

func (p *pollResult) count() (n int) {
	for _, group := range p.groups() {
		n += len(group.Markets)
	}
	return n
}

func (p *pollResult) describeExpired() string {
	expired := 0
	for _, group := range p.groups() {
		if group.ValidMS <= 0 {
			expired += len(group.Markets)
		}
	}
	if expired == 0 {
		return ""
	}
	return fmt.Sprintf("; %d are stale, as Gamma's newest reply on them is older than gamma_max_age", expired)
}
