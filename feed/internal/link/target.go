package link

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	mask = "***"
	// minSecretBytes keeps a value such as the 1 of "v=1" from being masked
	// wherever it happens to occur in an error.
	minSecretBytes = 4
)

// Target is a provider's URL. It prints without its user-info, path and query values, any of which may be a key.
type Target struct {
	url     *url.URL
	secrets *strings.Replacer
}

// ParseTarget checks that raw is a URL with a host and one of the given schemes.
func ParseTarget(raw string, schemes ...string) (Target, error) {
	u, err := url.Parse(raw)
	if err != nil {
		// The parser's message quotes the URL, secrets included.
		return Target{}, errors.New("the target is not a valid URL: check its port, and percent-encode special characters in a password")
	}
	t := Target{url: u, secrets: secretsOf(u)}
	if !slices.Contains(schemes, u.Scheme) {
		return Target{}, fmt.Errorf("%s: the scheme must be one of %s", t, strings.Join(schemes, ", "))
	}
	if u.Hostname() == "" {
		return Target{}, fmt.Errorf("%s: the URL has no host", t)
	}
	if u.Port() == "" && (u.Scheme == "tcp" || u.Scheme == "tls") {
		return Target{}, fmt.Errorf("%s: the URL has no port", t)
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return Target{}, fmt.Errorf("%s: the port must be from 1 to 65535", t)
	}
	return t, nil
}

// String returns the URL for display.
func (t Target) String() string {
	text := t.url.Scheme + "://"
	if t.url.User != nil {
		text += mask + "@"
	}
	text += t.Address(nil)
	if t.url.RawQuery == "" {
		return text
	}
	pairs := strings.Split(t.url.RawQuery, "&")
	for i, pair := range pairs {
		pairs[i] = mask
		if key, _ := splitPair(pair); key != "" {
			pairs[i] = key + "=" + mask
		}
	}
	return text + "?" + strings.Join(pairs, "&")
}

// Address returns the host and path of what Resolve gives, for display. The target's own path is masked.
func (t Target) Address(path []string) string {
	shown := Target{url: &url.URL{}}.Resolve(path, nil).EscapedPath()
	if strings.Trim(t.url.Path, "/") != "" {
		return t.url.Host + "/" + mask + shown
	}
	return t.url.Host + cmp.Or(shown, t.url.Path)
}

// Resolve returns the URL, secrets included, with path elements and query values
// added. An element is text: it cannot add further ones, or climb.
func (t Target) Resolve(path []string, query url.Values) *url.URL {
	resolved := *t.url
	for _, element := range path {
		escaped := url.PathEscape(element)
		if strings.Trim(element, ".") == "" {
			escaped = strings.ReplaceAll(element, ".", "%2E")
		}
		resolved.RawPath = strings.TrimSuffix(resolved.EscapedPath(), "/") + "/" + escaped
		resolved.Path = strings.TrimSuffix(resolved.Path, "/") + "/" + element
	}
	if len(query) > 0 {
		resolved.RawQuery = strings.TrimPrefix(resolved.RawQuery+"&"+query.Encode(), "&")
	}
	return &resolved
}

// Redact masks the target's secrets in text that others wrote, such as a
// library's error or the reason that a provider gives for closing.
func (t Target) Redact(text string) string { return t.secrets.Replace(text) }

// splitPair takes a bare token, even one padded with "=", for a value.
func splitPair(pair string) (key, value string) {
	key, value, _ = strings.Cut(pair, "=")
	if strings.Trim(value, "=") == "" {
		return "", pair
	}
	return key, value
}

// plainWord matches a part of a path that is no key, and that an error may well use in its own sense.
var plainWord = regexp.MustCompile(`^[a-z]{1,11}$`)

func secretsOfPath(path string) []string {
	parts := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune("/;=", r) })
	return append(slices.DeleteFunc(parts, plainWord.MatchString), path)
}

func secretsOf(u *url.URL) *strings.Replacer {
	var secrets []string
	if u.User != nil {
		password, _ := u.User.Password()
		secrets = append(secrets, u.User.String(), u.User.Username(), password, basicCredentials(u.User))
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		_, value := splitPair(pair)
		plain, _ := url.QueryUnescape(value)
		secrets = append(secrets, pair, value, plain)
	}
	secrets = slices.Concat(secrets, secretsOfPath(u.Path), secretsOfPath(u.EscapedPath()))
	// Longest first, or a secret that starts with another would be half masked.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var replacements []string
	for _, secret := range secrets {
		if len(secret) >= minSecretBytes {
			replacements = append(replacements, secret, mask)
		}
	}
	return strings.NewReplacer(replacements...)
}
