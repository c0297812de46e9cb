package link

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestStampCleansTextsAndKeepsLinksApart(t *testing.T) {
	raw := Event{ID: "7", Type: TypeIssue, Title: " a\x00b\r\n\t<c>\xff ", Preview: strings.Repeat("я😀", 150)}
	one, other := Address{GitHub, "https://github.com/a/b"}, Address{GitHub, "https://github.com/a/c"}
	e := one.Stamp(raw)
	if e.Title != "a b <c>\ufffd" || e.Preview != strings.Repeat("я😀", 100) {
		t.Errorf("got %+v", e)
	}
	if e.ID != one.Stamp(raw).ID || e.ID == other.Stamp(raw).ID {
		t.Errorf("the ID %q must depend on the address and the item alone", e.ID)
	}
}

func TestFilters(t *testing.T) {
	f, err := ParseFilters([]string{"User:@Octocat", "", "user:octocat", "user:иван_петров", " TYPE: Comment "})
	if want := []string{"user:Octocat", "user:иван_петров", "type:comment"}; err != nil || !slices.Equal(f.Strings(), want) {
		t.Fatalf("got %q, %v", f.Strings(), err)
	}
	for e, muted := range map[Event]bool{
		{Author: "OCTOCAT"}: true, {Author: "Иван Петров"}: true, {Type: TypeComment}: true,
		{Author: "octocat2", Type: TypeAnswer}: false, {Author: "comment"}: false, {}: false,
	} {
		if f.Mutes(e) != muted {
			t.Errorf("%+v: want muted to be %v", e, muted)
		}
	}
	for cause, entries := range map[string][]string{
		"is not a filter": {"octocat"}, "needs a name": {"user:a\x00"}, "names no type": {"type:comments"}, "at most 20": numbered("user:u", 21),
	} {
		if _, err := ParseFilters(entries); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", entries, err, cause)
		}
	}
}

func TestTags(t *testing.T) {
	if tags, err := ParseTags([]string{"#Work", " work ", "", "Хобби"}); err != nil || !slices.Equal(tags, []string{"work", "хобби"}) {
		t.Errorf("got %q, %v", tags, err)
	}
	for cause, entries := range map[string][]string{
		"one word": {"a b"}, "no comma": {"a,b"}, "longer than": {strings.Repeat("я", 33)}, "at most 20": numbered("t", 21),
	} {
		if _, err := ParseTags(entries); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", entries, err, cause)
		}
	}
}

func numbered(prefix string, n int) (entries []string) {
	for i := range n {
		entries = append(entries, fmt.Sprint(prefix, i))
	}
	return entries
}
