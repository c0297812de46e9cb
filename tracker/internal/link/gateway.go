package link

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CanonicalGateway returns a gateway's URL as it starts the addresses of its
// markets. The text is host:port, or an http or https URL with any path prefix.
func CanonicalGateway(text string) (string, error) {
	u, err := parseGateway(text)
	if err != nil {
		return "", err
	}
	return u.String(), nil
}

func parseGateway(text string) (*url.URL, error) {
	if strings.ContainsAny(text, "@?#") {
		return nil, errors.New("a gateway's URL takes no user, password, query or fragment")
	}
	whole := text
	if !strings.Contains(text, "://") {
		whole = "http://" + text
	}
	u, err := parseURL(whole)
	if err != nil {
		return nil, fmt.Errorf("%.200q is not a gateway's URL, such as http://127.0.0.1:7410: %w", text, err)
	}
	u.Path = strings.TrimRight(u.Path, "/")
	u.RawPath = strings.TrimRight(u.RawPath, "/")
	return u, nil
}

// parseMarket takes the API's URL of a market, or the board's.
func (p *Parser) parseMarket(u *url.URL) (Address, error) {
	refusal := errors.New("it is not on GitHub, Stack Overflow or a configured Oddspine gateway")
	for _, gateway := range p.gateways {
		path, within := strings.CutPrefix(u.EscapedPath(), gateway.EscapedPath())
		if !within || u.Host != gateway.Host || path != "" && path[0] != '/' {
			continue
		}
		id := marketID(path, u.EscapedFragment())
		canonical := gateway.String() + boardMarket + strings.NewReplacer("%3A", ":", "+", "%20").Replace(url.QueryEscape(id))
		if last := len(canonical) - 1; strings.ContainsRune(".:", rune(canonical[last])) {
			// Unescaped, it would be taken for the end of a sentence.
			canonical = fmt.Sprintf("%s%%%X", canonical[:last], canonical[last])
		}
		if isMarketID(id) && len(canonical) <= maxURLBytes {
			return Address{Oddspine, canonical}, nil
		}
		refusal = fmt.Errorf("name a market, as in %s%sacme:m1", gateway, boardMarket)
	}
	return Address{}, refusal
}

// marketID returns "" where there is none, or it is badly escaped.
func marketID(path, fragment string) string {
	path = strings.TrimSuffix(path, "/")
	if path == "" {
		values, _ := url.ParseQuery(fragment)
		return values.Get("market")
	}
	escaped, found := strings.CutPrefix(path, "/v1/markets/")
	if escaped = strings.TrimSuffix(escaped, "/history"); !found || strings.Contains(escaped, "/") {
		return ""
	}
	id, _ := url.PathUnescape(escaped)
	return id
}

func isMarketID(id string) bool {
	feed, rest, _ := strings.Cut(id, ":")
	return feed != "" && rest != "" && utf8.ValidString(id) && !strings.ContainsFunc(id, unicode.IsControl)
}
