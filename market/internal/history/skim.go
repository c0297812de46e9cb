package history

import (
	"encoding/binary"

	"github.com/oddspine/oddspine/market/record"
)

// skimmer copies parts of an update as record.Update.Pack wrote them, and steps over the
// rest. That takes a fraction of the time of decoding, and allocates nothing.
type skimmer struct {
	rest    []byte
	damaged bool
}

func (in *skimmer) fail() {
	in.rest = nil
	in.damaged = true
}

func (in *skimmer) uint() uint64 {
	n, size := binary.Uvarint(in.rest)
	if size <= 0 {
		in.fail()
		return 0
	}
	in.rest = in.rest[size:]
	return n
}

func (in *skimmer) count() int {
	n := in.uint()
	if n > uint64(len(in.rest)) {
		in.fail()
		return 0
	}
	return int(n)
}

func (in *skimmer) text() []byte {
	n := in.count()
	text := in.rest[:n]
	in.rest = in.rest[n:]
	return text
}

// numbers returns the next n varints, still packed. A flag or a status passes for one.
func (in *skimmer) numbers(n int) []byte {
	rest := in.rest
	end := 0
	for ; n > 0 && end < len(rest); end++ {
		n -= int(^rest[end] >> 7)
	}
	in.rest = rest[end:]
	if n > 0 {
		in.fail()
	}
	return rest[:end]
}

// texts is numbers for texts.
func (in *skimmer) texts(n int) []byte {
	from := in.rest
	for range n {
		in.text()
	}
	return from[:len(from)-len(in.rest)]
}

// price is one number for no price, and otherwise two.
func (in *skimmer) price() []byte {
	if len(in.rest) > 0 && in.rest[0] == 0 {
		return in.numbers(1)
	}
	return in.numbers(2)
}

// ingestTime reads what follows the revision in a stamp.
func (in *skimmer) ingestTime() int64 {
	in.numbers(2)
	event := in.uint()
	delay := in.uint()
	return (int64(event>>1) ^ -int64(event&1)) + (int64(delay>>1) ^ -int64(delay&1))
}

// appendBody appends what Fold.apply or Timeline.Add reads.
func (in *skimmer) appendBody(dst []byte, kind record.Kind) []byte {
	if kind == record.QuoteRemoved {
		return dst
	}
	in.numbers(1)                       // generation
	dst = append(dst, in.numbers(3)...) // status, reasons and in play, or a stream's reasons, lost and lost at
	if kind == record.StreamChanged {
		return dst
	}
	in.numbers(1)                       // bet delay
	dst = append(dst, in.numbers(1)...) // synced
	if kind == record.QuoteReplaced {
		dst = in.appendDescription(dst)
	}
	selections := in.count()
	dst = binary.AppendUvarint(dst, uint64(selections))
	for range selections {
		if kind == record.QuoteReplaced {
			dst = append(dst, in.texts(2)...) // ID and name
			in.texts(1)
		} else {
			dst = append(dst, in.numbers(1)...) // index
		}
		dst = in.appendPrices(dst)
	}
	return dst
}

func (in *skimmer) appendDescription(dst []byte) []byte {
	dst = append(dst, in.texts(1)...) // stream
	in.numbers(1)
	in.texts(1)
	dst = append(dst, in.texts(1)...) // source
	in.texts(3)
	dst = append(dst, in.texts(1)...) // line
	in.texts(4)
	dst = append(dst, in.texts(1)...) // sport
	in.texts(6)
	in.numbers(2)
	in.numbers(2 * in.count()) // cancels
	return dst
}

// appendPrices appends a selection's status, best back, best lay and last price.
func (in *skimmer) appendPrices(dst []byte) []byte {
	dst = append(dst, in.numbers(1)...)
	for _, levels := range [...]int{in.count(), in.count()} {
		if levels == 0 {
			dst = append(dst, 0)
			continue
		}
		dst = append(dst, in.price()...)
		in.numbers(1)
		for range levels - 1 {
			in.price()
			in.numbers(1)
		}
	}
	dst = append(dst, in.price()...)
	in.price()
	in.numbers(4)
	return dst
}
