package httpx

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// IsLoopback reports whether a host, with or without a port, is on this machine alone.
func IsLoopback(address string) bool {
	ip, ok := parseIP(address)
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	return ok && ip.IsLoopback() || strings.EqualFold(address, "localhost")
}

func parseIP(address string) (netip.Addr, bool) {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	ip, err := netip.ParseAddr(strings.Trim(address, "[]"))
	return ip.Unmap().WithZone(""), err == nil
}

// Proxies are the addresses whose X-Forwarded-For is believed.
type Proxies []netip.Prefix

// ParseProxies reads addresses and ranges, such as 10.0.0.7 and 10.0.0.0/8.
func ParseProxies(entries []string) (Proxies, error) {
	var proxies Proxies
	for _, entry := range entries {
		prefix, err := netip.ParsePrefix(entry)
		if ip, ipErr := netip.ParseAddr(entry); ipErr == nil {
			prefix, err = ip.Unmap().Prefix(ip.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("trusted proxy %.80q: write an IP address or a range, such as 10.0.0.0/8", entry)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}

// Client returns the last address on a request's way that is no trusted proxy. Those
// before it are only the client's word. It is invalid if the request came by no network.
func (p Proxies) Client(r *http.Request) netip.Addr {
	client, _ := parseIP(r.RemoteAddr)
	for _, line := range slices.Backward(r.Header.Values("X-Forwarded-For")) {
		for line != "" {
			comma := strings.LastIndexByte(line, ',')
			hop, ok := parseIP(strings.TrimSpace(line[comma+1:]))
			if !ok || !slices.ContainsFunc(p, func(proxy netip.Prefix) bool { return proxy.Contains(client) }) {
				return client
			}
			client = hop
			line = line[:max(comma, 0)]
		}
	}
	return client
}
