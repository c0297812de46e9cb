package recording

import (
	"context"
	"io"
	"os"
)

// maxOpenFiles bounds the reopened files that hold a descriptor and a
// decompressor, which for bzip2 takes 3.6 MB.
const maxOpenFiles = 64

// Place is where a file's packed bytes lie: in a file on disk or in the spool.
type Place struct {
	path    string
	spooled *spooled
	offset  int64
	bytes   int64
	zip     *zipPacking
}

func (p *Place) within(offset, bytes int64) *Place {
	return &Place{path: p.path, spooled: p.spooled, offset: p.offset + offset, bytes: bytes}
}

// Reopen starts a file that was walked with Keep from its beginning. Any number
// may be open at once, because those beyond a bound are unpacked into the spool
// and read from there. A failure is left for Read to report. The caller closes
// the file.
func (w *Walker) Reopen(ctx context.Context, name string, p *Place) *File {
	text, release := p.open()
	if w.openFiles < maxOpenFiles {
		w.openFiles++
		return &File{Name: name, r: text, bufferBytes: layerBufferBytes, release: func() {
			release()
			w.openFiles--
		}}
	}
	defer release()
	copied := w.spool.store(ctx, text)
	return &File{Name: name, r: copied.reader(), bufferBytes: smallBufferBytes, release: copied.release}
}

// Close gives back what a reopened file holds.
func (f *File) Close() {
	if f.release != nil {
		f.release()
		f.release = nil
	}
}

func (p *Place) open() (text io.Reader, release func()) {
	var at io.ReaderAt = p.spooled
	var closers []io.Closer
	if p.spooled == nil {
		file, err := os.Open(p.path)
		if err != nil {
			return failed{err}, func() {}
		}
		at = file
		closers = append(closers, file)
	}
	var r io.Reader = &whole{r: io.NewSectionReader(at, p.offset, p.bytes), missing: p.bytes}
	if p.spooled != nil && p.spooled.err != nil && p.offset+p.bytes >= p.spooled.bytes {
		r = io.MultiReader(r, failed{p.spooled.err})
	}
	if p.zip != nil {
		body := p.zip.open(r)
		r = &guard{r: body, format: formatZip}
		closers = append(closers, body)
	}
	c := uncompress(r, 0)
	return c.text(), func() {
		c.close()
		for _, closer := range closers {
			closer.Close()
		}
	}
}

// whole fails if its reader ends early, as a member of a truncated tar does.
type whole struct {
	r       io.Reader
	missing int64
}

func (w *whole) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	w.missing -= int64(n)
	if err == io.EOF && w.missing > 0 {
		err = &damage{format: "stored", cause: io.ErrUnexpectedEOF}
	}
	return n, err
}
