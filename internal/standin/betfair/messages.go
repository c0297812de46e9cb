package betfair

import "slices"

type filter struct {
	MarketIDs    []string `json:"marketIds"`
	EventTypeIDs []string `json:"eventTypeIds"`
	MarketTypes  []string `json:"marketTypes"`
}

func (f *filter) matches(m *Market) bool {
	allows := func(list []string, value string) bool { return list == nil || slices.Contains(list, value) }
	return allows(f.MarketIDs, m.ID) && allows(f.EventTypeIDs, "1") && allows(f.MarketTypes, "MATCH_ODDS")
}

type request struct {
	Op           string `json:"op"`
	ID           int32  `json:"id"`
	AppKey       string `json:"appKey"`
	Session      string `json:"session"`
	InitialClock string `json:"initialClk"`
	Clock        string `json:"clk"`
	criteria
}

type criteria struct {
	Segmented   bool   `json:"segmentationEnabled"`
	HeartbeatMS int    `json:"heartbeatMs"`
	ConflateMS  int    `json:"conflateMs"`
	Filter      filter `json:"marketFilter"`
	Data        struct {
		Fields []string `json:"fields"`
		Levels int      `json:"ladderLevels"`
	} `json:"marketDataFilter"`
}

type status struct {
	Op     string `json:"op"`
	ID     int32  `json:"id,omitempty"`
	Code   string `json:"statusCode"`
	Error  string `json:"errorCode,omitempty"`
	Closed bool   `json:"connectionClosed"`
}

type changeMessage struct {
	Op           string         `json:"op"`
	ID           int32          `json:"id"`
	InitialClock string         `json:"initialClk,omitempty"`
	Clock        string         `json:"clk,omitempty"`
	ConflateMS   *int           `json:"conflateMs,omitempty"`
	HeartbeatMS  int            `json:"heartbeatMs,omitempty"`
	Time         int64          `json:"pt"`
	Type         string         `json:"ct,omitempty"`
	Segment      string         `json:"segmentType,omitempty"`
	Status       int            `json:"status,omitempty"`
	Markets      []marketChange `json:"mc,omitempty"`
}

type marketChange struct {
	ID         string         `json:"id"`
	Image      bool           `json:"img,omitempty"`
	Definition *definition    `json:"marketDefinition,omitempty"`
	Runners    []runnerChange `json:"rc"`
}

type definition struct {
	Status      string          `json:"status"`
	EventID     string          `json:"eventId"`
	EventTypeID string          `json:"eventTypeId"`
	MarketType  string          `json:"marketType"`
	Runners     []definedRunner `json:"runners"`
}

type definedRunner struct {
	ID     int    `json:"id"`
	Status string `json:"status"`
}

type runnerChange struct {
	ID   int     `json:"id"`
	Back []Level `json:"atb,omitempty"`
	Lay  []Level `json:"atl,omitempty"`
	// Display has a rank, a price and a size in each cell.
	Display [][3]float64 `json:"bdatb,omitempty"`
}

// display returns the back ladder with virtual prices, if the subscription has asked for that.
func (r *Runner) display(subscription *request) [][3]float64 {
	if !slices.Contains(subscription.Data.Fields, "EX_BEST_OFFERS_DISP") {
		return nil
	}
	if r.VirtualBack == (Level{}) {
		return [][3]float64{{0, r.Back[0], r.Back[1]}}
	}
	return [][3]float64{{0, r.VirtualBack[0], r.VirtualBack[1]}, {1, r.Back[0], r.Back[1]}}
}

func (m *Market) image(subscription *request) marketChange {
	c := marketChange{ID: m.ID, Image: true, Definition: &definition{
		Status: "OPEN", EventID: "3" + m.ID[2:], EventTypeID: "1", MarketType: "MATCH_ODDS",
	}}
	for _, r := range m.Runners {
		c.Definition.Runners = append(c.Definition.Runners, definedRunner{r.ID, "ACTIVE"})
		c.Runners = append(c.Runners, runnerChange{r.ID, []Level{r.Back}, []Level{r.Lay}, r.display(subscription)})
	}
	return c
}
