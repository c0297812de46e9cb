package betfair

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

const (
	definitionField = "EX_MARKET_DEF"
	virtualField    = "EX_BEST_OFFERS_DISP"
)

var (
	defaultFields = []string{"EX_ALL_OFFERS", "EX_LTP", "EX_TRADED_VOL", "SP_PROJECTED"}
	knownFields   = []string{
		definitionField, "EX_ALL_OFFERS", "EX_BEST_OFFERS", virtualField, "EX_TRADED", "EX_TRADED_VOL", "EX_LTP", "SP_PROJECTED",
	}
)

// criteria is all of a marketSubscription that must be the same for it to resume.
type criteria struct {
	Segmented   bool         `json:"segmentationEnabled"`
	HeartbeatMS int64        `json:"heartbeatMs"`
	ConflateMS  int64        `json:"conflateMs"`
	Markets     marketFilter `json:"marketFilter"`
	Data        dataFilter   `json:"marketDataFilter"`
	// virtual is not sent. It serves the ladders of virtualField first.
	virtual bool
}

type marketFilter struct {
	MarketIDs    []string `json:"marketIds,omitempty"`
	EventTypeIDs []string `json:"eventTypeIds,omitempty"`
	EventIDs     []string `json:"eventIds,omitempty"`
	MarketTypes  []string `json:"marketTypes,omitempty"`
	CountryCodes []string `json:"countryCodes,omitempty"`
	Venues       []string `json:"venues,omitempty"`
	RaceTypes    []string `json:"raceTypes,omitempty"`
	BettingTypes []string `json:"bettingTypes,omitempty"`
	BSPMarket    *bool    `json:"bspMarket,omitempty"`
	TurnsInPlay  *bool    `json:"turnInPlayEnabled,omitempty"`
}

type dataFilter struct {
	Fields       []string `json:"fields"`
	LadderLevels int      `json:"ladderLevels"`
}

func readCriteria(o *adapter.Options) criteria {
	flag := func(key string) *bool {
		if o.Text(key, "") == "" {
			return nil
		}
		return new(o.Bool(key, false))
	}
	virtual := o.Bool("virtual_prices", true)
	ladderLevels := 3
	if virtual {
		ladderLevels = feed.MaxRanks // These ladders take the place of the full ones.
	}
	return criteria{
		virtual:     virtual,
		Segmented:   true,
		HeartbeatMS: o.Duration("heartbeat", time.Second, 500*time.Millisecond, 5*time.Second).Milliseconds(),
		ConflateMS:  o.Duration("conflate", 0, 0, maxConflateMS*time.Millisecond).Milliseconds(),
		Markets: marketFilter{
			MarketIDs: o.List("market_ids"), EventTypeIDs: readSports(o), EventIDs: o.List("event_ids"),
			MarketTypes: o.List("market_types"), CountryCodes: o.List("country_codes"), Venues: o.List("venues"),
			RaceTypes: o.List("race_types"), BettingTypes: o.List("betting_types"),
			BSPMarket: flag("bsp_market"), TurnsInPlay: flag("turn_in_play_enabled"),
		},
		Data: dataFilter{Fields: readFields(o, virtual), LadderLevels: o.Int("ladder_levels", ladderLevels, 1, feed.MaxRanks)},
	}
}

// readSports returns event type IDs, for which the user may write our names.
func readSports(o *adapter.Options) []string {
	ids := o.List("sports")
	for i, name := range ids {
		for id, sport := range sports {
			if sport == name {
				ids[i] = id
			}
		}
		if strings.Trim(ids[i], "0123456789") != "" {
			o.Fail("sports", fmt.Sprintf("%.40q is neither a name such as soccer or horse_racing, nor an event type ID", name))
		}
	}
	return ids
}

// readFields always has the definition, without which no market could open.
func readFields(o *adapter.Options, virtual bool) []string {
	fields := o.List("fields")
	if fields == nil {
		fields = slices.Clone(defaultFields)
	}
	for _, field := range fields {
		if !slices.Contains(knownFields, field) {
			o.Fail("fields", fmt.Sprintf("%.40q is none of %s", field, strings.Join(knownFields, ", ")))
		}
	}
	if !slices.Contains(fields, definitionField) {
		fields = append(fields, definitionField)
	}
	if virtual && !slices.Contains(fields, virtualField) {
		fields = append(fields, virtualField)
	}
	return fields
}

func (c *criteria) fingerprint(target string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(encode(c), target, c.virtual)))
}

// encode is for this package's own types, which always can be.
func encode[T any](message T) []byte {
	text, _ := json.Marshal(message)
	return text
}
