package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// readText returns UTF-8 in which lines end in LF.
func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > MaxBytes:
		return "", fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")), bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")):
		return "", errors.New("it is a workbook or an archive: save the sheet as CSV")
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unmarkedEncoding(data).NewDecoder()), data); err != nil {
		return "", err
	}
	// DOS programs end a file with Ctrl-Z.
	text := lineEnds.Replace(strings.TrimRight(string(data), "\x1A"))
	if !utf8.ValidString(text) {
		line := 0
		for row := range strings.Lines(text) {
			line++
			if !utf8.ValidString(row) {
				break
			}
		}
		return "", Row{Line: line}.Errorf("a character is unreadable: save the file as CSV in UTF-8")
	}
	return text, nil
}

// unmarkedEncoding is for a file with no byte-order mark. Windows-1252 almost never forms a
// valid sequence of UTF-8, so a file that has one is UTF-8, even if it is damaged.
func unmarkedEncoding(data []byte) encoding.Encoding {
	switch nul := bytes.IndexByte(data, 0); {
	case nul == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case nul == 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }):
		return encoding.Nop
	}
	return charmap.Windows1252
}
