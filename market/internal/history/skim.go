package history

import (
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// skimmer copies parts of an update as record.Update.Pack wrote them, and steps over the
// rest. That takes a fraction of the time of decoding, and allocates nothing.
type skimmer struct {
	pack.Reader
	// described is filled in for a whole quote.
	described described
}

// numbers returns the next n varints, still packed. A flag or a status passes for one.
func (in *skimmer) numbers(n int) []byte {
	rest := in.Rest()
	end := 0
	for ; n > 0 && end < len(rest); end++ {
		n -= int(^rest[end] >> 7)
	}
	if n > 0 {
		in.Fail(pack.ErrDamaged)
		return nil
	}
	return in.Take(end)
}

// texts is numbers for texts.
func (in *skimmer) texts(n int) []byte {
	from := in.Rest()
	for range n {
		in.Bytes()
	}
	return from[:len(from)-len(in.Rest())]
}

// price is one number for no price, and otherwise two.
func (in *skimmer) price() []byte {
	if rest := in.Rest(); len(rest) > 0 && rest[0] == 0 {
		return in.numbers(1)
	}
	return in.numbers(2)
}

// times reads what follows the revision in a stamp.
func (in *skimmer) times() (event, ingest int64) {
	in.numbers(2)
	event = in.Int()
	return event, event + in.Int()
}

// isAbsent looks ahead at the reasons of a quote whose stamp has been read.
func (in *skimmer) isAbsent() bool {
	head := pack.NewReader(in.Rest())
	head.Uint() // generation
	head.Byte() // status
	return market.Reasons(head.Uint()).Has(market.ReasonAbsent)
}

// appendBody appends what Fold.apply or Timeline.Add reads.
func (in *skimmer) appendBody(dst []byte, kind record.Kind) []byte {
	if kind == record.QuoteRemoved {
		return dst
	}
	in.numbers(1) // generation
	if kind == record.StreamChanged {
		return append(dst, in.numbers(3)...) // reasons, lost and lost at
	}
	dst = append(dst, in.numbers(2)...) // status and reasons
	flags := in.Byte()
	dst = append(dst, flags&record.InPlayFlag)
	in.numbers(record.NumbersAfter(flags) + 1) // and the bet delay
	dst = append(dst, in.numbers(1)...)        // synced
	if kind == record.QuoteReplaced {
		dst = in.appendDescription(dst)
	}
	selections := in.Count()
	dst = pack.Count(dst, selections)
	for range selections {
		if kind == record.QuoteReplaced {
			dst = append(dst, in.texts(2)...) // ID and name
			in.texts(1)
		} else {
			dst = append(dst, in.numbers(1)...) // index
		}
		dst = in.appendPrices(dst)
	}
	if kind == record.QuoteReplaced {
		in.described.tags = record.SkimTags(&in.Reader)
		dst = append(dst, in.described.start...)
	}
	return dst
}

func (in *skimmer) appendDescription(dst []byte) []byte {
	dst = append(dst, in.texts(1)...) // stream
	in.numbers(1)
	d := &in.described
	d.feed = in.Bytes()
	dst = append(dst, in.texts(1)...) // source
	in.texts(2)
	d.marketType = in.Bytes()
	dst = append(dst, in.texts(1)...) // line
	d.period = in.Bytes()
	in.texts(1)
	d.event = in.Bytes()
	d.providerEvent = in.Bytes()
	d.sport = in.Bytes()
	dst = pack.Text(dst, d.sport)
	in.texts(6)
	d.start = in.numbers(1)
	in.numbers(1)
	in.numbers(2 * in.Count()) // cancels
	return dst
}

// appendPrices appends a selection's status, best back, best lay and last price.
func (in *skimmer) appendPrices(dst []byte) []byte {
	status := in.Byte()
	dst = append(dst, status&^record.ProjectedSPFlag)
	if status&record.ProjectedSPFlag != 0 {
		in.price()
	}
	for _, levels := range [...]int{in.Count(), in.Count()} {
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
