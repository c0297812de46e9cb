package simfeed

import (
	"encoding/json"
	"strconv"
	"time"
)

// These are the parts of Betfair's stream messages that a made-up download has.
type (
	changeMessage struct {
		Op      string         `json:"op"`
		Time    int64          `json:"pt"`
		Changes []marketChange `json:"mc"`
	}
	marketChange struct {
		ID         string            `json:"id"`
		Image      bool              `json:"img,omitempty"`
		Definition *marketDefinition `json:"marketDefinition,omitempty"`
		Runners    []runnerChange    `json:"rc,omitempty"`
	}
	marketDefinition struct {
		EventID         string             `json:"eventId"`
		EventTypeID     string             `json:"eventTypeId"`
		EventName       string             `json:"eventName"`
		Venue           string             `json:"venue"`
		CountryCode     string             `json:"countryCode"`
		Name            string             `json:"name"`
		MarketType      string             `json:"marketType"`
		BettingType     string             `json:"bettingType"`
		NumberOfWinners int                `json:"numberOfWinners"`
		MarketBaseRate  int                `json:"marketBaseRate"`
		MarketTime      time.Time          `json:"marketTime"`
		Status          string             `json:"status"`
		InPlay          bool               `json:"inPlay"`
		BetDelay        int                `json:"betDelay"`
		Version         int                `json:"version"`
		Runners         []runnerDefinition `json:"runners"`
	}
	runnerDefinition struct {
		ID            int         `json:"id"`
		Name          string      `json:"name"`
		Status        string      `json:"status"`
		SortPriority  int         `json:"sortPriority"`
		StartingPrice json.Number `json:"bsp,omitempty"`
	}
	runnerChange struct {
		ID        int         `json:"id"`
		Back      []amount    `json:"atb"`
		Lay       []amount    `json:"atl"`
		Traded    []amount    `json:"trd"`
		LastPrice json.Number `json:"ltp"`
		Volume    int         `json:"tv"`
	}
)

// amount is a price and the pounds at it. In a ladder, 0 pounds removes the price.
type amount [2]json.Number

func priceAt(tick int) json.Number { return json.Number(ladderText[tick]) }

func amountAt(tick, pounds int) amount {
	return amount{priceAt(tick), json.Number(strconv.Itoa(pounds))}
}
