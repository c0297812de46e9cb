package native

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// offerField reads the fields that say who offers a market, and on what terms.
func (d *Decoder) offerField(m *feed.MarketChange, key []byte, v wire.Value) (err error) {
	switch string(key) {
	case "bookmaker":
		details(m).Bookmaker, err = optional(v, text)
	case "bookmaker_name":
		details(m).BookmakerName, err = optional(v, text)
	case "link":
		details(m).Link, err = optional(v, webAddress)
	case "fee":
		details(m).Fee, err = optional(v, d.fee)
	case "rules":
		details(m).Rules, err = optional(v, rules)
	case "winners":
		details(m).Winners, err = optional(v, whole[int])
	case "each_way_divisor":
		details(m).EachWayDivisor, err = optional(v, eachWayDivisor)
	default:
		err = d.unknown.judge(marketObject, key)
	}
	return err
}

// webAddress takes no other scheme, because boards turn a link into something to click.
func webAddress(v wire.Value) (string, error) {
	address, err := text(v)
	if err != nil || address == "" {
		return "", err
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("want an http or https URL")
	}
	return address, nil
}

func (d *Decoder) fee(v wire.Value) (fee odds.Fee, err error) {
	if v.Type != wire.Object {
		return fee, errors.New("want an object with model and rate")
	}
	var in wire.Reader
	in.Reset(v.Text)
	for key := range in.Object() {
		if err := d.feeField(&fee, key, in.Value()); err != nil {
			in.Fail(keyError(key, err))
		}
	}
	if err := in.Close(); err != nil {
		return odds.Fee{}, err
	}
	return fee, fee.Validate()
}

func (d *Decoder) feeField(fee *odds.Fee, key []byte, v wire.Value) (err error) {
	switch string(key) {
	case "model":
		var model string
		model, err = text(v)
		fee.Model = odds.FeeModel(model)
	case "rate":
		fee.Rate, err = v.Amount()
	default:
		err = d.unknown.judge(feeObject, key)
	}
	return err
}

func rules(v wire.Value) (set feed.Rules, err error) {
	if v.Type != wire.Array {
		return 0, errors.New("want a list of names")
	}
	var in wire.Reader
	in.Reset(v.Text)
	for range in.Array() {
		rule, err := feed.ParseRule(string(in.Value().Text))
		if err != nil {
			return 0, err
		}
		set |= rule
	}
	return set, in.Close()
}

func eachWayDivisor(v wire.Value) (odds.Amount, error) {
	divisor, err := v.Amount()
	if err == nil && divisor.Millionths() < 1e6 {
		err = fmt.Errorf("want 1 or more, such as 4 for a quarter of the odds, not %.40q", v.Text)
	}
	return divisor, err
}
