package history

// settleInMS is how long after a takeover a market may still be an old one, where markets arrive
// one by one: on a stream with no snapshot, or from matching.
const settleInMS = 10 * 60 * 1000

// predatesTakeover reports whether a market that appears now may have been open under another
// writer. It is new only if its stream has been in sync without it since the last takeover.
func (f *Fold) predatesTakeover(position uint64, timeMS int64) (bool, error) {
	var takeover uint64
	for _, term := range f.Takeovers {
		if term <= position {
			takeover = term
		}
	}
	if takeover == 0 {
		return false, nil
	}
	timeline, err := f.Timeline(f.streamKey)
	for _, s := range timeline {
		if s.Revision < takeover || s.Revision >= position || s.Reasons != 0 {
			continue
		}
		if s.Lost == 0 && f.now.Source == "" || timeMS-s.IngestTime >= settleInMS {
			return false, err
		}
	}
	return true, err
}
