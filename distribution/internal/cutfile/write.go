// Package cutfile is the form in which one side of a cut is downloaded: JSON lines with
// a header, each market's quote in order of ID, and a trailer that counts them.
package cutfile

import (
	"encoding/json"
	"io"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

const (
	// version is that of the format. A reader refuses a later one.
	version    = 1
	chunkBytes = 64 << 10
)

// Header is the first line.
type Header struct {
	Type     string `json:"type"`
	Version  int    `json:"version"`
	Shard    string `json:"shard"`
	Position uint64 `json:"position"`
	// Instance is empty on the writer's side.
	Instance string      `json:"instance,omitempty"`
	Format   odds.Format `json:"format"`
}

// trailer is the last line. A download that broke off has none.
type trailer struct {
	Type    string `json:"type"`
	Markets int    `json:"markets"`
}

// Standing is a gateway's report on its replica of a shard.
type Standing struct {
	Instance string `json:"instance"`
	Position uint64 `json:"position"`
	Loading  bool   `json:"loading"`
}

// Write writes the quotes that read visits, with fractional odds, which are exact. Of h
// it takes Shard, Position and Instance.
func Write(w io.Writer, h Header, read func(visit func(*market.Quote) error) error) error {
	h.Type = "cut"
	h.Version = version
	h.Format = odds.Fractional
	chunk := appendLine(nil, h)
	end := trailer{Type: "end"}
	err := read(func(q *market.Quote) (err error) {
		end.Markets++
		chunk = append(q.AppendJSON(chunk, market.View{Format: h.Format}), '\n')
		if len(chunk) >= chunkBytes {
			_, err = w.Write(chunk)
			chunk = chunk[:0]
		}
		return err
	})
	if err == nil {
		_, err = w.Write(appendLine(chunk, end))
	}
	return err
}

func appendLine[T Header | trailer](dst []byte, line T) []byte {
	text, _ := json.Marshal(line) // Strings and numbers always encode.
	return append(append(dst, text...), '\n')
}
