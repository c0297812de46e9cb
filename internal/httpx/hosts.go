package httpx

import (
	"net"
	"net/http"
	"slices"
	"strings"
)

// Hosts are the names under which a server may be called, besides those of loopback. A web page
// can give its own name to our address, and the Host of its requests is then all that tells.
type Hosts []string

// Allow reports whether the Host of a request is loopback or listed. Ports do not count.
func (h Hosts) Allow(address string) bool {
	host := HostOf(address)
	return IsLoopback(host) || slices.ContainsFunc(h, func(name string) bool { return strings.EqualFold(HostOf(name), host) })
}

// HostOf returns an address without its port and brackets.
func HostOf(address string) string {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return strings.Trim(address, "[]")
	}
	return host
}

// ArrivedOnLoopback reports whether a request came to one of this machine's loopback addresses.
func ArrivedOnLoopback(r *http.Request) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return ok && IsLoopback(local.String())
}
