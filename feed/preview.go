package feed

// Previewer is a Decoder that can guess which market a payload is about, without decoding it. The
// writer fetches that market ahead of time, so a wrong guess costs nothing but time.
type Previewer interface {
	// LikelyMarket returns the provider's ID, or nil.
	LikelyMarket(payload []byte) []byte
}
