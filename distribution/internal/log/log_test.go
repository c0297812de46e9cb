package log

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func largeRecord(position uint64) *Record {
	return &Record{
		Term: 1, Prev: position - 1, Position: position, Updates: bytes.Repeat([]byte("0123456"), 300_000),
		Beat: Beat{Time: 9, ValidForMS: map[string]int64{"a": 3000, "b": -5}},
	}
}

func TestARecordCountsOnlyWithAllItsParts(t *testing.T) {
	first, second := largeRecord(2).Messages(), largeRecord(3).Messages()
	var (
		assembler Assembler
		got       []*Record
	)
	for _, m := range [][]byte{first[0], first[2], first[0], first[1], second[2], second[0], second[1], second[2]} {
		record, err := assembler.Add(m)
		if must(t, err); record != nil {
			got = append(got, record)
		}
	}
	if len(first) != 3 || !reflect.DeepEqual(got, []*Record{largeRecord(3)}) {
		t.Errorf("%d parts gave %d records", len(first), len(got))
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	newer := []byte{formatVersion + 1, 1, 1, 1, 1, 1, 1, 1}
	_, messageErr := ParseMessage(newer)
	_, leaseErr := ParseLease(newer)
	_, pageErr := parsePage(newer)
	for _, err := range []error{messageErr, leaseErr, pageErr} {
		if !errors.Is(err, ErrNewerFormat) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnOlderFormatIsTakenOverButNotServed(t *testing.T) {
	older := func(message []byte) []byte { return append([]byte{oldestFormat}, message[1:]...) }
	lease := Lease{Term: 7, Store: "store"}
	if got, err := ParseLease(older(lease.Pack())); got != lease || err != nil {
		t.Errorf("the lease is %+v, %v", got, err)
	}
	message := older((&Record{Term: 7, Position: 8, Updates: []byte("rows")}).Messages()[0])
	message = bytes.Replace(message, []byte("\x00rows"), []byte("rows"), 1) // It had no flag for compression.
	if state, whole, err := FoldControl([]Entry{{ControlBases, message}}); !whole || string(state.Updates) != "rows" || err != nil {
		t.Errorf("the control state is %+v, whole: %t, %v", state, whole, err)
	}
	if _, err := parsePage(older(packPage(&record.Page{}))); !errors.Is(err, ErrOlderFormat) {
		t.Errorf("a page gives %v", err)
	}
}

func openShard(t *testing.T) (*Shard, context.Context) {
	t.Helper()
	b, err := broker.Start(broker.Config{Dir: t.TempDir()})
	must(t, err)
	t.Cleanup(b.Close)
	conn, err := b.Connect("test")
	must(t, err)
	t.Cleanup(conn.Close)
	s, err := Open(conn, "main")
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return s, ctx
}

type fixedWriter struct{ page record.Page }

func (fixedWriter) Check(_ market.Check, reply func(market.Verdict, error)) {
	reply(market.Verdict{}, errors.New("no lease"))
}

func (w fixedWriter) Page(token uint64, reply func(*record.Page, error)) {
	w.page.Next = token + 1
	reply(&w.page, nil)
}

func (fixedWriter) Order(request []byte, reply func([]byte, error)) { reply(request, nil) }

func (fixedWriter) Lines(_ LinesRequest, reply func(*market.Lines, error)) {
	reply(nil, market.ErrNoHistory)
}

func (fixedWriter) History(q market.HistoryQuery, reply func(*market.History, error)) {
	if q.Limit == 0 {
		reply(nil, fmt.Errorf("%w of that", market.ErrNoHistory))
		return
	}
	reply(&market.History{Market: q.Market, Points: make([]market.Point, q.Limit)}, nil)
}

func TestHistoryMayTakeSeveralMessagesOrBeMissing(t *testing.T) {
	s, ctx := openShard(t)
	stop, err := s.Answer(fixedWriter{})
	must(t, err)
	defer stop()
	data, err := s.History(ctx, market.HistoryQuery{Market: "f:m", Limit: 20_000}, odds.Decimal)
	must(t, err)
	if h, err := market.ParseHistory(data, odds.Decimal); err != nil || len(h.Points) != 20_000 || len(data) < chunkBytes {
		t.Errorf("%d bytes came (%v)", len(data), err)
	}
	_, err = s.History(ctx, market.HistoryQuery{Market: "f:m"}, odds.Decimal)
	if !errors.Is(err, market.ErrNoHistory) || err.Error() != "there is no history of that" {
		t.Errorf("a missing market gave %v", err)
	}
}

func TestRequestsCarryLargePagesAndRefusals(t *testing.T) {
	s, ctx := openShard(t)
	if _, err := s.Page(ctx, 0); err == nil || ctx.Err() != nil {
		t.Errorf("with no writer: %v", err)
	}
	want := record.Page{Term: 1, Position: 2, Next: 8, Forgotten: 3, Updates: largeRecord(2).Updates}
	stop, err := s.Answer(fixedWriter{want})
	must(t, err)
	defer stop()
	if page, err := s.Page(ctx, 7); err != nil || !reflect.DeepEqual(*page, want) {
		t.Errorf("the page differs (%v)", err)
	}
	if _, err := s.Check(ctx, market.Check{}); err == nil || err.Error() != "the writer of shard main gave no verdict: no lease" {
		t.Errorf("a refused check gave %v", err)
	}
}

func TestAFollowerNoticesAStreamThatWasMadeAnew(t *testing.T) {
	s, ctx := openShard(t)
	publish := func(positions ...uint64) {
		must(t, s.Create(ctx, 0))
		for _, position := range positions {
			_, err := s.Append(ctx, Records, (&Record{Term: 1, Position: position}).Messages()[0], 0)
			must(t, err)
		}
	}
	publish(1, 2, 3)
	received := make(chan uint64, 16)
	go func() {
		for ctx.Err() == nil {
			_ = s.Follow(ctx, func(r *Record) { received <- r.Position })
		}
		close(received)
	}()
	if got := <-received; got != 3 {
		t.Fatalf("it began at %d, want the last record", got)
	}
	must(t, s.js.DeleteStream(ctx, s.streamName()))
	publish(4)
	if got := <-received; got != 4 {
		t.Errorf("after the stream was made anew it got %d", got)
	}
}
