package record

import (
	"encoding/binary"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// A whole quote ends with tagged fields: each is its tag in one byte, and then a value behind its
// length. A field that is empty is left out, and a reader skips a tag that it does not know.
const (
	behindPlayTag = iota + 1
	mainTag
	resultIncompleteTag
	feeRateTag
	rulesTag
	winnersTag
	eachWayDivisorTag

	// firstTextTag is that of the first of taggedTexts.
	firstTextTag   = 32
	statTag        = firstTextTag + 1
	participantTag = firstTextTag + 2
	bookmakerTag   = firstTextTag + 3
)

// taggedTexts lists strings in the order of their tags, so new ones go last.
func taggedTexts(d *market.Description) [11]*string {
	return [...]*string{
		&d.CanonicalType, &d.Stat, &d.Participant, &d.Bookmaker, &d.BookmakerName, &d.Link,
		(*string)(&d.Fee.Model), &d.Event.Date, &d.Event.Venue, &d.Event.Country, &d.Event.Race,
	}
}

func packTags(dst []byte, d *market.Description) []byte {
	var room [binary.MaxVarintLen64]byte
	put := func(tag byte, isSet bool, value []byte) {
		if isSet {
			dst = pack.Text(append(dst, tag), value)
		}
	}
	put(behindPlayTag, d.BehindPlay, nil)
	put(mainTag, d.Main, nil)
	put(resultIncompleteTag, d.ResultIncomplete, nil)
	put(feeRateTag, d.Fee.Rate.Stated(), d.Fee.Rate.Pack(room[:0]))
	put(rulesTag, d.Rules != 0, append(room[:0], byte(d.Rules)))
	put(winnersTag, d.Winners != 0, pack.Int(room[:0], int64(d.Winners)))
	put(eachWayDivisorTag, d.EachWayDivisor.Stated(), d.EachWayDivisor.Pack(room[:0]))
	for i, text := range taggedTexts(d) {
		if *text != "" {
			dst = pack.Text(append(dst, byte(firstTextTag+i)), *text)
		}
	}
	return dst
}

func (in *unpacker) tags(d *market.Description) {
	for len(in.Rest()) > 0 {
		tag := int(in.Byte())
		if texts := taggedTexts(d); tag >= firstTextTag && tag < firstTextTag+len(texts) {
			*texts[tag-firstTextTag] = in.word()
			continue
		}
		value := pack.NewReader(in.Bytes())
		switch tag {
		case behindPlayTag:
			d.BehindPlay = true
		case mainTag:
			d.Main = true
		case resultIncompleteTag:
			d.ResultIncomplete = true
		case feeRateTag:
			d.Fee.Rate = pack.Value(&value, odds.UnpackAmount)
		case rulesTag:
			d.Rules = market.Rules(value.Byte())
		case winnersTag:
			d.Winners = int(value.Int())
		case eachWayDivisorTag:
			d.EachWayDivisor = pack.Value(&value, odds.UnpackAmount)
		}
	}
}

func (in *unpacker) skipTags() {
	for len(in.Rest()) > 0 {
		in.Byte()
		in.Bytes()
	}
}
