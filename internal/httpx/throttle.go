package httpx

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"
)

const (
	// maxCallers bounds the addresses whose rate is remembered, at about 4 MiB.
	maxCallers = 1 << 16
	// evictionSample is how many of them are looked at to make room for another.
	evictionSample = 8
	defaultBurst   = 2 * time.Second
	// failureCost is how many requests a failed authentication counts for.
	failureCost = 20
)

// ThrottleConfig bounds each IPv4 address, and each IPv6 /64. Rate and Now must be set.
type ThrottleConfig struct {
	// Rate is in requests a second.
	Rate int
	// Burst is how much of its rate a caller can save up. 0 means 2 s.
	Burst time.Duration
	// Connections bounds those that are counted with Connect.
	Connections int
	// Loopback applies the limits to this machine too.
	Loopback bool
	Proxies  Proxies
	Now      func() time.Time
}

// Throttle keeps one caller from crowding out the rest. It is safe for concurrent use.
type Throttle struct {
	cfg ThrottleConfig
	// period is the time that one request uses up.
	period time.Duration
	start  time.Time

	mu sync.Mutex
	// paidUntil holds, as a time since start, when each caller's requests are made up for.
	paidUntil map[Caller]time.Duration
	open      map[Caller]int
}

// Caller is whom a request counts against. The zero Caller has no limits.
type Caller struct {
	address [16]byte
	limited bool
}

// NewThrottle returns a Throttle that has seen no request.
func NewThrottle(cfg ThrottleConfig) *Throttle {
	cfg.Burst = cmp.Or(cfg.Burst, defaultBurst)
	return &Throttle{
		cfg: cfg, period: time.Second / time.Duration(cfg.Rate), start: cfg.Now(),
		paidUntil: map[Caller]time.Duration{}, open: map[Caller]int{},
	}
}

// Caller says whose a request is.
func (t *Throttle) Caller(r *http.Request) Caller {
	ip := t.cfg.Proxies.Client(r)
	if !ip.IsValid() || ip.IsLoopback() && !t.cfg.Loopback {
		return Caller{}
	}
	if ip.Is6() {
		ip = netip.PrefixFrom(ip, 64).Masked().Addr()
	}
	return Caller{ip.As16(), true}
}

// Count counts a request, or else says how long it is until there is room for one.
func (t *Throttle) Count(c Caller) (wait time.Duration) { return t.charge(c, t.period, t.cfg.Burst) }

// Admit counts a request, or answers it with a 429.
func (t *Throttle) Admit(w http.ResponseWriter, c Caller) bool {
	wait := t.Count(c)
	if wait > 0 {
		TooMany(w, wait, fmt.Sprintf("one address may make %d requests a second, and a failed authentication counts as %d", t.cfg.Rate, failureCost))
	}
	return wait <= 0
}

// Failed counts a failed authentication, whose request was admitted.
func (t *Throttle) Failed(c Caller) { t.charge(c, (failureCost-1)*t.period, time.Minute) }

// charge adds to a caller's debt, or says how long it is until that would stay within credit.
func (t *Throttle) charge(c Caller, cost, credit time.Duration) (wait time.Duration) {
	if !c.limited {
		return 0
	}
	now := t.cfg.Now().Sub(t.start)
	t.mu.Lock()
	defer t.mu.Unlock()
	paid, known := t.paidUntil[c]
	if !known && len(t.paidUntil) >= maxCallers {
		t.evict()
	}
	paid = max(paid, now) + cost
	if wait = paid - now - credit; wait <= 0 {
		t.paidUntil[c] = paid
	}
	return wait
}

// evict forgets the least indebted of a random few, so a flood of addresses pardons hardly anyone.
func (t *Throttle) evict() {
	var lightest Caller
	seen := 0
	for c, paid := range t.paidUntil {
		seen++
		if seen == 1 || paid < t.paidUntil[lightest] {
			lightest = c
		}
		if seen == evictionSample {
			break
		}
	}
	delete(t.paidUntil, lightest)
}

// Connect counts a lasting connection until Disconnect, or answers with a 429.
func (t *Throttle) Connect(w http.ResponseWriter, c Caller) bool {
	if !c.limited {
		return true
	}
	t.mu.Lock()
	room := t.open[c] < t.cfg.Connections
	if room {
		t.open[c]++
	}
	t.mu.Unlock()
	if !room {
		TooMany(w, 5*time.Second, fmt.Sprintf("one address may have %d connections", t.cfg.Connections))
	}
	return room
}

// Disconnect undoes a Connect that succeeded.
func (t *Throttle) Disconnect(c Caller) {
	if !c.limited {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open[c]--
	if t.open[c] == 0 {
		delete(t.open, c)
	}
}

// TooMany answers with a 429 that says how long to wait.
func TooMany(w http.ResponseWriter, wait time.Duration, detail string) {
	w.Header().Set("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	Problem(w, http.StatusTooManyRequests, detail)
}
