package replay

import "github.com/oddspine/oddspine/market/engine"

// batchInputs is how many inputs are read ahead, so that their markets can be fetched from memory together.
const batchInputs = 32

// inputBatch holds the next few inputs of a commit.
type inputBatch struct {
	entries  []journalEntry
	payloads [][]byte
}

type journalEntry struct {
	engine.Input
	packed []byte
}

// read replaces the entries with the first of some packed inputs. After an error, it has those that came before it.
func (b *inputBatch) read(packed []byte) (rest []byte, err error) {
	b.entries = b.entries[:0]
	for len(packed) > 0 && len(b.entries) < batchInputs {
		in, rest, err := engine.UnpackInput(packed)
		if err != nil {
			return nil, err
		}
		b.entries = append(b.entries, journalEntry{in, packed[:len(packed)-len(rest)]})
		packed = rest
	}
	return packed, nil
}

// prefetch is for the messages of the first entry's feed. A commit takes each feed's messages in runs.
func (b *inputBatch) prefetch(e *engine.Engine) {
	if e == nil || len(b.entries) < 2 {
		return
	}
	feedName := b.entries[0].Feed
	b.payloads = b.payloads[:0]
	for i := range b.entries {
		if in := &b.entries[i]; in.Kind == engine.Message && in.Feed == feedName {
			b.payloads = append(b.payloads, in.Payload.Data)
		}
	}
	e.Prefetch(feedName, b.payloads)
}
