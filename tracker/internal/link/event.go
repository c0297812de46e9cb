package link

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// The types of event.
const (
	TypeIssue     = "issue"
	TypePR        = "pr"
	TypeAnswer    = "answer"
	TypeComment   = "comment"
	TypeSuspended = "suspended"
	TypeReopened  = "reopened"
	TypeSettled   = "settled"
	TypePrice     = "price"
	// TypeGone comes once to each chat, when what a link names no longer exists.
	TypeGone = "gone"
)

var eventTypes = []string{
	TypeIssue, TypePR, TypeAnswer, TypeComment, TypeSuspended, TypeReopened, TypeSettled, TypePrice, TypeGone,
}

// The bounds of an Event's texts, in characters.
const (
	MaxPreview = 200
	MaxTitle   = 300
	MaxAuthor  = 100
)

// Event is one thing that happened at an Address. Its texts are plain: valid
// UTF-8 on one line, to be escaped by whoever shows them.
type Event struct {
	// ID is the same whenever this is reported of this Address, and no other
	// event ever has it.
	ID   string
	Type string
	// Author and Preview may be empty.
	Title, Author, Preview string
	// URL is that of the item, such as the issue or the comment.
	URL       string
	CreatedAt time.Time
}

// Stamp makes e an event of this address. Its ID need only be unique among
// those of its type there, and its texts may be of any length.
//
// The address is part of the ID because two links can lead to one thing, and
// the followers of the second must not lose an event as a repeat.
func (a Address) Stamp(e Event) Event {
	sum := sha256.Sum256([]byte(a.URL))
	e.ID = fmt.Sprintf("%s-%x-%s-%s", a.Kind, sum[:12], e.Type, e.ID)
	e.Title = Line(e.Title, MaxTitle)
	e.Author = Line(e.Author, MaxAuthor)
	e.Preview = Line(e.Preview, MaxPreview)
	e.CreatedAt = e.CreatedAt.UTC()
	return e
}

// Line returns the first characters of a text, up to limit, with each run of
// white space and control characters as one space.
func Line(text string, limit int) string {
	line := make([]rune, 0, min(limit, len(text)))
	for _, r := range text {
		if len(line) == limit {
			break
		}
		if !unicode.IsSpace(r) && !unicode.IsControl(r) {
			line = append(line, r)
		} else if len(line) > 0 && line[len(line)-1] != ' ' {
			line = append(line, ' ')
		}
	}
	return strings.TrimSuffix(string(line), " ")
}
