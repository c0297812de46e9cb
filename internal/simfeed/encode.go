package simfeed

import (
	"strconv"
	"time"
)

// Messages are appended by hand, because a load generator must cost far less
// than the service that it loads. Only the provider's name can need escaping.

// appendEnvelope opens a message and leaves it open for more fields.
func (w *World) appendEnvelope(dst []byte, kind string, now time.Time) []byte {
	dst = append(dst, `{"provider":`...)
	dst = append(dst, w.providerJSON...)
	dst = strconv.AppendUint(appendKey(dst, "epoch"), w.epoch, 10)
	dst = strconv.AppendUint(appendKey(dst, "seq"), w.seq, 10)
	dst = appendNumber(dst, "time", now.UnixMilli())
	return appendText(dst, "type", kind)
}

// appendMarket appends the whole of a market to a list.
func appendMarket(dst []byte, f *fixture, m *market) []byte {
	dst = openObject(dst, m.id)
	if m.totals {
		dst = append(dst, `,"name":"Total goals 2.5","market_type":"total","line":"2.5"`...)
	} else {
		dst = append(dst, `,"name":"Match odds","market_type":"moneyline"`...)
	}
	dst = appendText(dst, "status", m.status)
	dst = strconv.AppendBool(appendKey(dst, "in_play"), m.inPlay)
	if m.exchange {
		dst = appendText(dst, "size_unit", "GBP")
	}
	dst = appendEvent(dst, &f.event)
	dst = append(dst, `,"selections":[`...)
	for i := range m.count() {
		dst = openObject(dst, m.selectionID(i))
		dst = appendText(dst, "name", f.selectionName(m, i))
		if m.status == statusClosed {
			dst = appendText(dst, "status", m.selectionStatus(i))
		}
		dst = appendOffer(dst, m.exchange, &offer{}, &m.selections[i].offer)
		dst = append(dst, '}')
	}
	return append(dst, "]}"...)
}

func appendEvent(dst []byte, e *event) []byte {
	dst = append(dst, `,"event":{"sport":"soccer"`...)
	dst = appendText(dst, "id", e.id)
	dst = appendText(dst, "league", e.league)
	dst = appendText(dst, "name", e.home+" v "+e.away)
	dst = appendText(dst, "home", e.home)
	dst = appendText(dst, "away", e.away)
	dst = appendNumber(dst, "start", e.startMs)
	return append(dst, '}')
}

// appendChange appends to a list the fields in which m differs from before.
func appendChange(dst []byte, before, m *market) []byte {
	dst = openObject(dst, m.id)
	if m.status != before.status {
		dst = appendText(dst, "status", m.status)
	}
	if m.inPlay != before.inPlay {
		dst = strconv.AppendBool(appendKey(dst, "in_play"), m.inPlay)
	}
	settled := m.status == statusClosed
	if !settled && m.offers() == before.offers() {
		return append(dst, '}')
	}
	dst = append(dst, `,"selections":[`...)
	for i := range m.count() {
		was := &before.selections[i].offer
		is := &m.selections[i].offer
		if !settled && *was == *is {
			continue
		}
		dst = openObject(dst, m.selectionID(i))
		if settled {
			dst = appendText(dst, "status", m.selectionStatus(i))
		}
		dst = append(appendOffer(dst, m.exchange, was, is), '}')
	}
	return append(dst, "]}"...)
}

func appendOffer(dst []byte, exchange bool, was, is *offer) []byte {
	switch {
	case *was == *is:
		return dst
	case exchange:
		dst = appendSide(dst, "back", &was.back, &is.back)
		return appendSide(dst, "lay", &was.lay, &is.lay)
	default:
		return appendText(dst, "price", ladderText[is.back[0].tick])
	}
}

// appendSide deletes the levels that have gone and sets those that differ.
func appendSide(dst []byte, key string, was, is *side) []byte {
	if *was == *is {
		return dst
	}
	dst = append(appendKey(dst, key), '[')
	for _, l := range was {
		if l.size != 0 && is.sizeAt(l.tick) == 0 {
			dst = appendLevel(dst, level{tick: l.tick})
		}
	}
	for _, l := range is {
		if was.sizeAt(l.tick) != l.size {
			dst = appendLevel(dst, l)
		}
	}
	return append(dst, ']')
}

func appendLevel(dst []byte, l level) []byte {
	dst = append(separate(dst), `["`...)
	dst = append(dst, ladderText[l.tick]...)
	dst = append(dst, `","`...)
	dst = strconv.AppendUint(dst, uint64(l.size), 10)
	return append(dst, `"]`...)
}

// openObject starts a list's next item, which is an object with an ID.
func openObject(dst []byte, id string) []byte {
	dst = append(separate(dst), `{"id":"`...)
	return append(append(dst, id...), '"')
}

// separate appends a comma unless a list has just been opened.
func separate(dst []byte) []byte {
	if dst[len(dst)-1] == '[' {
		return dst
	}
	return append(dst, ',')
}

func appendKey(dst []byte, key string) []byte {
	dst = append(dst, `,"`...)
	return append(append(dst, key...), `":`...)
}

func appendText(dst []byte, key, value string) []byte {
	dst = append(appendKey(dst, key), '"')
	return append(append(dst, value...), '"')
}

func appendNumber(dst []byte, key string, value int64) []byte {
	return strconv.AppendInt(appendKey(dst, key), value, 10)
}
