package recording

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

const (
	zipMethodBzip2 = 12
	zipMethodZstd  = 93
	zipEncrypted   = 1 // a flag
)

var errNoZipDirectory = errors.New("the zip data is truncated or corrupt: the list of members at its end is unreadable")

// zip visits a zip's members. Their list is at its end, so a zip that is not a
// file on disk is spooled first.
func (k *walk) zip(s source, r io.Reader) error {
	if s.at == nil {
		copied := k.spool.store(k.ctx, r)
		if !k.Keep {
			defer copied.release()
		}
		if copied.err != nil {
			return k.fail(s, copied.err)
		}
		s.at = copied
		s.place = &Place{spooled: copied, bytes: copied.bytes}
	}
	archive, err := zip.NewReader(s.at, s.place.bytes)
	if errors.Is(err, zip.ErrFormat) {
		return k.fail(s, errNoZipDirectory)
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return k.fail(s, explain(formatZip, err))
	}
	for _, f := range archive.File {
		if err := k.zipMember(s, f); err != nil {
			return err
		}
	}
	return nil
}

func (k *walk) zipMember(archive source, f *zip.File) error {
	s, wanted := archive.member(f.Name)
	if !wanted || !f.Mode().IsRegular() {
		return nil
	}
	if f.Flags&zipEncrypted != 0 {
		return k.skip(s, "it is encrypted: unpack it first")
	}
	if m := f.Method; m != zip.Store && m != zip.Deflate && m != zipMethodBzip2 && m != zipMethodZstd {
		return k.skip(s, fmt.Sprintf("it uses zip method %d, which is not supported: unpack it first", m))
	}
	offset, err := f.DataOffset()
	if err != nil {
		return k.fail(s, explain(formatZip, err))
	}
	s.place = archive.place.within(offset, int64(f.CompressedSize64))
	s.place.zip = &zipPacking{method: f.Method, sum: f.CRC32}
	body := s.place.zip.open(io.NewSectionReader(archive.at, offset, s.place.bytes))
	defer body.Close()
	s.r = &guard{r: body, format: formatZip}
	return k.unpack(s)
}

// zipPacking is all that it takes to read a member from its offset, so that
// reopening one of many does not mean reading the list of them again.
type zipPacking struct {
	method uint16
	sum    uint32
}

func (z *zipPacking) open(raw io.Reader) io.ReadCloser {
	body := io.NopCloser(raw)
	switch z.method {
	case zip.Deflate:
		body = flate.NewReader(raw)
	case zipMethodBzip2:
		body = decompressor(formatBzip2, raw)
	case zipMethodZstd:
		body = decompressor(formatZstd, raw)
	}
	return &checked{ReadCloser: body, want: z.sum}
}

// checked fails at the end of data whose CRC-32 is not the one wanted.
type checked struct {
	io.ReadCloser
	sum, want uint32
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.sum = crc32.Update(c.sum, crc32.IEEETable, p[:n])
	if err == io.EOF && c.sum != c.want {
		err = zip.ErrChecksum
	}
	return n, err
}
