package config

import (
	"fmt"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/oddspine/oddspine/internal/duration"
)

// Offset is a difference between two times, such as 30s or -5m.
type Offset time.Duration

// Set implements flag.Value.
func (o *Offset) Set(text string) error {
	parsed, err := duration.Parse(text)
	if err != nil {
		return fmt.Errorf("invalid offset %.40q: write it with its unit, such as 30s or -5m", text)
	}
	*o = Offset(parsed)
	return nil
}

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (o *Offset) UnmarshalYAML(node ast.Node) error { return Scalar(node, o.Set) }
