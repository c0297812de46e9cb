package link

import (
	"regexp"
	"strings"
)

const (
	blanks       = "\ufeff\u00a0 \t\r\n"
	openingMarks = blanks + "<({\"'`«“‘„"
	closingMarks = blanks + ">}\"'`»”’“.,;:!?…"
)

var (
	cloneAddress = regexp.MustCompile(`(?i)^(git@github\.com:|ssh://git@github\.com/|git://github\.com/)`)
	shortName    = regexp.MustCompile(`^[\w-]+/[\w.-]+$`)
	ipv6Host     = regexp.MustCompile(`^\[[0-9a-fA-F:.]+]`)
)

// ParseShort is Parse for a place where only a link can stand, so owner/name is a repository.
func (p *Parser) ParseShort(text string) (Address, error) {
	address, err := p.Parse(text)
	if name := unwrap(text); err != nil && shortName.MatchString(name) {
		return p.Parse(gitHubPrefix + name)
	}
	return address, err
}

// unwrap takes a link out of its brackets, quotes or Markdown, and off the punctuation after it.
func unwrap(text string) string {
	if _, target, found := strings.Cut(text, "]("); found {
		text = target
	}
	for {
		bare := strings.TrimRight(strings.TrimLeft(text, openingMarks), closingMarks)
		if !ipv6Host.MatchString(bare) {
			bare = strings.TrimPrefix(bare, "[")
		}
		bare = trimUnpaired(bare, "(", ")")
		bare = trimUnpaired(bare, "[", "]")
		if bare == text || len(bare) > 2*maxURLBytes {
			return bare
		}
		text = bare
	}
}

// trimUnpaired keeps a closing bracket that belongs to the link.
func trimUnpaired(text, opening, closing string) string {
	if strings.Count(text, closing) > strings.Count(text, opening) {
		return strings.TrimSuffix(text, closing)
	}
	return text
}
