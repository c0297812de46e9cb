package odds

import (
	"errors"
	"fmt"
)

// FeeModel says how a venue charges for a bet.
type FeeModel string

const (
	// Commission takes the rate's share of net winnings.
	Commission FeeModel = "commission"
	// PerContract adds rate × q × (1 − q) to a contract that costs q.
	PerContract FeeModel = "per_contract"
)

// Fee is what a venue charges whoever takes a price. The zero Fee is "not stated".
type Fee struct {
	Model FeeModel `json:"model"`
	Rate  Amount   `json:"rate"`
}

// Validate says what is wrong with a fee that is stated.
func (f Fee) Validate() error {
	switch {
	case f.Model != Commission && f.Model != PerContract:
		return fmt.Errorf("unknown fee model %.40q: use %s or %s", f.Model, Commission, PerContract)
	case !f.Rate.Stated():
		return errors.New("the fee has no rate")
	case f.Rate.Millionths() >= 1e6:
		return fmt.Errorf("invalid fee rate %s: use a share below 1, such as 0.05 for 5%%", f.Rate)
	}
	return nil
}
