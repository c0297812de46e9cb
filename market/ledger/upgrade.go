package ledger

import (
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/book"
)

// upgradeBatch is how many entries an upgrade writes at a time.
const upgradeBatch = 10_000

// Upgrade queues the results and checks of a store from before there were ledgers. If it is cut
// off, it begins again at the next start.
func Upgrade(e *engine.Engine, results *Results, checks *Checks) error {
	st := results.store
	if done, err := st.HasLedgers(); done || err != nil {
		return err
	}
	count := 0
	counted := func(err error) error {
		count++
		if err == nil && count%upgradeBatch == 0 {
			return st.CommitState()
		}
		return err
	}
	err := st.Format1Checks(func(packed []byte) error {
		in, _, err := engine.UnpackInput(packed)
		if err != nil {
			return err
		}
		return counted(checks.Put(&in, nil))
	})
	hadChecks := count > 0
	for q := range e.Quotes() {
		if err == nil && book.ResultDigest(q.Status, &q.Description, q.Selections) != 0 {
			err = counted(results.Put(q, q.IngestTime))
		}
	}
	if err == nil {
		err = st.MarkLedgers(hadChecks)
	}
	if err != nil || count == 0 {
		return err
	}
	return st.CommitState()
}
