package httpx

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/oddspine/oddspine/internal/knownkeys"
)

// ParseQuery refuses an unknown parameter, and any that URL.Query would drop. A filter that
// is lost either way would widen the answer without a word.
func ParseQuery(r *http.Request, known ...string) (url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("unreadable query: %w", err)
	}
	return query, knownkeys.InQuery(query, known)
}

// StrictQuery answers with a 400 if ParseQuery refuses a request.
func StrictQuery(next http.HandlerFunc, known ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := ParseQuery(r, known...); err != nil {
			Problem(w, http.StatusBadRequest, err.Error())
			return
		}
		next(w, r)
	}
}
