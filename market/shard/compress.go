package shard

import (
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

// A large snapshot can arrive much faster than it is applied. A payload of minCompressedBytes
// is therefore compressed if backlogBytes are already waiting ahead of it.
const (
	minCompressedBytes = 8 << 10
	backlogBytes       = 4 * turnBytes
)

// encodeBuffers hold an encoding until its size is known.
var encodeBuffers = sync.Pool{New: func() any { return new([]byte) }}

// compress replaces the payload with a compressed copy.
func (it *item) compress() {
	buffer := encodeBuffers.Get().(*[]byte)
	defer encodeBuffers.Put(buffer)
	p := &it.input.Payload
	*buffer = s2.Encode((*buffer)[:cap(*buffer)], p.Data) //nolint:staticcheck // Its successor would be another dependency.
	it.rawBytes = len(p.Data)
	p.Data = slices.Clone(*buffer)
}

// decompress restores a compressed payload, in a buffer that the next call reuses.
func (it *item) decompress(buffer *[]byte) (err error) {
	if it.rawBytes == 0 {
		return nil
	}
	p := &it.input.Payload
	*buffer, err = s2.Decode((*buffer)[:cap(*buffer)], p.Data)
	if err != nil {
		return fmt.Errorf("a queued payload was damaged in memory: %w", err)
	}
	p.Data = *buffer
	return nil
}
