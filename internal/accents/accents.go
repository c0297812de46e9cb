// Package accents holds what Unicode's decomposition lacks for comparing names without accents.
package accents

// PlainLetters spells the lower-case letters that Unicode does not take apart into a base and an
// accent. Stored event IDs depend on it, so an entry must never change.
var PlainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ð': "d", 'þ': "th", 'ł': "l", 'ı': "i", 'ħ': "h", 'ς': "σ",
}
