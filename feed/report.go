package feed

import "encoding/json"

// ReportTopic marks a Payload that is a connection's Report. The decoder does not get it.
const ReportTopic = "oddspine.report"

// Report is what an adapter tells operators about itself, through the feed's status. It holds no secret.
type Report struct {
	Omissions []Omission `json:"omissions,omitempty"`
	Facts     []Fact     `json:"facts,omitempty"`
}

// Omission counts the markets, messages or values that were left out, or could not be classified, for one cause.
type Omission struct {
	// Cause is a fixed name such as unknown_market_type, with none of the provider's text.
	Cause string `json:"cause"`
	Count int64  `json:"count"`
	// Example says which one it was, most lately.
	Example string `json:"example"`
}

// Fact is something that the adapter has learned of the provider, such as credits_left. It replaces
// the last one of its name.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Omit counts one omission.
func (r *Report) Omit(cause, example string) {
	for i := range r.Omissions {
		if o := &r.Omissions[i]; o.Cause == cause {
			o.Count++
			o.Example = example
			return
		}
	}
	r.Omissions = append(r.Omissions, Omission{Cause: cause, Count: 1, Example: example})
}

// State adds a fact.
func (r *Report) State(name, value string) { r.Facts = append(r.Facts, Fact{name, value}) }

// IsZero reports whether there is nothing to tell.
func (r *Report) IsZero() bool { return len(r.Omissions)+len(r.Facts) == 0 }

// Payload returns the report as a connection delivers it.
func (r *Report) Payload() *Payload {
	data, _ := json.Marshal(r) // It holds only plain values.
	return &Payload{Topic: ReportTopic, Data: data}
}
