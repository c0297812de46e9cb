package admin

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/sheet"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/review"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/normalizer"
)

const maxReplyBytes = 256 << 20

// Client calls a service's admin routes.
type Client struct {
	base *url.URL
	// Token is the service's admin token, if it has one.
	Token string
}

// NewClient takes what ParseAddress does.
func NewClient(address string) (*Client, error) {
	base, err := ParseAddress(address)
	return &Client{base: base}, err
}

// ParseAddress takes the URL of the operators' port, or just its host and port.
func ParseAddress(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, badinput.Errorf("invalid --ops address: write one like http://127.0.0.1:7411")
	}
	return base, nil
}

// Status describes the service.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return get[Status](ctx, c, "status")
}

// Handoff makes a feed follow an epoch, or canonical markets another source.
func (c *Client) Handoff(ctx context.Context, order Handoff) (HandoffReceipt, error) {
	return post[HandoffReceipt](ctx, c, "handoff", order)
}

// Mappings returns every source, suggestion and decision.
func (c *Client) Mappings(ctx context.Context) (engine.Mappings, error) {
	return get[engine.Mappings](ctx, c, "map")
}

// Queue returns the suggestions alone.
func (c *Client) Queue(ctx context.Context) (Queue, error) {
	return get[Queue](ctx, c, "map/suggestions")
}

// Accept makes one event of two sources.
func (c *Client) Accept(ctx context.Context, order review.Request) (review.Receipt, error) {
	return post[review.Receipt](ctx, c, "map/accept", order)
}

// Reject keeps two sources apart.
func (c *Client) Reject(ctx context.Context, order review.Request) (review.Receipt, error) {
	return post[review.Receipt](ctx, c, "map/reject", order)
}

// Unlink takes a source out of its event.
func (c *Client) Unlink(ctx context.Context, order Unlink) (Receipt, error) {
	return post[Receipt](ctx, c, "map/unlink", order)
}

// Undo takes back the decisions on a source.
func (c *Client) Undo(ctx context.Context, order Unlink) (Receipt, error) {
	return post[Receipt](ctx, c, "map/undo", order)
}

// Forget drops a remembered spelling.
func (c *Client) Forget(ctx context.Context, order Forget) (Receipt, error) {
	return post[Receipt](ctx, c, "map/forget", order)
}

// AcceptMarket joins two markets.
func (c *Client) AcceptMarket(ctx context.Context, order AcceptMarket) (Receipt, error) {
	return post[Receipt](ctx, c, "map/accept-market", order)
}

// Explain says why a source is or is not joined to a target, or if that is empty to any other.
func (c *Client) Explain(ctx context.Context, source, target string) (normalizer.Explanation, error) {
	return call[normalizer.Explanation](ctx, c, query{method: http.MethodGet, route: "map/why", parameters: url.Values{"source": {source}, "target": {target}}})
}

// Import applies all of the rulings in a CSV file, or with an error none.
func (c *Client) Import(ctx context.Context, file io.Reader, by string) (review.Receipt, error) {
	// One byte too many lets the service say that the file is too large.
	body, err := io.ReadAll(io.LimitReader(file, sheet.MaxBytes+1))
	if err != nil {
		return review.Receipt{}, badinput.Mark(err)
	}
	return call[review.Receipt](ctx, c, query{method: http.MethodPost, route: "map/import", parameters: url.Values{"by": {by}}, file: body})
}

// query is a request to a route under /admin.
type query struct {
	method, route string
	parameters    url.Values
	// order, unless nil, is sent as JSON, and file as CSV.
	order any
	file  []byte
}

func get[T any](ctx context.Context, c *Client, route string) (T, error) {
	return call[T](ctx, c, query{method: http.MethodGet, route: route})
}

func post[T any](ctx context.Context, c *Client, route string, order any) (T, error) {
	return call[T](ctx, c, query{method: http.MethodPost, route: route, order: order})
}

func call[T any](ctx context.Context, c *Client, q query) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, shard.OrderTimeout+2*time.Second)
	defer cancel()
	return callAndWait[T](ctx, c, q)
}

// callAndWait is call for work whose time grows with the number of markets.
func callAndWait[T any](ctx context.Context, c *Client, q query) (result T, err error) {
	response, err := c.send(ctx, q)
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(&result) != nil {
		return result, c.wrongPort(response)
	}
	return result, nil
}

// send returns a reply of success, whose body the caller closes. Only ctx limits its time.
func (c *Client) send(ctx context.Context, q query) (*http.Response, error) {
	address := c.base.JoinPath("admin", q.route)
	address.RawQuery = q.parameters.Encode()
	body := q.file
	contentType := "text/csv"
	if q.order != nil {
		var err error
		if body, err = json.Marshal(q.order); err != nil {
			return nil, err
		}
		contentType = "application/json"
	}
	request, err := http.NewRequestWithContext(ctx, q.method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", contentType)
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := http.DefaultClient.Do(request)
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, fmt.Errorf("%s is not trusted (SSL_CERT_FILE names a private CA): %w", c.base.Host, untrusted.Err)
	} else if err != nil {
		return nil, fmt.Errorf("no service answers at %s (--ops sets another address): %w", c.base.Host, errors.Unwrap(err))
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	var problem struct {
		Detail string `json:"detail"`
	}
	switch err := json.NewDecoder(io.LimitReader(response.Body, maxBodyBytes)).Decode(&problem); {
	case err != nil || problem.Detail == "" || strings.Contains(problem.Detail, "/admin/"+q.route):
		return nil, c.wrongPort(response)
	case response.StatusCode == http.StatusBadRequest:
		return nil, badinput.Errorf("%s", problem.Detail)
	}
	return nil, errors.New(problem.Detail)
}

func (c *Client) wrongPort(response *http.Response) error {
	if c.base.Scheme == "http" && response.StatusCode == http.StatusBadRequest {
		return fmt.Errorf("%s answers %s: if it has TLS, write --ops with https://", c.base.Host, response.Status)
	}
	return fmt.Errorf("%s answers %s: is that the operators' port?", c.base.Host, response.Status)
}
