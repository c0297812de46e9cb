package kalshi

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// dollar is what a winning contract pays, in millionths.
const dollar = 1_000_000

// side indexes what a book has one of for yes and one for no.
type side int

const (
	yes side = iota
	no
)

var sideNames = [...]string{"yes", "no"}

// frame is one WebSocket message. Its values share memory with the payload. The
// fields that mark the account's own orders are never read.
type frame struct {
	kind, sid, seq, sent, cmd wire.Value
	// msg is the raw content, for the frames that are rare enough to read twice.
	msg []byte

	ticker, side, price, cents, change, oldChange, ms, ts wire.Value
}

func (f *frame) read(data []byte) error {
	*f = frame{}
	var r wire.Reader
	r.Reset(data)
	for key := range r.Object() {
		switch string(key) {
		case "type":
			f.kind = r.Value()
		case "sid":
			f.sid = r.Value()
		case "seq":
			f.seq = r.Value()
		case "sending_ts_ms":
			f.sent = r.Value()
		case "cmd":
			f.cmd = r.Value()
		case "msg":
			if f.kind.Is("orderbook_delta") {
				f.readContent(&r)
			} else if v := r.Value(); v.Type == wire.Object {
				f.msg = v.Text
			}
		}
	}
	if err := r.Close(); err != nil {
		return err
	}
	if f.kind.Type != wire.String && f.cmd.Type != wire.String {
		return errors.New("the frame has no type")
	}
	if f.msg != nil {
		r.Reset(f.msg)
		f.readContent(&r)
	}
	return nil
}

func (f *frame) readContent(r *wire.Reader) {
	for key := range r.Object() {
		switch string(key) {
		case "market_ticker":
			f.ticker = r.Value()
		case "side":
			f.side = r.Value()
		case "price_dollars":
			f.price = r.Value()
		case "price":
			f.cents = r.Value()
		case "delta_fp":
			f.change = r.Value()
		case "delta":
			f.oldChange = r.Value()
		case "ts_ms":
			f.ms = r.Value()
		case "ts":
			f.ts = r.Value()
		}
	}
}

func (f *frame) field(key string) wire.Value { return wire.Find(f.msg, key) }

// time returns when the frame's change happened, or else when it was sent, or 0.
func (f *frame) time() int64 {
	for _, v := range [...]*wire.Value{&f.ms, &f.sent, &f.ts} {
		if t := readTime(*v); t != 0 {
			return t
		}
	}
	return 0
}

// readTime takes RFC 3339, Unix milliseconds or Unix seconds, and gives 0 otherwise.
func readTime(v wire.Value) int64 {
	if !v.Scalar() {
		return 0
	}
	t, err := v.Time()
	switch {
	case err != nil || t <= 0:
		return 0
	case t < 1e11:
		return t * 1000
	}
	return t
}

func eventTime(message []byte) int64 {
	var f frame
	if f.read(message) != nil {
		return 0
	}
	return f.time()
}

func detect(message []byte) bool {
	var f frame
	if f.read(message) != nil {
		return false
	}
	switch string(f.kind.Text) {
	case "orderbook_snapshot", "orderbook_delta", "ticker", tradeChannel, lifecycleChannel:
		return f.ticker.Type == wire.String
	case "subscribed":
		return f.field("channel").Type == wire.String && f.field("sid").Type == wire.Number
	}
	return false
}

// either returns the newer form of a field if it is there.
func either(newer, older wire.Value) wire.Value {
	if newer.Scalar() {
		return newer
	}
	return older
}

// readMoney returns millionths of a dollar, from a field in dollars or else from its
// forerunner in cents.
func readMoney(dollars, cents wire.Value) (uint64, error) {
	v := either(dollars, cents)
	if !v.Scalar() {
		return 0, errors.New("a price is missing")
	}
	amount, err := odds.ParseAmount(v.Text)
	n := amount.Millionths()
	if !dollars.Scalar() {
		// A fraction here would be dollars under the old name.
		n /= 100
		if bytes.ContainsAny(v.Text, ".eE") {
			return 0, fmt.Errorf("%.40q is not a whole number of cents", v.Text)
		}
	}
	if err != nil || n > dollar {
		return 0, fmt.Errorf("%.40q is not a price from 0 to 1 dollar", v.Text)
	}
	return n, nil
}

// oddsAt returns the odds of a contract at a price, or none at 0 or 1 dollar.
func oddsAt(millionths uint64) odds.Price {
	if millionths == 0 {
		return odds.Price{}
	}
	price, _ := odds.Ratio(dollar, millionths) // No price gives odds above the limit.
	return price
}
