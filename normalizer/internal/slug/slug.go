// Package slug makes the parts of canonical IDs from providers' text.
package slug

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/oddspine/oddspine/internal/textfold"
)

// maxBytes bounds each part of an ID.
const maxBytes = 40

// Of returns the first of a text's words, with hyphens between them.
func Of(text string) string {
	s := strings.Join(textfold.Words(text), "-")
	return strings.ToValidUTF8(s[:min(len(s), maxBytes)], "")
}

// Unique is Of for texts that must stay apart even where they are cut short.
func Unique(text string) string {
	if key := textfold.Key(text); len(key) > maxBytes {
		return Of(text) + "-" + Digest(key)
	}
	return Of(text)
}

// Digest returns ten hex digits that stand for a text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}
