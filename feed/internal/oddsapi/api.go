package oddsapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	rateLimitWait = 2 * time.Second
	// spentWait is how often to look whether a plan's credits have been renewed.
	spentWait = time.Hour
)

var errEventGone = errors.New("the event has ended")

// These have, for each error code that retrying cannot mend, the option to look at.
var (
	feedMistakes = map[string]string{
		"MISSING_KEY": "api_key", "INVALID_KEY": "api_key", "DEACTIVATED_KEY": "api_key",
		"INVALID_REGION": "regions", "INVALID_BOOKMAKERS": "bookmakers",
	}
	scopeMistakes = map[string]string{
		"INVALID_MARKET": "markets and props", "INVALID_MARKET_COMBO": "markets and props",
		"INVALID_SPORT": "sports", "UNKNOWN_SPORT": "sports",
	}
)

// scopeMistake is a refusal of what one scope asks for.
type scopeMistake struct {
	error
	// advice is the error in short.
	advice string
}

// api makes the calls.
type api struct {
	client  *rest.Client
	key     string
	secrets *link.Secrets
}

// feedWide is a refusal that no other scope would be spared.
type feedWide struct{ error }

func (f feedWide) Unwrap() error { return f.error }

// get returns the reply, if there was one, even with an error. It tries once: a retry
// of a call for odds needs credits of its own.
func (a api) get(ctx context.Context, query url.Values, path ...string) (*rest.Reply, error) {
	query.Set("apiKey", a.key)
	reply, err := a.client.Do(ctx, rest.Request{Path: append([]string{"v4", "sports"}, path...), Query: query, Once: true})
	if err != nil {
		return nil, err
	}
	return reply, a.refusal(reply)
}

// refusal goes by the error code, since one status stands for several.
func (a api) refusal(reply *rest.Reply) error {
	err := reply.Err()
	if err == nil {
		return nil
	}
	code := string(wire.Find(reply.Body, "error_code").Text)
	if code != "" {
		err = fmt.Errorf("%w: %.60s %.200q", err, code, a.secrets.Redact(string(wire.Find(reply.Body, "message").Text)))
	}
	switch {
	case feedMistakes[code] != "":
		return feedWide{link.Permanent(fmt.Errorf("%w: check %s", err, feedMistakes[code]))}
	case scopeMistakes[code] != "":
		advice := "check " + scopeMistakes[code]
		return scopeMistake{fmt.Errorf("%w: %s", err, advice), code + ": " + advice}
	case code == "OUT_OF_USAGE_CREDITS":
		return feedWide{link.Later(fmt.Errorf("%w: the plan is used up, so check monthly_credits", err), spentWait)}
	case code == "EVENT_NOT_FOUND" || code == "INVALID_EVENT_ID":
		return errEventGone
	case reply.Status == http.StatusTooManyRequests:
		return link.Later(err, max(rateLimitWait, reply.RetryAfter()))
	}
	return err
}

// billed returns what a call cost. Where that is not known, it is the most that it could.
func billed(reply *rest.Reply, most int) int {
	if reply == nil {
		return most
	}
	if cost, err := strconv.ParseUint(reply.Header.Get("X-Requests-Last"), 10, 20); err == nil {
		return min(int(cost), most)
	}
	if reply.Status/100 == 4 {
		return 0
	}
	return most
}

// list makes a free call whose reply is an array.
func list[T any](ctx context.Context, a api, query url.Values, path ...string) (items []T, reply *rest.Reply, err error) {
	reply, err = a.get(ctx, query, path...)
	if err != nil {
		return nil, reply, err
	}
	if err := wire.Unmarshal(reply.Body, &items); err != nil {
		return nil, reply, fmt.Errorf("the list of sports or events is unreadable: %w", err)
	}
	return items, reply, nil
}

type listedSport struct {
	Key          string `json:"key"`
	HasOutrights bool   `json:"has_outrights"`
}

// sports shows at no cost that the API answers and takes the key.
func (a api) sports(ctx context.Context) ([]listedSport, *rest.Reply, error) {
	listed, reply, err := list[listedSport](ctx, a, url.Values{"all": {"true"}})
	if err == nil && len(listed) == 0 {
		err = errors.New("the list of sports is empty")
	}
	return listed, reply, err
}

type fixture struct {
	ID    string          `json:"id"`
	Start json.RawMessage `json:"commence_time"`
}

// startMS puts an event with no readable start first, since it may have started.
func (f fixture) startMS() int64 {
	var in wire.Reader
	in.Reset(f.Start)
	ms, _ := unixMS(in.Value())
	return ms
}

// fixtures lists a sport's events that start before a time, the earliest first.
func (a api) fixtures(ctx context.Context, sport string, before time.Time) ([]fixture, error) {
	all, _, err := list[fixture](ctx, a, url.Values{}, sport, "events")
	all = slices.DeleteFunc(all, func(f fixture) bool { return f.ID == "" || f.startMS() > before.UnixMilli() })
	slices.SortStableFunc(all, func(x, y fixture) int { return cmp.Compare(x.startMS(), y.startMS()) })
	return all, err
}
