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
