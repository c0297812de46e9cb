// Package textfold makes names comparable, whatever their case, accents and punctuation.
package textfold

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// PlainLetters spells the lower-case letters that Unicode does not take apart into a base and an
// accent. Stored event IDs depend on it, so an entry must never change.
var PlainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ð': "d", 'þ': "th", 'ł': "l", 'ı': "i", 'ħ': "h", 'ς': "σ",
}

var ligatures = func() *strings.Replacer {
	pairs := []string{"’", "'", "`", "'", "´", "'"}
	for letter, plain := range PlainLetters {
		if letter != 'ħ' && letter != 'ς' { // Stored event IDs have these as they are.
			pairs = append(pairs, string(letter), plain)
		}
	}
	return strings.NewReplacer(pairs...)
}()

// Fold returns text in lower case and without the accents of Latin letters.
func Fold(text string) string {
	text = strings.ToLower(text)
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text
	}
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if !unicode.Is(unicode.Mn, r) {
			base = r
		} else if base <= unicode.MaxASCII {
			return -1
		}
		return r
	}, norm.NFKD.String(ligatures.Replace(text))))
}

// Words returns the letters and digits of text, folded and in runs.
func Words(text string) []string {
	return strings.FieldsFunc(Fold(text), func(r rune) bool { return !IsLetter(r) })
}

// IsLetter reports whether r can be a part of a word.
func IsLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Key returns the Words of text with a space between them.
func Key(text string) string { return strings.Join(Words(text), " ") }
