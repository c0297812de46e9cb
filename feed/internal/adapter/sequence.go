package adapter

// maxRepeat is how far back a provider's sequence may step and still be taken for a repeat.
const maxRepeat = 1000

// Renumbered reports whether seq is too far below the last number to be a repeat. Either the
// numbering has started again, or the last number was wrong.
func Renumbered(seq, last uint64) bool { return seq < last && last-seq > maxRepeat }
