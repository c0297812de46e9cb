package kalshi

import (
	"fmt"

	"github.com/oddspine/oddspine/feed/internal/wire"
)

// pricing is what a recording has shown of use_yes_price, which its frames do not state.
type pricing struct {
	Known     bool `json:"known,omitempty"`
	YesPriced bool `json:"yes_priced,omitempty"`
	// Assumed is set once a level has been read on Kalshi's default, for want of evidence.
	Assumed bool `json:"assumed,omitempty"`
}

const pricingHint = "set it with --use-yes-price, or use_yes_price in a feed's configuration"

// yesPriced reports whether the no side's prices are those of yes.
func (d *decoder) yesPriced(topic string) bool {
	if topic != "" {
		return topic == topicYesPriced
	}
	p := &d.stream.Pricing
	if !p.Known && !p.Assumed {
		p.Assumed = true
		d.remark("assumed use_yes_price=false, Kalshi's default, as no book so far shows which it is: " + pricingHint)
	}
	return p.YesPriced
}

// inferPricing looks for a snapshot that is crossed when read one way, and not the other.
func (d *decoder) inferPricing(topic string) {
	if topic != "" || d.stream.Pricing.Known || len(d.bids[yes]) == 0 || len(d.bids[no]) == 0 {
		return
	}
	bestYes := uint64(0)
	lowestNo := uint64(dollar)
	highestNo := uint64(0)
	for _, b := range d.bids[yes] {
		bestYes = max(bestYes, b.price)
	}
	for _, b := range d.bids[no] {
		lowestNo = min(lowestNo, b.price)
		highestNo = max(highestNo, b.price)
	}
	if fitsYes, fitsNo := lowestNo > bestYes, dollar-highestNo > bestYes; fitsYes != fitsNo {
		d.learnPricing(fitsYes)
	}
}

// takeCommand reads a subscription that the recorder wrote down with the frames.
func (d *decoder) takeCommand(data []byte) {
	stated := wire.Find(wire.Find(data, "params").Text, "use_yes_price")
	if stated.Type == wire.Bool {
		d.stream.Pricing = pricing{Known: true, YesPriced: stated.Is("true")}
	}
}

func (d *decoder) learnPricing(yesPriced bool) {
	text := fmt.Sprintf("inferred use_yes_price=%t from a book that would otherwise be crossed", yesPriced)
	if d.stream.Pricing.Assumed && yesPriced {
		text += "; earlier books were misread, and wait for a snapshot"
		d.lose()
	}
	d.stream.Pricing = pricing{Known: true, YesPriced: yesPriced}
	d.remark(text + ": " + pricingHint)
}
