package sheet

import (
	"errors"
	"strings"
	"unicode"
)

// scanner splits text into rows. encoding/csv would either refuse spaces after a
// closing quote, or let a quote that is never closed swallow the rows below.
type scanner struct {
	rest      string
	separator byte
	line      int
}

func (s *scanner) row() (Row, error) {
	row := Row{Line: s.line}
	for column := 0; ; column++ {
		cell, err := s.cell()
		if err != nil {
			return row, row.Errorf("%w", err)
		}
		if cell = unguard(strings.TrimFunc(cell, isBlank)); cell != "" {
			if column >= maxColumns {
				return row, row.Errorf("there are more than %d columns", maxColumns)
			}
			row.Cells = append(append(row.Cells, make([]string, column-len(row.Cells))...), cell)
		}
		if s.rest == "" {
			return row, nil
		}
		end := s.rest[0]
		s.rest = s.rest[1:]
		if end == '\n' {
			s.line++
			return row, nil
		}
	}
}

// cell stops before the separator or the line's end.
func (s *scanner) cell() (string, error) {
	inside, quoted := strings.CutPrefix(strings.TrimLeft(s.rest, " "), `"`)
	if !quoted {
		return s.plain(), nil
	}
	end := 0
	for {
		i := strings.IndexByte(inside[end:], '"')
		if i < 0 {
			return "", errors.New("a quote is never closed")
		}
		if end += i; !strings.HasPrefix(inside[end:], `""`) {
			break
		}
		end += 2
	}
	s.rest = inside[end+1:]
	s.line += strings.Count(inside[:end], "\n")
	if strings.TrimFunc(s.plain(), isBlank) != "" {
		return "", errors.New(`text follows a closing quote: inside quotes, write a quote as ""`)
	}
	return strings.ReplaceAll(inside[:end], `""`, `"`), nil
}

func (s *scanner) plain() (text string) {
	end := 0
	for end < len(s.rest) && s.rest[end] != s.separator && s.rest[end] != '\n' {
		end++
	}
	text = s.rest[:end]
	s.rest = s.rest[end:]
	return text
}

// isBlank includes what comes along unseen when text is pasted or files are joined.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }
