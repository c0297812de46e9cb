// Package endpoint holds what the code generated from both OpenAPI files shares: how a request
// is sent, how its parameters are read, and the templates that call those.
package endpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
)

// Endpoint is one of the tracker's two services, as the other reaches it.
type Endpoint struct {
	// URL may have a path, which then precedes each route's.
	URL string
	// Token is the secret that the bot and the scrapper share.
	Token string
	HTTP  *http.Client
}

// Request is one call of an operation.
type Request struct {
	Method, Path string
	Query        url.Values
	Header       http.Header
	// Body, unless nil, is sent as JSON.
	Body any
}

// Do returns the reply whatever its status. The caller closes its body.
func (e Endpoint) Do(ctx context.Context, r Request) (*http.Response, error) {
	address, err := url.JoinPath(e.URL, r.Path)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Authorization": {"Bearer " + e.Token}}
	maps.Copy(header, r.Header)
	var body []byte
	if r.Body != nil {
		header.Set("Content-Type", "application/json")
		body, err = json.Marshal(r.Body)
		if err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.URL.RawQuery = r.Query.Encode()
	return e.HTTP.Do(request)
}
