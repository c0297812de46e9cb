package market

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/knownkeys"
)

// Side is the side of a book that a bet takes.
type Side string

// The sides.
const (
	Back Side = "back"
	Lay  Side = "lay"
)

// Policy says which prices a check accepts.
type Policy string

const (
	// Exact accepts the price asked for, at any served level.
	Exact Policy = "exact"
	// Better accepts the best price if it is at least as good for the customer.
	Better Policy = "better"
	// Any accepts the best price, whatever it is.
	Any Policy = "any"
)

// Check asks whether a bet can be struck now.
type Check struct {
	Market    string `json:"market,omitempty"`
	Selection string `json:"selection,omitempty"`
	// Side is Back if empty.
	Side Side `json:"side,omitempty"`
	// Price is written in Format. Only the policy Any needs none.
	Price  string      `json:"price,omitempty"`
	Format odds.Format `json:"format,omitempty"`
	// Revision is that of the quote that the customer saw.
	Revision uint64 `json:"revision"`
	// Policy is Exact if empty.
	Policy Policy `json:"policy,omitempty"`
	// Size, if not empty, must be on offer at the price. A bookmaker's price has
	// no size and takes any.
	Size string `json:"size,omitempty"`
	// Ref, if not empty, has the check journaled with its verdict, to be found again by it.
	Ref string `json:"ref,omitempty"`
	// Meta is up to 1 KiB of the caller's own JSON, which is kept with a check that has a Ref.
	Meta json.RawMessage `json:"meta,omitempty"`
	// Wait has the bet judged now, and again after the market's bet delay. Both must accept it.
	Wait bool `json:"wait,omitempty"`
	// Legs makes this the check of a multiple, which is accepted only if they all are. It then
	// has no other field but Ref, Meta and Wait. No two legs may be in one market.
	Legs []Check `json:"legs,omitempty"`
}

// The bounds on a check.
const (
	maxLegs      = 64
	maxRefBytes  = 128
	maxMetaBytes = 1024
)

// MaxCheckWait is the longest bet delay that a check with Wait sits out.
const MaxCheckWait = time.Minute

var checkKeys = []string{"market", "selection", "side", "price", "format", "revision", "policy", "size", "ref", "meta", "wait", "legs"}

// UnmarshalJSON reads a check whose price and size may be strings or numbers. A format,
// side or policy beside its legs is their default. An unknown key is an error, unless it
// starts with an underscore.
func (c *Check) UnmarshalJSON(data []byte) error {
	if err := knownkeys.InObject(data, checkKeys); err != nil {
		return err
	}
	type plain Check
	wire := struct {
		*plain
		Price numeral           `json:"price"`
		Size  numeral           `json:"size"`
		Legs  []json.RawMessage `json:"legs"`
	}{plain: (*plain)(c)}
	err := json.Unmarshal(data, &wire)
	c.Price, c.Size = string(wire.Price), string(wire.Size)
	if len(wire.Legs) == 0 || err != nil {
		return err
	}
	if len(wire.Legs) > maxLegs {
		return errTooManyLegs
	}
	defaults := Check{Format: c.Format, Side: c.Side, Policy: c.Policy}
	c.Format, c.Side, c.Policy, c.Legs = odds.Decimal, "", "", slices.Repeat([]Check{defaults}, len(wire.Legs))
	for i, leg := range wire.Legs {
		// Legs within legs are refused unread, since each level would read all below it again.
		var nested struct{ Legs json.RawMessage }
		if json.Unmarshal(leg, &nested) == nil && nested.Legs != nil {
			return fmt.Errorf("leg %d: %w", i+1, errNotALeg)
		}
		if err := json.Unmarshal(leg, &c.Legs[i]); err != nil {
			return fmt.Errorf("leg %d: %w", i+1, err)
		}
	}
	return nil
}

// ErrRepeatedMarket is why a multiple with two legs in one market is not valid. Their outcomes
// depend on each other, so their prices cannot be multiplied.
var ErrRepeatedMarket = errors.New("a multiple takes one leg from each market")

var (
	errTooManyLegs = fmt.Errorf("a check may have %d legs", maxLegs)
	errNotALeg     = errors.New("a leg has no legs, ref, meta or wait of its own")
)

// numeral keeps the text of a JSON string or number.
type numeral string

func (n *numeral) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune("-0123456789", rune(data[0])) {
		*n = numeral(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(n))
}

// Validate says what is wrong with a check that cannot be judged.
func (c *Check) Validate() error {
	switch {
	case len(c.Ref) > maxRefBytes || !utf8.ValidString(c.Ref):
		return fmt.Errorf("a ref may have %d bytes of UTF-8", maxRefBytes)
	case len(c.Meta) > 0 && (unescapedSize(c.Meta) > maxMetaBytes || !json.Valid(c.Meta) || !utf8.Valid(c.Meta)):
		return fmt.Errorf("meta may have %d bytes of JSON", maxMetaBytes)
	case len(c.Legs) > 0:
		return c.validateLegs()
	case c.Market == "":
		return errors.New("market is missing")
	case c.Selection == "":
		return errors.New("selection is missing")
	case c.Side != "" && c.Side != Back && c.Side != Lay:
		return fmt.Errorf("unknown side %.40q: use back or lay", c.Side)
	case c.Policy != "" && c.Policy != Exact && c.Policy != Better && c.Policy != Any:
		return fmt.Errorf("unknown policy %.40q: use exact, better or any", c.Policy)
	case c.Price == "" && c.Policy != Any:
		return errors.New("price is missing: only the policy any needs none")
	}
	if c.Price != "" {
		price, err := odds.Parse(c.Price, c.Format)
		if err != nil {
			return err
		}
		if price.IsZero() {
			return fmt.Errorf("%.40q is no %s price: it wins nothing", c.Price, c.Format)
		}
	}
	if c.Size != "" {
		_, err := odds.ParseAmount(c.Size)
		return err
	}
	return nil
}

// unescapedSize takes back the escapes that encoding/json adds on the way to the writer.
func unescapedSize(data []byte) int {
	size := len(data)
	for _, r := range "<>&\u2028\u2029" {
		escape := fmt.Appendf(nil, `\u%04x`, r)
		size -= bytes.Count(data, escape) * (len(escape) - utf8.RuneLen(r))
	}
	return size
}

func (c *Check) validateLegs() error {
	switch {
	case len(c.Legs) > maxLegs:
		return errTooManyLegs
	case c.Market+c.Selection+c.Price+c.Size+string(c.Side)+string(c.Policy) != "" || c.Revision != 0 || c.Format != odds.Decimal:
		return errors.New("a check with legs has no bet of its own: make that a leg too")
	}
	for i := range c.Legs {
		leg, err := &c.Legs[i], errNotALeg
		if leg.Ref == "" && len(leg.Legs)+len(leg.Meta) == 0 && !leg.Wait {
			err = leg.Validate()
		}
		if err != nil {
			return fmt.Errorf("leg %d: %w", i+1, err)
		}
	}
	return c.findRepeatedMarket()
}

func (c *Check) findRepeatedMarket() error {
	for i := range c.Legs {
		for earlier := range i {
			if id := c.Legs[i].Market; id == c.Legs[earlier].Market {
				return fmt.Errorf("legs %d and %d are both in %.200q: %w", earlier+1, i+1, id, ErrRepeatedMarket)
			}
		}
	}
	return nil
}

// Outcome is why a check was accepted or refused.
type Outcome string

// The outcomes, in the order in which they are tested.
const (
	UnknownMarket    Outcome = "unknown_market"
	UnknownSelection Outcome = "unknown_selection"
	MarketClosed     Outcome = "closed"
	MarketSuspended  Outcome = "suspended"
	Expired          Outcome = "expired"
	StaleRevision    Outcome = "stale_revision"
	NoPrice          Outcome = "no_price"
	PriceChanged     Outcome = "price_changed"
	NoSize           Outcome = "no_size"
	// SameMarket refuses a leg on the same canonical market as an earlier leg.
	SameMarket Outcome = "same_market"
	OK         Outcome = "ok"
)

// Verdict answers a Check from the writer's durable state.
type Verdict struct {
	Accepted bool    `json:"accepted"`
	Reason   Outcome `json:"reason"`
	// Revision is the market's current one.
	Revision uint64 `json:"revision"`
	// Price is, in the check's format, the price that matched or else the best on
	// that side. It is empty if there is none.
	Price      string `json:"price,omitempty"`
	BetDelayMS int64  `json:"bet_delay_ms"`
	// Legs has a verdict for each leg. Reason is then that of the first that was refused,
	// and BetDelayMS the longest.
	Legs []Verdict `json:"legs,omitempty"`
}

// Combine returns the verdict on a multiple whose legs have these.
func Combine(legs []Verdict) Verdict {
	whole := Verdict{Accepted: true, Reason: OK, Legs: legs}
	for _, leg := range legs {
		if whole.Accepted && !leg.Accepted {
			whole.Accepted, whole.Reason = false, leg.Reason
		}
		whole.BetDelayMS = max(whole.BetDelayMS, leg.BetDelayMS)
	}
	return whole
}
