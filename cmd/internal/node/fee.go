package node

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/config"
)

// Fee is what a feed's venue charges: {model: commission, rate: 0.05}, or commission:0.05.
type Fee odds.Fee

// Set implements flag.Value.
func (f *Fee) Set(text string) error {
	model, rate, found := strings.Cut(text, ":")
	if !found {
		return fmt.Errorf("invalid fee %.40q: write MODEL:RATE, such as commission:0.05", text)
	}
	fee := odds.Fee{Model: odds.FeeModel(strings.TrimSpace(model))}
	if err := fee.Rate.UnmarshalText([]byte(strings.TrimSpace(rate))); err != nil {
		return fmt.Errorf("invalid fee rate %.40q: use a share below 1, such as 0.05 for 5%%", rate)
	}
	*f = Fee(fee)
	return fee.Validate()
}

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (f *Fee) UnmarshalYAML(node ast.Node) error {
	if _, isMapping := node.(ast.MapNode); !isMapping {
		return config.Scalar(node, f.Set)
	}
	keys, err := config.Split(node, &struct{}{})
	model, rate := keys["model"], keys["rate"]
	if len(keys) != 2 || len(model) != 1 || len(rate) != 1 {
		return cmp.Or(err, config.ErrorAt(node, errors.New("a fee has the keys model and rate, and no other")))
	}
	if err := f.Set(model[0] + ":" + rate[0]); err != nil {
		return config.ErrorAt(node, err)
	}
	return nil
}
