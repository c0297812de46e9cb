package recording

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// Walker opens inputs and whatever is packed in them. The zero value is ready
// to use, from one goroutine, and must be closed.
type Walker struct {
	// Stdin replaces the process's standard input.
	Stdin io.Reader
	// Progress is told how many bytes of the inputs, as they lie on disk, have
	// been read. It is called on the goroutine that walks.
	Progress func(doneBytes int64)
	// Keep makes the files of folders and archives available to Reopen, at the
	// price of spooling those that cannot be reached where they lie.
	Keep bool

	prefetcher *prefetcher
	spool      spool
	openFiles  int

	finishedBytes int64        // of the files on disk that are done with
	readBytes     atomic.Int64 // of the current one
	sizeBytes     int64        // of the current one, or -1
}

// Close ends any walk ahead, and removes what was spooled.
func (w *Walker) Close() error {
	if w.prefetcher != nil {
		w.prefetcher.stop()
	}
	return w.spool.close()
}

// File is one file or archive member, as UTF-8 with its compression taken off.
type File struct {
	// Name is the path, followed for a member by its path in the archive.
	Name string
	// Direct is set if the user named this very file, not a folder or an archive.
	Direct bool
	// Skip says why the file is of no use, such as its format. It then reads as empty.
	Skip string
	// Place is what Reopen takes. It is set if Keep is and Direct is not.
	Place *Place

	r           io.Reader
	bufferBytes int
	err         error // what its lines ended with, once the visitor has been told
	onRead      func()
	release     func()
}

// Read implements io.Reader. Its errors name the file.
func (f *File) Read(p []byte) (int, error) {
	n, err := f.r.Read(p)
	if f.onRead != nil {
		f.onRead()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = named(f.Name, err)
	}
	return n, err
}

// Walk calls visit for each file of in, in order. A File is valid during the
// call. Whatever cannot be opened or unpacked is visited as a File that fails
// when read, so Walk's own error is the visitor's or the context's.
func (w *Walker) Walk(ctx context.Context, in *Input, visit func(*File) error) error {
	if w.prefetcher != nil {
		return w.prefetcher.visit(w.Progress, visit)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k := &walk{Walker: w, ctx: ctx, cancel: cancel, visitor: visit, aheadBlocks: aheadBlocks}
	return k.input(in)
}

func (k *walk) input(in *Input) error {
	if in.Pipe {
		return k.pipe(in)
	}
	for _, e := range in.entries {
		if err := k.entry(e, !in.folder); err != nil {
			return err
		}
	}
	return nil
}

// walk is one call of Walk.
type walk struct {
	*Walker
	ctx     context.Context
	cancel  context.CancelFunc
	visitor func(*File) error
	lastErr error // what the last file failed with as it was visited
	// aheadBlocks is how far a file is decompressed ahead of the visitor.
	aheadBlocks int
	detachTo    *prefetcher
}

// source is a file or member that is still packed.
type source struct {
	name   string
	direct bool
	layers int
	r      io.Reader
	place  *Place      // where the same bytes can be read again, if anywhere
	at     io.ReaderAt // the same bytes, for a file on disk
}

func (k *walk) entry(e entry, direct bool) error {
	s := source{name: e.path, direct: direct}
	if e.skip != "" {
		return k.skip(s, e.skip)
	}
	if e.err != nil {
		return k.fail(s, e.err)
	}
	k.sizeBytes = e.bytes
	defer k.finish()
	file, err := os.Open(e.path)
	if err != nil {
		return k.fail(s, err)
	}
	defer file.Close()
	m := &meter{walk: k, r: file, at: file}
	s.r = m
	s.at = m
	s.place = &Place{path: e.path, bytes: e.bytes}
	return k.unpack(s)
}

func (k *walk) pipe(in *Input) error {
	open := func() (io.ReadCloser, error) {
		switch {
		case !in.stdin:
			return os.Open(in.Name)
		case k.Stdin != nil:
			return io.NopCloser(k.Stdin), nil
		default:
			return io.NopCloser(os.Stdin), nil
		}
	}
	k.sizeBytes = -1
	defer k.finish()
	// Neither opening nor reading a pipe can be interrupted, so both happen on
	// a goroutine that a cancelled walk does not wait for.
	r := readAhead(k.ctx, aheadBlocks, open)
	return k.unpack(source{name: in.Name, direct: true, r: &meter{walk: k, r: r}})
}

func (k *walk) unpack(s source) error {
	// A pipe's lines are wanted as they come.
	if pipe := s.direct && s.at == nil; k.detachTo != nil && !pipe {
		if detached, err := k.detachTo.detach(&s); detached {
			k.lastErr = nil
			return err
		}
	}
	c := uncompress(s.r, s.layers)
	defer c.close()
	if c.format == formatText {
		return k.leaf(s, c)
	}
	if c.format != formatTar && c.format != formatZip {
		return k.skip(s, fmt.Sprintf("it is in %s format, which is not supported: unpack or convert it first", c.format))
	}
	if s.layers = c.layers + 1; s.layers > maxLayers {
		return k.fail(s, errTooDeep)
	}
	if c.compressed || s.place == nil || s.place.zip != nil {
		// Offsets in the archive are not offsets in any file.
		s.place = nil
		s.at = nil
	}
	if c.format == formatTar {
		return k.tar(s, c.Reader)
	}
	return k.zip(s, c.Reader)
}

func (k *walk) leaf(s source, c *content) error {
	f := &File{Name: s.name, Direct: s.direct, r: c.text(), bufferBytes: fastBufferBytes, onRead: k.report}
	switch {
	case k.Keep && !s.direct:
		f.Place = s.place
		f.bufferBytes = smallBufferBytes // the visitor is after the first lines
	case c.compressed:
		// Decompression costs as much as decoding, so it gets a core of its own.
		text := f.r
		ahead := readAhead(k.ctx, k.aheadBlocks, func() (io.ReadCloser, error) { return io.NopCloser(text), nil })
		defer ahead.stop()
		f.r = ahead
	}
	return k.visit(f)
}

func (k *walk) skip(s source, why string) error {
	return k.visit(&File{Name: s.name, Direct: s.direct, Skip: why, r: failed{io.EOF}})
}

func (k *walk) fail(s source, err error) error {
	return k.visit(&File{Name: s.name, Direct: s.direct, r: failed{err}})
}

func (k *walk) visit(f *File) error {
	if err := k.ctx.Err(); err != nil {
		return err
	}
	err := k.visitor(f)
	k.lastErr = f.err
	if cancelled := k.ctx.Err(); cancelled != nil {
		return cancelled
	}
	if err != nil {
		k.cancel() // frees a decompressor that is waiting on a pipe
	}
	return err
}

// currentBytes is capped because parts of a zip are read twice.
func (w *Walker) currentBytes() int64 {
	if w.sizeBytes < 0 {
		return w.readBytes.Load()
	}
	return min(w.readBytes.Load(), w.sizeBytes)
}

func (w *Walker) report() {
	if w.Progress != nil {
		w.Progress(w.finishedBytes + w.currentBytes())
	}
}

// finish counts the current file as done, even if the visitor left some unread.
func (w *Walker) finish() {
	w.finishedBytes += max(w.currentBytes(), w.sizeBytes)
	w.readBytes.Store(0)
	w.report()
}

// meter counts the bytes read from an input, and ends them with the walk.
type meter struct {
	walk *walk
	r    io.Reader
	at   io.ReaderAt
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.walk.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	m.walk.readBytes.Add(int64(n))
	return n, err
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	if err := m.walk.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.at.ReadAt(p, offset)
	m.walk.readBytes.Add(int64(n))
	return n, err
}
