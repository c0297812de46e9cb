package terminal

import (
	"slices"
	"strings"
	"testing"
)

func TestControlCharactersAreEscapedHoweverWritesAreCut(t *testing.T) {
	const (
		text = "Зенит ⚽ 🏆\t\x1b[2J\r\x7f\u009b\u202e\u2066\u061c\x9b\xe2\x80 \ufffd\n"
		want = "Зенит ⚽ 🏆\t" + `\u001b[2J\u000d\u007f\u009b\u202e\u2066\u061c\ufffd\ufffd\ufffd ` + "\ufffd\n"
	)
	for size := 1; size <= len(text); size++ {
		var got strings.Builder
		out := Escaping(&got)
		for piece := range slices.Chunk([]byte(text), size) {
			if n, err := out.Write(piece); n != len(piece) || err != nil {
				t.Fatalf("a write of %d bytes gave %d and %v", len(piece), n, err)
			}
		}
		if got.String() != want {
			t.Errorf("in writes of %d bytes: got %q, want %q", size, got.String(), want)
		}
	}
}

func TestAByteIsJudgedAlikeAtEveryPlaceInPlainText(t *testing.T) {
	for c := range 256 {
		alone := string(AppendEscaped(nil, []byte{byte(c)}))
		for place := range 2 * wordBytes {
			before := strings.Repeat("~", place)
			after := strings.Repeat(" ", wordBytes)
			text := append(append([]byte(before), byte(c)), after...)
			if got := string(AppendEscaped(nil, text)); got != before+alone+after {
				t.Errorf("%q was written as %q", text, got)
			}
		}
	}
}
