package archive_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market"
)

// plot sends a message a second later, and commits it.
func (r *rig) plot(kind string, seq int, markets string) {
	r.T.Helper()
	r.Now = r.Now.Add(time.Second)
	r.Send("acme", fmt.Sprintf(`{"type":%q,"epoch":1,"seq":%d,"markets":[%s]}`, kind, seq, markets))
	r.Drain()
}

// told writes a history in short, with times in seconds from the rig's start.
func told(h *market.History) string {
	point := func(p *market.Point) string {
		if p == nil {
			return "-"
		}
		text := fmt.Sprintf("%d:%s", p.Time/1000-1_800_000_000, p.Status)
		if p.Reasons != 0 {
			text += "(" + p.Reasons.String() + ")"
		}
		for _, s := range p.Selections {
			text += ":" + s.Back.String()
		}
		return text
	}
	var points []string
	for i := range h.Points {
		points = append(points, point(&h.Points[i]))
	}
	return fmt.Sprintf("opening %s closing %s previous %s | %s", point(h.Opening), point(h.Closing), point(h.Previous), strings.Join(points, " "))
}

func (r *rig) wantHistory(q market.HistoryQuery, want string) *market.History {
	r.T.Helper()
	q.Market = "acme:m"
	h, err := r.History.Query(r.T.Context(), q)
	if r.Must(err); !strings.HasSuffix(told(h), want) {
		r.T.Fatalf("%+v gives\n%s, want\n%s", q, told(h), want)
	}
	return h
}

func TestHistoryTellsAMarketsLife(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	price := func(id, price string) string {
		return fmt.Sprintf(`{"id":"m","selections":[{"id":%q,"price":%s}]}`, id, price)
	}
	r.Sink("acme").Up("")
	r.plot("snapshot", 0, `{"id":"m","status":"suspended","selections":[{"id":"h","price":9},{"id":"a","price":3}]}`)
	r.plot("delta", 1, `{"id":"m","status":"open","selections":[{"id":"h","price":2}]}`)
	r.plot("delta", 3, price("h", "2.2"))
	r.History.CatchUp()
	r.plot("delta", 2, price("h", "2.1"))
	r.plot("delta", 4, price("a", "3.1"))
	r.plot("delta", 5, price("h", "2.3"))
	r.plot("delta", 6, `{"id":"m","name":"No price moves"}`)
	r.plot("delta", 7, `{"id":"m","status":"suspended"}`)
	r.wantHistory(market.HistoryQuery{}, "opening 2:open:2:3 closing - previous - | 1:suspended(provider):9:3 2:open:2:3 "+
		"3:suspended(gap):2:3 4:open:2.2:3 5:open:2.2:3.1 6:open:2.3:3.1 8:suspended(provider):2.3:3.1")

	r.plot("delta", 8, `{"id":"m","status":"open","in_play":true,"selections":[{"id":"h","price":5}]}`)
	const ends, start = "opening 2:open:2:3 closing 6:open:2.3:3.1 ", 1_800_000_000_000
	r.wantHistory(market.HistoryQuery{From: start + 4500, To: start + 6000}, ends+"previous 4:open:2.2:3 | 5:open:2.2:3.1 6:open:2.3:3.1")
	r.wantHistory(market.HistoryQuery{Newest: true, Limit: 2, Selections: []string{"a"}}, "previous 5:open:3.1 | 8:suspended(provider):3.1 9:open:3.1")
	r.wantHistory(market.HistoryQuery{EveryMS: 60_000, From: start + 3000, To: start + 7000}, "| 3:suspended(gap):2:3 4:open:2.2:3 6:open:2.3:3.1")
	page := r.wantHistory(market.HistoryQuery{Limit: 6}, "6:open:2.3:3.1")
	if r.wantHistory(market.HistoryQuery{Limit: 2, After: page.Next}, "| 8:suspended(provider):2.3:3.1 9:open:5:3.1").Next != 0 {
		t.Error("the last page has a next")
	}

	trim := func() { r.Must(r.History.Trim(r.Watermark().Position)) }
	trim()
	r.wantHistory(market.HistoryQuery{}, ends+"previous - | 9:open:5:3.1")
	r.plot("delta", 9, `{"id":"m","status":"closed"}`)
	for seq := 10; r.Quotes()["acme:m"].Revision != 0; seq++ {
		r.plot("delta", seq, "")
	}
	r.wantHistory(market.HistoryQuery{}, ends+"previous - | 9:open:5:3.1 10:closed(provider):5:3.1")
	if _, err := r.History.Query(t.Context(), market.HistoryQuery{Market: "acme:m", Selections: []string{"x"}}); !errors.Is(err, market.ErrNoHistory) {
		t.Errorf("an unknown selection gave %v", err)
	}

	trim()
	if _, err := r.History.Query(t.Context(), market.HistoryQuery{Market: "acme:m"}); !errors.Is(err, market.ErrNoHistory) {
		t.Errorf("a market that was removed and trimmed gave %v", err)
	}
	r.plot("delta", 99, "")
	trim()
	if eras, bases, err := r.History.Keys(); eras+bases > 0 || err != nil {
		t.Errorf("%d eras and %d bases are left (%v)", eras, bases, err)
	}
}

func TestHistoryIsRefusedOnceTheShardHasStopped(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r.Must(r.Run(ctx))
	if _, err := r.History.Query(t.Context(), market.HistoryQuery{Market: "acme:m1"}); err == nil || !strings.Contains(err.Error(), "stopping") {
		t.Errorf("got %v", err)
	}
}
