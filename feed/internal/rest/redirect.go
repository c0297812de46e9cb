package rest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const maxRedirects = 3

var redirectStatuses = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

// follow sends a request, and again to wherever it may be redirected.
func (c *Client) follow(ctx context.Context, r *Request) (*Reply, error) {
	address := c.cfg.Base.Resolve(r.Path, r.Query)
	follows := c.cfg.FollowRedirects && cmp.Or(r.Method, http.MethodGet) == http.MethodGet
	for range maxRedirects + 1 {
		reply, err := c.send(ctx, r, address)
		if err != nil || !follows {
			return reply, err
		}
		address = redirected(address, reply)
		if address == nil {
			return reply, nil
		}
	}
	return nil, fmt.Errorf("more than %d redirects", maxRedirects)
}

// redirected returns where a reply points to, or nil unless that is on the same origin.
func redirected(from *url.URL, reply *Reply) *url.URL {
	location := reply.Header.Get("Location")
	if location == "" || !slices.Contains(redirectStatuses, reply.Status) {
		return nil
	}
	to, err := from.Parse(location)
	if err != nil || to.Scheme != from.Scheme || !strings.EqualFold(to.Host, from.Host) {
		return nil
	}
	to.User = from.User
	return to
}
