package xmlscan

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// The classes of a byte.
const (
	space uint8 = 1 << iota
	nameStart
	namePart
	// plain stands for itself in any value.
	plain
)

var classes = func() (table [256]uint8) {
	for c := byte(' '); c < utf8.RuneSelf; c++ {
		if c != '<' && c != '&' && c != '"' && c != '\'' {
			table[c] = plain
		}
		if letter := c | 0x20; letter >= 'a' && letter <= 'z' || c == '_' {
			table[c] |= nameStart | namePart
		} else if c >= '0' && c <= '9' || c == '-' || c == '.' {
			table[c] |= namePart
		}
	}
	for _, c := range " \t\r\n" {
		table[c] |= space
	}
	return table
}()

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

func (s *Scanner) value() []byte {
	if !s.takeByte('"') && !s.takeByte('\'') {
		s.fail("a quoted value")
		return nil
	}
	start := s.at
	quote := s.data[s.at-1]
	s.skip(plain)
	if s.takeByte(quote) {
		return s.data[start : s.at-1]
	}
	first := len(s.resolved)
	s.resolved = append(s.resolved, s.data[start:s.at]...)
	for s.err == nil && !s.takeByte(quote) {
		s.resolved = utf8.AppendRune(s.resolved, s.content())
	}
	return s.resolved[first:]
}

// text checks and passes what stands between two tags.
func (s *Scanner) text() {
	if len(s.open) == 0 {
		s.fail("an element")
	}
	for s.err == nil && s.at < len(s.data) && s.data[s.at] != '<' {
		if s.take("]]>") {
			s.fail("an escaped >")
		}
		s.content()
	}
}

func (s *Scanner) passTo(end string) {
	for s.err == nil && !s.take(end) {
		s.character()
	}
}

// content reads one character or reference.
func (s *Scanner) content() rune {
	switch {
	case s.takeByte('&'):
		return s.reference()
	case s.takeByte('\r'):
		s.takeByte('\n')
		return '\n'
	case s.takeByte('<'):
		s.fail("an escaped <")
	}
	return s.character()
}

func (s *Scanner) character() rune {
	r, size := utf8.DecodeRune(s.data[s.at:])
	if r == utf8.RuneError && size < 2 || !allowed(r) {
		s.fail("a UTF-8 character that XML allows")
	}
	s.at += size
	return r
}

func (s *Scanner) reference() rune {
	name, _, ended := bytes.Cut(s.data[s.at:], []byte(";"))
	r := entities[string(name)]
	if digits, numeric := bytes.CutPrefix(name, []byte("#")); numeric {
		base := 10
		if hex, isHex := bytes.CutPrefix(digits, []byte("x")); isHex {
			digits = hex
			base = 16
		}
		if n, err := strconv.ParseUint(string(digits), base, 31); err == nil {
			r = rune(n)
		}
	}
	if !ended || !allowed(r) {
		s.fail("a known reference")
		return 0
	}
	s.at += len(name) + 1
	return r
}

func allowed(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || r >= ' ' && r != 0xFFFE && r != 0xFFFF && utf8.ValidRune(r)
}
