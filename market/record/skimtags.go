package record

import "github.com/oddspine/oddspine/internal/pack"

// Tags are those of a whole quote's tagged fields that say which bet it is, and whose. They share
// the memory of the packed update.
type Tags struct {
	Main                             bool
	CanonicalType, Stat, Participant []byte
	Bookmaker, BookmakerName         []byte
}

// SkimTags reads what follows a whole quote's selections, and allocates nothing.
func SkimTags(in *pack.Reader) Tags {
	var main bool
	// These are the first of taggedTexts.
	var texts [5][]byte
	for len(in.Rest()) > 0 {
		tag := int(in.Byte())
		value := in.Bytes()
		main = main || tag == mainTag
		if i := tag - firstTextTag; i >= 0 && i < len(texts) {
			texts[i] = value
		}
	}
	return Tags{Main: main, CanonicalType: texts[0], Stat: texts[1], Participant: texts[2], Bookmaker: texts[3], BookmakerName: texts[4]}
}
