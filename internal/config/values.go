package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/oddspine/oddspine/internal/duration"
)

// The types below read alike from a file and from a flag.

// Scalar passes the text of a YAML value to set, and places any error.
func Scalar(node ast.Node, set func(string) error) error {
	text := node.GetToken().Value
	switch n := node.(type) {
	case *ast.StringNode:
		text = n.Value
	case *ast.LiteralNode:
		text = n.Value.Value
	case *ast.BoolNode:
	default:
		return ErrorAt(node, errors.New("want a single value here"))
	}
	if err := set(text); err != nil {
		return ErrorAt(node, err)
	}
	return nil
}

// Duration is a length of time above zero, such as 500ms, 10s or 7d.
type Duration time.Duration

// Set implements flag.Value.
func (d *Duration) Set(text string) error {
	parsed, err := duration.Parse(text)
	if err != nil || parsed < time.Millisecond {
		return fmt.Errorf("%.40q is not a length of time: write one of 1ms or more with its unit, such as 500ms, 10s, 1h or 7d", text)
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string {
	if d == 0 {
		return ""
	}
	return time.Duration(d).String()
}

// Type names the flag's value in help.
func (Duration) Type() string { return "duration" }

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (d *Duration) UnmarshalYAML(node ast.Node) error { return Scalar(node, d.Set) }

// Bytes is a size above zero, such as 512KiB or 16MiB.
type Bytes int

var byteUnits = map[string]int64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
}

// Set implements flag.Value.
func (b *Bytes) Set(text string) error {
	unit := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, unit), 10, 64)
	scale := byteUnits[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || n == 0 || scale == 0 || n > math.MaxInt/scale {
		return fmt.Errorf("%.40q is not a size: write a whole number above 0 and a unit, such as 512KiB or 16MiB", text)
	}
	*b = Bytes(n * scale)
	return nil
}

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (b *Bytes) UnmarshalYAML(node ast.Node) error { return Scalar(node, b.Set) }

// Count is a whole number above zero.
type Count int

// Set implements flag.Value.
func (c *Count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return fmt.Errorf("%.40q is not a whole number above 0", text)
	}
	*c = Count(n)
	return nil
}

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (c *Count) UnmarshalYAML(node ast.Node) error { return Scalar(node, c.Set) }

// Switch is true or false, or zero where it was not given.
type Switch int8

// The two ways of giving a Switch.
const (
	On Switch = iota + 1
	Off
)

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (s *Switch) UnmarshalYAML(node ast.Node) error {
	return Scalar(node, func(text string) error {
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			*s = On
		case "false", "no", "off", "0":
			*s = Off
		default:
			return fmt.Errorf("%.40q is neither true nor false", text)
		}
		return nil
	})
}

// Depth is a number of levels, or "all", which is 0.
type Depth int

// Set implements flag.Value.
func (d *Depth) Set(text string) error {
	if text == "all" {
		*d = 0
	} else if err := (*Count)(d).Set(text); err != nil {
		return fmt.Errorf("%w, nor all", err)
	}
	return nil
}

func (d Depth) String() string {
	if d == 0 {
		return "all"
	}
	return strconv.Itoa(int(d))
}

// Type names the flag's value in help.
func (Depth) Type() string { return "N|all" }

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (d *Depth) UnmarshalYAML(node ast.Node) error { return Scalar(node, d.Set) }

// Speed is a factor above zero, or "max", which is infinite.
type Speed float64

// Set implements flag.Value.
func (s *Speed) Set(text string) error {
	factor, err := strconv.ParseFloat(strings.TrimSuffix(text, "x"), 64)
	if text == "max" {
		factor = math.Inf(1)
		err = nil
	}
	if err != nil || !(factor > 0) {
		return fmt.Errorf("%.40q is not a speed: write a factor above 0, or max", text)
	}
	*s = Speed(factor)
	return nil
}

func (s Speed) String() string {
	if s == 0 {
		return ""
	}
	return strings.Replace(strconv.FormatFloat(float64(s), 'g', -1, 64), "+Inf", "max", 1)
}

// Type names the flag's value in help.
func (Speed) Type() string { return "N|max" }

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (s *Speed) UnmarshalYAML(node ast.Node) error { return Scalar(node, s.Set) }
