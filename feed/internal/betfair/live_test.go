package betfair

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/link"
)

const imageLine = `{"op":"mcm","ct":"SUB_IMAGE","initialClk":"i","clk":"c1","mc":[{"id":"1.1","img":true}]}`

func decode(d *Decoder, topic, line string) ([]feed.Envelope, error) {
	return d.Decode(&feed.Payload{Topic: topic, Data: []byte(line)})
}

func subscribed(t *testing.T) *Decoder {
	d := NewDecoder(false)
	_, noteErr := decode(d, subscriptionTopic, `{"criteria":"a"}`)
	if _, err := decode(d, "", imageLine); err != nil || noteErr != nil {
		t.Fatal(noteErr, err)
	}
	return d
}

func TestClockIsOnlyThatOfWhatWasApplied(t *testing.T) {
	const delta, heartbeat = `{"op":"mcm","clk":"c2","mc":[]}`, `{"op":"mcm","ct":"HEARTBEAT","clk":"c3"}`
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"a delta":                       {[]string{delta, `{"op":"mcm","clk":null}`}, "c2"},
		"a heartbeat":                   {[]string{heartbeat}, "c3"},
		"half a message":                {[]string{`{"op":"mcm","clk":"c2","segmentType":"SEG_START"}`, heartbeat}, "c1"},
		"a heartbeat before a catch-up": {[]string{"down", heartbeat}, "c1"},
		"a catch-up":                    {[]string{"down", `{"op":"mcm","ct":"RESUB_DELTA","clk":"c4"}`}, "c4"},
		"a loss":                        {[]string{"?", delta}, ""},
		"an image after a loss":         {[]string{"?", imageLine}, "c1"},
		"INVALID_CLOCK":                 {[]string{"down", `{"op":"status","errorCode":"INVALID_CLOCK"}`}, ""},
		"other criteria":                {[]string{"down", `{"criteria":"b"}`}, ""},
		"a resume from an older clock":  {[]string{delta, "down", `{"criteria":"a","from":{"initial":"aQ==","latest":"YzE="}}`}, ""},
	} {
		d := subscribed(t)
		for _, step := range c.steps {
			switch {
			case step == "down":
				d.Disconnect("")
			case strings.HasPrefix(step, `{"criteria"`):
				_, _ = decode(d, subscriptionTopic, step) // Some steps are meant to fail.
			default:
				_, _ = decode(d, "", step)
			}
		}
		var point resumePoint
		if err := json.Unmarshal(d.ResumePoint(""), &point); err != nil || string(point.Clocks.Latest) != c.want {
			t.Errorf("after %s the clock is %q, want %q (%v)", name, point.Clocks.Latest, c.want, err)
		}
	}
}

func TestOldClocksAreNotResumedFrom(t *testing.T) {
	now := time.UnixMilli(1_800_000_000_000)
	for _, c := range []struct {
		sentAgo, arrivedAgo time.Duration
		want                bool
	}{{time.Minute, time.Minute, true}, {3 * time.Hour, 3 * time.Hour, false}, {time.Hour, 0, false}, {0, time.Hour, false}} {
		d := subscribed(t)
		line := fmt.Appendf(nil, `{"op":"mcm","ct":"HEARTBEAT","clk":"c2","pt":%d}`, now.Add(-c.sentAgo).UnixMilli())
		_, err := d.Decode(&feed.Payload{Data: line, Time: now.Add(-c.arrivedAgo).UnixMilli()})
		var point resumePoint
		if err := errors.Join(err, json.Unmarshal(d.ResumePoint(""), &point)); err != nil {
			t.Fatal(err)
		}
		if got := point.canResume(now, defaultMaxResumeAge); got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}

func TestHeartbeatDoesNotVouchForPricesWhileAChangeIsHeldBack(t *testing.T) {
	const heartbeat = `{"op":"mcm","ct":"HEARTBEAT"}`
	d := subscribed(t)
	for i, step := range []struct {
		line      string
		envelopes int
	}{{`{"op":"mcm","segmentType":"SEG_START"}`, 0}, {heartbeat, 0}, {`{"op":"mcm","segmentType":"SEG_END"}`, 1}, {heartbeat, 1}} {
		if out, err := decode(d, "", step.line); err != nil || len(out) != step.envelopes {
			t.Errorf("step %d gave %d envelopes, want %d (%v)", i, len(out), step.envelopes, err)
		}
	}
}

func TestLivePriceChangeAllocatesNothing(t *testing.T) {
	d := subscribed(t)
	p := feed.Payload{Data: []byte(`{"op":"mcm","clk":"c2","pt":1,"mc":[{"id":"1.1","rc":[{"id":1,"atb":[[2,5]]}]}]}`)}
	if allocations := testing.AllocsPerRun(100, func() { _, _ = d.Decode(&p) }); allocations > 0 {
		t.Errorf("it allocates %v times", allocations)
	}
}

func TestCatalogueNamesEachHandicapAndLosesNothing(t *testing.T) {
	d := subscribed(t)
	out, err := decode(d, catalogueTopic, `[{"marketId":"1.1","runners":[{"selectionId":7,"handicap":0.0,"runnerName":"A"},`+
		`{"runnerName":"B"},{"selectionId":7,"handicap":-0.50,"runnerName":"A"}]}]`)
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, s := range out[0].Markets[0].Selections {
		ids = append(ids, string(s.ID))
	}
	if !slices.Equal(ids, []string{"7", "7@-0.5"}) || out[0].Markets[0].Invalid != "" || d.unnamed.Len() > 0 {
		t.Errorf("the catalogue gave %v in %+v", ids, out[0])
	}
	if out, err := decode(d, catalogueTopic, "<html>"); err == nil || len(out) > 0 {
		t.Errorf("an unreadable catalogue gave %v, %v", out, err)
	}
}

func TestEachErrorCodeHasItsReaction(t *testing.T) {
	for want, codes := range map[string][]string{
		"stop":   {"NO_APP_KEY", "INVALID_APP_KEY", "NOT_AUTHORIZED", "INVALID_INPUT", "INVALID_REQUEST", "SUBSCRIPTION_LIMIT_EXCEEDED"},
		"log in": {"NO_SESSION", "INVALID_SESSION_INFORMATION"},
		"wait":   {"MAX_CONNECTION_LIMIT_EXCEEDED", "TOO_MANY_REQUESTS"},
		"retry":  {"INVALID_CLOCK", "TIMEOUT", "UNEXPECTED_ERROR", "CONNECTION_FAILED", "NEVER_SEEN"},
	} {
		for _, code := range codes {
			synctest.Test(t, func(t *testing.T) {
				if got := reaction(t, code); got != want {
					t.Errorf("%s: the reaction is to %s, want to %s", code, got, want)
				}
			})
		}
	}
}

func reaction(t *testing.T, code string) string {
	c := &connection{session: &session{current: "token"}, busyWait: time.Minute}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	began, attempts := time.Now(), 0
	err := link.Reconnect(ctx, slog.New(slog.DiscardHandler), func(context.Context, func()) error {
		if attempts++; attempts > 1 {
			cancel()
			return errors.New("enough")
		}
		return c.react(fmt.Appendf(nil, `{"op":"status","statusCode":"FAILURE","errorCode":%q}`, code), "token")
	}, func(string) {})
	switch {
	case err != nil:
		return "stop"
	case c.session.current == "":
		return "log in"
	case time.Since(began) >= c.busyWait:
		return "wait"
	}
	return "retry"
}

func TestPacerWidensWhileAFaultLasts(t *testing.T) {
	p, began := subscriptionLimiter{first: 30 * time.Second, longest: 2 * time.Minute}, time.Unix(1e9, 0)
	var allowed []int
	for second := 0; second < 1100; second += 2 {
		if calm := second > 400 && second < 1000; !calm && p.allow(began.Add(time.Duration(second)*time.Second)) {
			allowed = append(allowed, second)
		}
	}
	if want := []int{0, 30, 90, 210, 330, 1000, 1030, 1090}; !slices.Equal(allowed, want) {
		t.Errorf("it allowed %v, want %v", allowed, want)
	}
}
