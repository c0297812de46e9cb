package link

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxFilters bounds the filters on one link.
const MaxFilters = 20

// Filters says which events someone does not want. The zero value mutes none.
type Filters struct{ rules []rule }

type rule struct{ field, value string }

// ParseFilters reads entries such as user:NAME, which mutes an author, and
// type:comment, which mutes a type of event. Case does not matter, and an
// underscore in a name also stands for a space. Blanks and repeats are dropped.
func ParseFilters(entries []string) (Filters, error) {
	var f Filters
	for _, entry := range entries {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		r, err := parseRule(entry)
		if err != nil {
			return Filters{}, err
		}
		if f.has(r.field, r.value) {
			continue
		}
		if f.rules = append(f.rules, r); len(f.rules) > MaxFilters {
			return Filters{}, fmt.Errorf("a link takes at most %d filters", MaxFilters)
		}
	}
	return f, nil
}

func parseRule(entry string) (rule, error) {
	field, value, _ := strings.Cut(entry, ":")
	field = strings.ToLower(strings.TrimSpace(field))
	value = strings.TrimSpace(value)
	switch field {
	case "user":
		value = strings.TrimPrefix(value, "@")
		if value == "" || !utf8.ValidString(value) || Line(value, MaxAuthor) != value {
			return rule{}, fmt.Errorf("the filter %.60q needs a name of 1 to %d characters, as in user:octocat", entry, MaxAuthor)
		}
	case "type":
		if value = strings.ToLower(value); !slices.Contains(eventTypes, value) {
			return rule{}, fmt.Errorf("the filter %.60q names no type: use one of %s", entry, strings.Join(eventTypes, ", "))
		}
	default:
		return rule{}, fmt.Errorf("%.60q is not a filter: write user:NAME or type:TYPE", entry)
	}
	return rule{field, value}, nil
}

// Mutes reports whether any of the filters matches an event.
func (f Filters) Mutes(e Event) bool { return f.has("user", e.Author) || f.has("type", e.Type) }

func (f Filters) has(field, value string) bool {
	value = strings.ReplaceAll(value, " ", "_")
	return slices.ContainsFunc(f.rules, func(r rule) bool {
		return r.field == field && strings.EqualFold(strings.ReplaceAll(r.value, " ", "_"), value)
	})
}

// Strings returns the filters as ParseFilters reads them. It is never nil.
func (f Filters) Strings() []string {
	entries := make([]string, len(f.rules))
	for i, r := range f.rules {
		entries[i] = r.field + ":" + r.value
	}
	return entries
}
