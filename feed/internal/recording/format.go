package recording

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxLayers bounds compression and archives within each other. A zip of
	// gzipped tars of bzip2 members has four.
	maxLayers          = 8
	maxZstdWindowBytes = 512 << 20
	layerBufferBytes   = 32 << 10
	tarBlockBytes      = 512
)

var errTooDeep = fmt.Errorf("it has more than %d layers of archives and compression", maxLayers)

type format string

const (
	formatText  format = "text"
	formatGzip  format = "gzip"
	formatBzip2 format = "bzip2"
	formatZstd  format = "zstd"
	formatZip   format = "zip"
	formatTar   format = "tar"
)

func (f format) compresses() bool { return f == formatGzip || f == formatBzip2 || f == formatZstd }

// signatures includes formats that cannot be read, so that errors can name them.
var signatures = []struct {
	prefix string
	format format
}{
	{"\x1f\x8b", formatGzip},
	{"BZh", formatBzip2},
	{"\x28\xb5\x2f\xfd", formatZstd},
	{"\x50\x2a\x4d\x18", formatZstd}, // a skippable frame, which pzstd writes first
	{"PK\x03\x04", formatZip},
	{"PK\x05\x06", formatZip},
	{"\xff\xfe\x00\x00", "UTF-32"},
	{"\x00\x00\xfe\xff", "UTF-32"},
	{"\xfd7zXZ\x00", "xz"},
	{"7z\xbc\xaf\x27\x1c", "7z"},
	{"Rar!\x1a\x07", "rar"},
	{"\x04\x22\x4d\x18", "lz4"},
}

// identify looks at the start of r. It ignores read errors, which r's source
// gives again once the bytes before them have been used.
func identify(r *bufio.Reader) format {
	head, _ := r.Peek(6)
	if bytes.HasPrefix(head, []byte(`{"`)) {
		// A slow pipe should not have to fill a tar block before its first line.
		return formatText
	}
	// A tar starts with a member's name, which could look like any signature.
	if block, _ := r.Peek(tarBlockBytes); isTarHeader(block) {
		return formatTar
	}
	head, _ = r.Peek(6)
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.prefix)) {
			return s.format
		}
	}
	return formatText
}

// isTarHeader goes by the checksum, because old tars have no magic word and
// text can have it by chance.
func isTarHeader(block []byte) bool {
	const from, to = 148, 156
	if len(block) < tarBlockBytes {
		return false
	}
	want, err := strconv.ParseUint(strings.Trim(string(block[from:to]), " \x00"), 8, 32)
	if err != nil {
		return false
	}
	var sum uint64
	for i, b := range block {
		if i >= from && i < to {
			b = ' '
		}
		sum += uint64(b)
	}
	return sum == want
}

// content is what lies under a file's compression.
type content struct {
	*bufio.Reader
	format     format
	layers     int
	compressed bool
	decoders   []io.Closer
}

// uncompress takes every layer of compression off r, which already lies under
// the given number. Any failure is left for the first Read to report.
func uncompress(r io.Reader, layers int) *content {
	c := &content{layers: layers}
	r = &guard{r: r}
	for {
		c.Reader = bufio.NewReaderSize(r, layerBufferBytes)
		c.format = identify(c.Reader)
		if !c.format.compresses() {
			return c
		}
		c.layers++
		if c.layers > maxLayers {
			r = failed{errTooDeep}
			continue
		}
		decoder := decompressor(c.format, c.Reader)
		c.decoders = append(c.decoders, decoder)
		c.compressed = true
		r = &guard{r: decoder, format: c.format}
	}
}

func decompressor(f format, r io.Reader) io.ReadCloser {
	switch f {
	case formatGzip:
		decoder, err := gzip.NewReader(r)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return io.NopCloser(failed{err})
		}
		return decoder
	case formatZstd:
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindowBytes))
		if err != nil {
			return io.NopCloser(failed{err})
		}
		return decoder.IOReadCloser()
	default:
		return io.NopCloser(newBzip2Reader(r))
	}
}

// text returns the content as UTF-8.
func (c *content) text() io.Reader {
	return transform.NewReader(c.Reader, unicode.BOMOverride(transform.Nop))
}

func (c *content) close() {
	for _, decoder := range c.decoders {
		decoder.Close()
	}
}

// failed is a reader with nothing to give but an error.
type failed struct{ err error }

func (f failed) Read([]byte) (int, error) { return 0, f.err }

// guard repeats a reader's first error, which a look ahead would otherwise
// swallow, and explains it if the reader decodes a format.
type guard struct {
	r      io.Reader
	format format
	err    error
}

func (g *guard) Read(p []byte) (n int, err error) {
	if g.err != nil {
		return 0, g.err
	}
	n, g.err = g.r.Read(p)
	if g.err != nil && !errors.Is(g.err, io.EOF) && g.format != "" {
		g.err = explain(g.format, g.err)
	}
	return n, g.err
}

// damage says which layer of a file is broken.
type damage struct {
	format format
	cause  error
}

func (d *damage) Error() string {
	if errors.Is(d.cause, io.ErrUnexpectedEOF) {
		return fmt.Sprintf("the %s data is truncated", d.format)
	}
	return fmt.Sprintf("the %s data is corrupt (%v)", d.format, d.cause)
}

// explain blames f for err, unless err comes from an outer layer or the disk.
func explain(f format, err error) error {
	_, outer := errors.AsType[*damage](err)
	_, disk := errors.AsType[*fs.PathError](err)
	if outer || disk {
		return err
	}
	return &damage{format: f, cause: err}
}
