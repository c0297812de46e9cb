package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A feature is one call that a user makes. Its reply must have the text wanted.
type feature struct {
	// call is a route, a request on a WebSocket, or a command. EVENT stands for an event's ID, and DIR for a new folder.
	call, want string
}

var allFeatures = []feature{
	{"GET /v1/markets/f:m1", `"revision"`},
	{"GET /v1/markets", `"revision"`},
	{"GET /v1/markets?event=EVENT", `"revision"`},
	{"GET /v1/markets?feed=g", `"g:m0"`},
	{"GET /v1/markets?sport=curling", `"markets":[]`},
	{"GET /v1/markets/f:m1/history?last=1", `"points"`},
	{"GET /v1/events", `"market_count"`},
	{"GET /v1/events?q=nobody", `"events":[]`},
	{"GET /v1/events/EVENT", `"selections"`},
	{"GET /v1/events/EVENT/lines", `"points"`},
	{"GET /v1/compare", `"selections"`},
	{"GET /v1/compare?event=EVENT", `"selections"`},
	{"GET /v1/opportunities", `"opportunities"`},
	{"GET /v1/results", `"next"`},
	{`POST /v1/check {"market":"f:m1","selection":"h","policy":"any"}`, `"reason"`},
	{`POST /v1/check {"market":"f:m1","selection":"h","policy":"any","ref":"r"}`, `"reason"`},
	{"GET /metrics", "oddspine_"},
	{"GET /v1/stream?markets=f:m1", `"synced"`},
	{"GET /v1/stream?events=EVENT", `"synced"`},
	{`subscribe "markets":[MARKETS]`, `"synced"`},
	{`subscribe "events":["EVENT"]`, `"synced"`},
	{`subscribe "feeds":["g"]`, `"synced"`},
	{`subscribe "events":["EVENT"],"view":"compare"`, `"synced"`},
	{"oddspine watch --once --event EVENT --url GATEWAY", `"revision"`},
	{"oddspine check f:m1 h --url GATEWAY", "ccepted"},
	{"oddspine results --url GATEWAY", ""},
	{"oddspine status --ops OPS", "in sync"},
	{"oddspine hold --market f:m2 --reason bench --ops OPS", "Hold"},
	{"oddspine holds --ops OPS", "bench"},
	{"oddspine audit --ops OPS", "bench"},
	{"oddspine map why f:e1 --ops OPS", "f:e1"},
	{"oddspine replay --check r --ops OPS", "f:m1"},
	{"oddspine replay --market f:m1 --at now --ops OPS", "f:m1"},
	{"oddspine replay --verify --ops OPS", ""},
	{"oddspine reconcile --ops OPS", ""},
	{"oddspine backup DIR --ops OPS", ""},
}

var eventID = regexp.MustCompile(`"event":\{"id":"([^"]+)"`)

// features times each call with the usual number of markets, and with ten times as many.
func features(r *rig) error {
	var times [2][]float64
	for i, markets := range []int{r.markets, 10 * r.markets} {
		var err error
		if times[i], err = r.timeFeatures(markets); err != nil {
			return err
		}
		r.clear()
	}
	for i, f := range allFeatures {
		r.report.add("`"+f.call+"`", "ms", times[0][i])
		r.report.add("`"+f.call+"`", "ms with ten times the markets", times[1][i])
	}
	return nil
}

func (r *rig) timeFeatures(markets int) (times []float64, err error) {
	const sideMarkets = 19
	s, err := r.serve(setup{settings: longQueue, sideMarkets: sideMarkets}, book(markets), 1)
	if err == nil {
		err = s.settle(r)
	}
	if err != nil {
		return nil, err
	}
	time.Sleep(2 * r.period) // The snapshot is still being indexed.
	quote, err := call(r, http.MethodGet, s.url("http", s.address, "/v1/markets/f:m20"), nil)
	event := eventID.FindSubmatch(quote)
	if event == nil {
		return nil, fmt.Errorf("no event in %s: %w", quote, err)
	}
	var ids []string
	for i := range 1 + sideMarkets {
		ids = append(ids, fmt.Sprintf(`"f:m%d"`, 20+i))
	}
	names := strings.NewReplacer("EVENT", string(event[1]), "MARKETS", strings.Join(ids, ","), "GATEWAY", s.address, "OPS", s.ops)
	for _, f := range allFeatures {
		took, err := s.timeFeature(r, feature{names.Replace(f.call), f.want})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.call, err)
		}
		times = append(times, millis(took))
	}
	return times, nil
}

// timeFeature returns the median of as many tries as fit in a short time.
func (s *service) timeFeature(r *rig, f feature) (time.Duration, error) {
	const mostTries = 31
	var tries []time.Duration
	for first := time.Now(); len(tries) == 0 || len(tries) < mostTries && time.Since(first) < r.period/10; {
		began := time.Now()
		reply, err := s.use(r, f)
		if err != nil || !bytes.Contains(reply, []byte(f.want)) {
			return 0, fmt.Errorf("it gave %.300q: %w", reply, err)
		}
		tries = append(tries, time.Since(began))
	}
	slices.Sort(tries)
	return tries[len(tries)/2], nil
}

func (s *service) use(r *rig, f feature) ([]byte, error) {
	verb, rest, _ := strings.Cut(f.call, " ")
	path, body, _ := strings.Cut(rest, " ")
	switch {
	case verb == "oddspine":
		dir := filepath.Join(filepath.Dir(s.config), fmt.Sprint(time.Now().UnixNano()))
		return exec.CommandContext(r.ctx, r.binary, strings.Fields(strings.Replace(rest, "DIR", dir, 1))...).CombinedOutput()
	case verb == "subscribe":
		c, err := s.dial(r, []byte(`{"op":"subscribe","id":"s",`+rest+"}"))
		if err != nil {
			return nil, err
		}
		defer c.socket.Close()
		return []byte(f.want), c.await(f.want, 1)
	case strings.HasPrefix(path, "/v1/stream"):
		return readEvents(r, s.url("http", s.address, path), f.want)
	case path == "/metrics":
		return call(r, verb, s.url("http", s.ops, path), nil)
	}
	return call(r, verb, s.url("http", s.address, path), []byte(body))
}

// readEvents returns the first line of server-sent events that has some text.
func readEvents(r *rig, url, want string) ([]byte, error) {
	request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := api.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil || bytes.Contains(line, []byte(want)) {
			return line, err
		}
	}
}
