package record

// Page is a slice of the writer's durable state, as it stood at Position.
// Together the pages hold every stream (StreamChanged), every kept removal
// (QuoteRemoved) and every market (QuoteReplaced) that did not change while
// they were read. What did change is in the log.
type Page struct {
	Term, Position uint64
	// Next asks for the following page, and is 0 in the last. The first page is
	// asked for with 0.
	Next uint64
	// Forgotten is the revision of the newest removal that the writer no longer
	// keeps, or 0.
	Forgotten uint64
	// Updates are packed for a Reader, in no order of revision.
	Updates []byte
}

// Frame is a step of a replay: what one input changed, or a part of the opening state.
type Frame struct {
	Position uint64 `json:"position"`
	// Time is when the input arrived, in Unix milliseconds.
	Time int64 `json:"time"`
	// Opening marks the first frames, which together hold the state at their Position.
	Opening bool `json:"opening,omitempty"`
	// Restart marks the start of a writer. The time for which none ran is not waited out.
	Restart bool `json:"restart,omitempty"`
	// Feeds, if not nil, lists the feeds from here on.
	Feeds []string `json:"feeds,omitempty"`
	// Updates are packed for a Reader.
	Updates []byte `json:"updates,omitempty"`
}
