package fanout

import "sync"

// maxPooledBytes keeps the buffers of rare, huge frames out of the pools.
const maxPooledBytes = 512 << 10

// frame is a JSON array that is being filled, with a comma after each message.
//
// A message that many connections get is only pointed to, and is copied just before the write.
// That takes the copying out of the Hub's lock, and into a buffer that is still in the processor's cache.
type frame struct {
	data []byte
	// shared are the messages that follow data, and sharedBytes their size.
	shared      [][]byte
	sharedBytes int
	// whole is the buffer that finish has put them together in, or nil.
	whole    *[]byte
	messages uint64
	// ingestTime is that of the first change that was put in as it came, or 0.
	ingestTime int64
}

var (
	framePool = sync.Pool{New: func() any { return &frame{data: make([]byte, 0, 2<<10)} }}
	wholePool = sync.Pool{New: func() any { return new([]byte) }}
)

func newFrame() *frame {
	f := framePool.Get().(*frame)
	*f = frame{data: append(f.data[:0], '['), shared: f.shared}
	return f
}

func (f *frame) size() int { return len(f.data) + f.sharedBytes }

// add copies a message.
func (f *frame) add(message []byte) {
	f.unshare()
	f.data = append(append(f.data, message...), ',')
	f.messages++
}

// share takes a message that has its comma, and that never changes.
func (f *frame) share(message []byte) {
	f.shared = append(f.shared, message)
	f.sharedBytes += len(message)
	f.messages++
}

// unshare copies the shared messages, so that the frame no longer keeps their chunks alive.
func (f *frame) unshare() {
	if len(f.shared) > 0 {
		f.data = f.moveShared(f.data)
	}
}

func (f *frame) moveShared(dst []byte) []byte {
	for _, message := range f.shared {
		dst = append(dst, message...)
	}
	clear(f.shared)
	f.shared = f.shared[:0]
	f.sharedBytes = 0
	return dst
}

// finish returns the array, which is valid until recycle.
func (f *frame) finish() []byte {
	text := f.data
	if len(f.shared) > 0 {
		f.whole = wholePool.Get().(*[]byte)
		text = f.moveShared(append((*f.whole)[:0], f.data...))
		*f.whole = text
	}
	text[len(text)-1] = ']'
	return text
}

func (f *frame) recycle() {
	if f.whole != nil && cap(*f.whole) <= maxPooledBytes {
		wholePool.Put(f.whole)
	}
	f.whole = nil
	if cap(f.data) <= maxPooledBytes {
		framePool.Put(f)
	}
}
