package rest

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/internal/httpretry"
)

// maxAge is the most that an Age header counts for.
const maxAge = 24 * time.Hour

// Reply is an answer of any status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Asked is when the attempt that it answers began.
	Asked time.Time
	call  string
}

// Err describes a reply whose status is not 2xx, and is otherwise nil.
func (r *Reply) Err() error {
	if r.Status/100 == 2 {
		return nil
	}
	return fmt.Errorf("%s: HTTP %d %s", r.call, r.Status, http.StatusText(r.Status))
}

// RetryAfter returns how long the provider asks us to wait, up to a minute, or 0.
func (r *Reply) RetryAfter() time.Duration {
	return min(httpretry.RetryAfter(r.Header), maxRetryAfter)
}

// Age returns how long the reply has lain in caches by its Age header, up to a day, or 0.
// Of several values, the greatest counts.
func (r *Reply) Age() time.Duration {
	var oldest uint64
	for text := range strings.SplitSeq(strings.Join(r.Header.Values("Age"), ","), ",") {
		seconds, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
		if err == nil || errors.Is(err, strconv.ErrRange) {
			oldest = max(oldest, seconds)
		}
	}
	return min(time.Duration(oldest)*time.Second, maxAge)
}

// AsOf returns the earliest time, on our clock, at which the provider can have written the
// reply. It says nothing of what happened after that.
func (r *Reply) AsOf() time.Time {
	if r.Header.Get("Age") == "" {
		return r.Asked
	}
	// A cache rounds the age down to whole seconds.
	return r.Asked.Add(-r.Age() - time.Second)
}
