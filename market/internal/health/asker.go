package health

// How long a fault may last before a snapshot is asked for.
const (
	// HoleGraceMS lets messages that were only reordered arrive.
	HoleGraceMS = 50
	// CrossedGraceMS lets a book uncross between two updates.
	CrossedGraceMS = 1000
)

// FirstRepeatMS is the wait before a request is repeated. It doubles up to
// lastRepeatMS.
const (
	FirstRepeatMS = 500
	lastRepeatMS  = 4000
)

// Asker spaces one stream's requests for a snapshot. The zero value lets the
// first one go at once.
type Asker struct {
	NotBefore int64 `json:"not_before"`
	Wait      int64 `json:"wait"`
}

// Due returns when to ask for a snapshot that is needed from the given time.
func (a *Asker) Due(needed int64) int64 { return max(needed, a.NotBefore) }

// Asked notes a request.
func (a *Asker) Asked(now int64) {
	a.Wait = min(max(2*a.Wait, FirstRepeatMS), lastRepeatMS)
	a.NotBefore = now + a.Wait
}

// Hasten lets the next request go at the given time, if it would have waited longer.
func (a *Asker) Hasten(at int64) { a.NotBefore = min(a.NotBefore, at) }

// Progress notes that a snapshot is arriving, which another request could only
// make the provider start again.
func (a *Asker) Progress(now int64) { a.NotBefore = now + max(a.Wait, FirstRepeatMS) }
