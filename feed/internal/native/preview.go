package native

import "bytes"

// previewBytes is how far into a message LikelyMarket looks.
const previewBytes = 512

// LikelyMarket implements feed.Previewer. It takes the first ID, which is usually a market's.
func (*Decoder) LikelyMarket(payload []byte) []byte {
	_, rest, _ := bytes.Cut(payload[:min(len(payload), previewBytes)], []byte(`id":`))
	_, rest, _ = bytes.Cut(rest, []byte(`"`))
	id, _, _ := bytes.Cut(rest, []byte(`"`))
	return id
}
