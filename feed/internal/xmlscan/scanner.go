// Package xmlscan reads the start tags of an XML document without allocating.
//
// It is for feeds that keep their data in attributes, and it is strict, because a
// damaged message must not pass for a shorter one. What it accepts, encoding/xml
// reads the same way. It takes UTF-8 with ASCII names, and refuses document types and
// processing instructions.
package xmlscan

import (
	"bytes"
	"fmt"
)

const (
	maxDepth      = 64
	maxAttributes = 256
)

// Attribute is one of a tag's, with the references in its value resolved.
type Attribute struct{ Name, Value []byte }

// Scanner walks one document. The slices that it gives out last until Reset, except
// Attributes itself, which lasts until Next.
type Scanner struct {
	// Name has its prefix, if any. Depth is 0 for the root.
	Name       []byte
	Depth      int
	Attributes []Attribute

	data   []byte
	at     int
	open   [][]byte
	rooted bool
	// resolved holds the values that differ from their source.
	resolved []byte
	err      error
}

// Reset starts on a document.
func (s *Scanner) Reset(data []byte) {
	*s = Scanner{data: data, Attributes: s.Attributes[:0], open: s.open[:0], resolved: s.resolved[:0]}
	s.take("\xef\xbb\xbf")
	s.skipSpace()
	if s.take("<?xml") {
		s.declaration()
	}
}

// Err says why Next stopped, and is nil at the end of a whole document.
func (s *Scanner) Err() error { return s.err }

// Next moves to the next start tag, and reports whether there is one.
func (s *Scanner) Next() bool {
	for s.err == nil {
		s.skipSpace()
		if s.at == len(s.data) {
			if len(s.open) > 0 || !s.rooted {
				s.fail("")
			}
			return false
		}
		switch {
		case !s.takeByte('<'):
			s.text()
		case s.takeByte('/'):
			s.endTag()
		case s.takeByte('!'):
			s.commentOrData()
		default:
			s.startTag()
			return s.err == nil
		}
	}
	return false
}

func (s *Scanner) fail(want string) {
	switch {
	case s.err != nil:
	case s.at >= len(s.data):
		s.err = fmt.Errorf("the XML is cut short after %d bytes", len(s.data))
	default:
		s.err = fmt.Errorf("the XML needs %s at byte %d", want, s.at+1)
	}
}

func (s *Scanner) takeByte(c byte) bool {
	if s.at < len(s.data) && s.data[s.at] == c {
		s.at++
		return true
	}
	return false
}

func (s *Scanner) take(text string) bool {
	if end := s.at + len(text); end <= len(s.data) && string(s.data[s.at:end]) == text {
		s.at = end
		return true
	}
	return false
}

// skip passes the bytes of a class, and reports whether there were any.
func (s *Scanner) skip(class uint8) bool {
	data := s.data
	start := s.at
	i := s.at
	for uint(i) < uint(len(data)) && classes[data[i]]&class != 0 {
		i++
	}
	s.at = i
	return i > start
}

func (s *Scanner) skipSpace() bool { return s.skip(space) }

func (s *Scanner) name() []byte {
	start := s.at
	for prefixed := false; ; prefixed = true {
		if s.at == len(s.data) || classes[s.data[s.at]]&nameStart == 0 {
			s.fail("a name")
			return nil
		}
		s.skip(namePart)
		if prefixed || !s.takeByte(':') {
			return s.data[start:s.at]
		}
	}
}

func (s *Scanner) startTag() {
	if s.Depth = len(s.open); s.Depth == 0 && s.rooted {
		s.fail("nothing after its root")
	} else if s.Depth == maxDepth {
		s.fail("less nesting")
	}
	s.Name = s.name()
	s.rooted = true
	s.attributes()
	if s.takeByte('>') {
		s.open = append(s.open, s.Name)
	} else if !s.take("/>") {
		s.fail("the end of a tag")
	}
}

func (s *Scanner) attributes() {
	s.Attributes = s.Attributes[:0]
	for s.err == nil && s.skipSpace() && s.at < len(s.data) && classes[s.data[s.at]]&nameStart != 0 {
		if len(s.Attributes) == maxAttributes {
			s.fail("fewer attributes")
		}
		name := s.name()
		for i := range s.Attributes {
			if bytes.Equal(s.Attributes[i].Name, name) {
				s.fail("each attribute only once")
			}
		}
		s.skipSpace()
		if !s.takeByte('=') {
			s.fail("an equals sign")
		}
		s.skipSpace()
		s.Attributes = append(s.Attributes, Attribute{name, s.value()})
	}
}

func (s *Scanner) endTag() {
	last := len(s.open) - 1
	if name := s.name(); last < 0 || !bytes.Equal(name, s.open[last]) {
		s.fail("an end tag that matches")
		return
	}
	s.open = s.open[:last]
	s.skipSpace()
	if !s.takeByte('>') {
		s.fail("the end of a tag")
	}
}

func (s *Scanner) declaration() {
	s.attributes()
	for _, a := range s.Attributes {
		switch name, value := string(a.Name), string(a.Value); {
		case name == "version" && value == "1.0":
		case name == "encoding" && (value == "UTF-8" || value == "utf-8"):
		case name == "standalone" && (value == "yes" || value == "no"):
		default:
			s.fail("to be version 1.0 in UTF-8")
		}
	}
	if !s.take("?>") || len(s.resolved) > 0 {
		s.fail("a plain declaration")
	}
}

func (s *Scanner) commentOrData() {
	switch {
	case s.take("--"):
		s.passTo("--")
		if !s.takeByte('>') {
			s.fail("the end of a comment")
		}
	case len(s.open) > 0 && s.take("[CDATA["):
		s.passTo("]]>")
	default:
		s.fail("a comment or an element")
	}
}
