package link

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxURLBytes bounds a link as it is typed, and as it is stored.
const maxURLBytes = 2048

// ErrUnsupported is wrapped by every refusal of a link.
var ErrUnsupported = errors.New("this link cannot be tracked")

// Parser knows which addresses may be followed. It is safe for concurrent use.
type Parser struct{ gateways []*url.URL }

// NewParser returns a Parser for GitHub, Stack Overflow and the markets of the
// given Oddspine gateways.
func NewParser(gateways []string) (*Parser, error) {
	p := new(Parser)
	for _, text := range gateways {
		u, err := parseGateway(text)
		if err != nil {
			return nil, err
		}
		p.gateways = append(p.gateways, u)
	}
	return p, nil
}

// Parse reads a link as someone would paste it, with or without its scheme and the
// punctuation around it. A page within a repository stands for the repository.
func (p *Parser) Parse(text string) (Address, error) {
	address, err := p.parse(unwrap(text))
	if err != nil {
		return Address{}, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	return address, nil
}

// The errors never quote the text, which may hold a password or a token.
func (p *Parser) parse(text string) (Address, error) {
	if len(text) > maxURLBytes {
		return Address{}, fmt.Errorf("it is longer than %d bytes", maxURLBytes)
	}
	u, err := parseURL(cloneAddress.ReplaceAllString(text, gitHubPrefix))
	if err != nil {
		return Address{}, err
	}
	segments := strings.Split(strings.Trim(u.Path, "/"), "/")
	switch host := strings.TrimPrefix(u.Host, "www."); {
	case host == "github.com":
		if len(segments) >= 2 {
			segments[1] = nameEnding.ReplaceAllString(segments[1], "")
		}
		return parseRepository(segments)
	case stackOverflowHosts[host]:
		post, err := parsePost(host, segments)
		return Address{StackOverflow, post.URL()}, err
	}
	return p.parseMarket(u)
}

// parseURL gives the host in lower case, and without the scheme's own port.
func parseURL(text string) (*url.URL, error) {
	if scheme, _, found := strings.Cut(text, "://"); !found || strings.ContainsAny(scheme, "/?#") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsSpace):
		return nil, errors.New("it is not a web address")
	case u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("it must start with https:// or http://")
	case u.User != nil:
		return nil, errors.New("it must hold no user name or password")
	}
	ownPort := ":443"
	if u.Scheme == "http" {
		ownPort = ":80"
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), ownPort)
	return u, nil
}

var (
	// nameEnding is what follows a repository's name in a clone address or a sentence.
	nameEnding     = regexp.MustCompile(`(?i)(\.git|\.)+$`)
	repositoryName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,38}/[a-z0-9._-]{1,100}$`)
	// GitHub's own pages, whose addresses have the shape of a repository's.
	notOwners = []string{
		"about", "advisories", "apps", "collections", "enterprise", "enterprises", "features", "issues", "login",
		"marketplace", "notifications", "organizations", "orgs", "pulls", "settings", "sponsors", "topics", "trending", "users",
	}
	stackOverflowHosts = map[string]bool{
		"stackoverflow.com": true, "es.stackoverflow.com": true, "ja.stackoverflow.com": true,
		"pt.stackoverflow.com": true, "ru.stackoverflow.com": true,
	}
)

func parseRepository(segments []string) (Address, error) {
	if len(segments) >= 2 {
		owner := strings.ToLower(segments[0])
		name := strings.TrimSuffix(strings.ToLower(segments[1]), ".git")
		if repositoryName.MatchString(owner+"/"+name) && strings.Trim(name, ".") != "" &&
			!strings.HasSuffix(name, ".git") && !slices.Contains(notOwners, owner) {
			return Address{GitHub, gitHubPrefix + owner + "/" + name}, nil
		}
	}
	return Address{}, errors.New("name a repository, as in https://github.com/golang/go")
}

func parsePost(host string, segments []string) (Post, error) {
	if len(segments) >= 2 && slices.Contains([]string{"questions", "q", "a"}, segments[0]) {
		// The API's IDs have 32 bits, and a larger one would spoil its whole batch.
		if id, err := strconv.ParseUint(segments[1], 10, 31); err == nil && id > 0 {
			return Post{Host: host, ID: int64(id), IsAnswer: segments[0] == "a"}, nil
		}
	}
	return Post{}, errors.New("name a question or an answer, as in https://stackoverflow.com/questions/231767")
}
