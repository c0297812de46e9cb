package store

import "encoding/binary"

// PutTakeover notes with the next commit that a term carries on from a writer with another store.
func (s *Store) PutTakeover(term uint64) error {
	return s.batch.Set(positionedKey(takeoverPrefix, term), nil, nil)
}

// Takeovers returns those terms, oldest first.
func (v *View) Takeovers() (terms []uint64, err error) {
	all := everything(takeoverPrefix)
	err = scan(v.rows, all[0], all[1], func(key, _ []byte) error {
		terms = append(terms, binary.BigEndian.Uint64(key))
		return nil
	})
	return terms, err
}
