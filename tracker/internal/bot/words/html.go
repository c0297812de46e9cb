package words

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf16"
)

// What Telegram takes in one message.
const (
	maxUnits    = 4096
	maxRawBytes = 32768
	// Telegram keeps 100 pieces of markup, some of which it finds by itself.
	maxTags = 80
)

// maxHrefBytes keeps a few links from filling a message unseen.
const maxHrefBytes = 2500

// HTML is text in Telegram's HTML.
type HTML string

var (
	escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\x00", "")
	tag     = regexp.MustCompile(`<[^>]*>`)
)

// Escape makes a text show as it is.
func Escape(text string) HTML { return HTML(escaper.Replace(strings.ToValidUTF8(text, "\ufffd"))) }

// Link returns a label that leads to a web address, or the label alone if the address is none.
func Link(address, label string) HTML {
	u, err := url.Parse(address)
	href := Escape(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || len(href) > maxHrefBytes {
		return Escape(label)
	}
	return `<a href="` + href + `">` + Escape(label) + "</a>"
}

// Plain returns what a reader sees.
func (h HTML) Plain() string { return html.UnescapeString(tag.ReplaceAllString(string(h), "")) }

// Fits reports whether Telegram takes h as one message. It counts UTF-16 units,
// which is safe whichever way a server counts characters.
func (h HTML) Fits() bool {
	return len(h) <= maxRawBytes && strings.Count(string(h), "</") <= maxTags && len(utf16.Encode([]rune(h.Plain()))) <= maxUnits
}

// Split returns h as messages, broken between lines. Each line must fit by
// itself, and close the tags that it opens.
func (h HTML) Split() (messages []HTML) {
	var current HTML
	for line := range strings.Lines(string(h)) {
		if current != "" && !(current + HTML(line)).Fits() {
			messages = append(messages, current)
			current = ""
		}
		current += HTML(line)
	}
	if strings.TrimSpace(string(current)) != "" {
		messages = append(messages, current)
	}
	return messages
}

// Cut returns a text of at most limit characters, and marks where it was cut.
func Cut(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
