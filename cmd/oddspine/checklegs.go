package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strings"

	"github.com/oddspine/oddspine/market"
)

// readLegs returns a check for each --leg, which takes its side, policy and format from the flags.
func (o *checkOptions) readLegs(args []string) (legs []market.Check, err error) {
	if c := &o.check; len(args)+len(o.negatives) > 0 || c.Market+c.Selection+c.Price != "" || c.Revision != 0 {
		return nil, errors.New("with --leg, every bet is a --leg")
	}
	for _, text := range o.legs {
		fields, err := csv.NewReader(strings.NewReader(text)).Read()
		if err != nil || len(fields) < 2 {
			return nil, fmt.Errorf("--leg %.80q is not MARKET,SELECTION[,PRICE]", text)
		}
		leg := *o
		leg.check.Ref = ""
		if err := leg.read(fields); err != nil {
			return nil, fmt.Errorf("--leg %.80q: %w", text, err)
		}
		legs = append(legs, leg.check)
	}
	return legs, nil
}

func describeMultiple(c *market.Check, v market.Verdict) (lines []string) {
	lines = []string{"accepted: every leg"}
	if !v.Accepted {
		lines[0] = "rejected: " + string(v.Reason)
	}
	for i := range min(len(c.Legs), len(v.Legs)) {
		lines = append(lines, fmt.Sprintf("  leg %d %s", i+1, describeVerdict(&c.Legs[i], v.Legs[i])))
	}
	return lines
}
