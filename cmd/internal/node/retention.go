package node

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/duration"
	"github.com/oddspine/oddspine/market/archive"
)

const (
	day = 24 * time.Hour

	defaultKeptAge   = Age(7 * day)
	defaultLedgerAge = Age(400 * day)
	defaultKeptSize  = Size(20 << 30)
	defaultFreeBytes = Size(1 << 30)
	// unlimited is the Age "forever" and the Size "unlimited".
	unlimited = -1
)

// Retention is the section of the configuration with that name. A field that is zero takes
// its default.
type Retention struct {
	Journal Kept    `yaml:"journal"`
	Outbox  Kept    `yaml:"outbox"`
	Log     Kept    `yaml:"log"`
	Results KeptFor `yaml:"results"`
	Checks  KeptFor `yaml:"checks"`
	MinFree Size    `yaml:"min_free"`
}

// Kept says how much of something is kept.
type Kept struct {
	Age  Age  `yaml:"age"`
	Size Size `yaml:"size"`
}

// KeptFor says how long a ledger keeps an entry. It has no size, since nothing may cut that short.
type KeptFor struct {
	Age Age `yaml:"age"`
}

func (k KeptFor) duration() time.Duration {
	return time.Duration(max(cmp.Or(k.Age, defaultLedgerAge), 0))
}

// Age is a length of time, or "forever".
type Age time.Duration

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (a *Age) UnmarshalYAML(node ast.Node) error {
	return config.Scalar(node, func(text string) error {
		parsed, err := duration.Parse(text)
		*a = Age(parsed)
		if text == "forever" {
			*a = unlimited
		} else if err != nil || parsed < time.Second {
			return fmt.Errorf("invalid age %.40q: write 1s or more with its unit, such as 12h or 7d, or forever", text)
		}
		return nil
	})
}

// Size is a number of bytes, or "unlimited", which may also be written "forever" or "off".
type Size int64

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (s *Size) UnmarshalYAML(node ast.Node) error {
	return config.Scalar(node, func(text string) error {
		var bytes config.Bytes
		if text == "unlimited" || text == "forever" || text == "off" {
			bytes = unlimited
		} else if bytes.Set(text) != nil || bytes < 1<<20 || int64(bytes) > 1<<60 {
			return fmt.Errorf("invalid size %.40q: write a whole number of 1MiB or more, such as 500MiB or 20GiB, or off", text)
		}
		*s = Size(bytes)
		return nil
	})
}

func (k Kept) limit() archive.Limit {
	return archive.Limit{Age: time.Duration(max(k.Age, 0)), Bytes: int64(max(k.Size, 0))}
}

func (r *Retention) journal() Kept {
	return Kept{cmp.Or(r.Journal.Age, defaultKeptAge), cmp.Or(r.Journal.Size, defaultKeptSize)}
}

func (r *Retention) validate() error {
	switch journal := r.journal(); {
	case exceeds(r.Outbox.Age, journal.Age) || exceeds(r.Outbox.Size, journal.Size):
		return errors.New("retention.outbox is above retention.journal, and the outbox is trimmed with the journal: raise that too")
	case r.Log.Age == unlimited || r.Log.Size == unlimited:
		return errors.New("retention.log must have limits: the log only carries changes to gateways, and the journal is what keeps them")
	}
	return nil
}

func exceeds[T Age | Size](value, limit T) bool {
	return limit != unlimited && (value == unlimited || value > limit)
}

func (r *Retention) archive() archive.Retention {
	return archive.Retention{
		Results: r.Results.duration(), Checks: r.Checks.duration(),
		Journal: r.journal().limit(), Outbox: r.Outbox.limit(), MinFreeBytes: int64(max(cmp.Or(r.MinFree, defaultFreeBytes), 0)),
	}
}
