package recording

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	chunkBytes    = 16 << 10
	maxSpoolBytes = 64 << 30
)

var errSpoolFull = fmt.Errorf("it needs more than %d GiB of temporary space: unpack it, or take fewer files at once", maxSpoolBytes>>30)

// spool keeps any number of copies in one temporary file. It hands the file
// out in chunks and reuses them, so it grows only to what is held at one time.
type spool struct {
	file     *os.File
	unlinked bool
	endBytes int64
	free     []int64
	buffer   []byte
}

// spooled is a copy of a reader, and of the error that cut it short.
type spooled struct {
	spool  *spool
	chunks []int64
	bytes  int64
	err    error
}

func (s *spool) store(ctx context.Context, r io.Reader) *spooled {
	if s.buffer == nil {
		s.buffer = make([]byte, chunkBytes)
	}
	copied := &spooled{spool: s}
	for copied.err == nil {
		n, err := fill(r, s.buffer)
		if n > 0 {
			if copied.err = copied.add(s.buffer[:n]); copied.err != nil {
				break
			}
		}
		if errors.Is(err, io.EOF) {
			break
		}
		copied.err = err
		if err == nil {
			copied.err = ctx.Err()
		}
	}
	return copied
}

// fill is io.ReadFull, but with the reader's errors as they came.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

func (s *spool) allocate() (offset int64, err error) {
	if last := len(s.free) - 1; last >= 0 {
		offset = s.free[last]
		s.free = s.free[:last]
		return offset, nil
	}
	if s.endBytes >= maxSpoolBytes {
		return 0, errSpoolFull
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "oddspine-spool-"); err != nil {
			return 0, err
		}
		// Where an open file can be removed, even a crash leaves nothing behind.
		s.unlinked = os.Remove(s.file.Name()) == nil
	}
	s.endBytes += chunkBytes
	return s.endBytes - chunkBytes, nil
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if !s.unlinked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	*s = spool{}
	return err
}

func (c *spooled) add(chunk []byte) error {
	offset, err := c.spool.allocate()
	if err == nil {
		c.chunks = append(c.chunks, offset)
		_, err = c.spool.file.WriteAt(chunk, offset)
	}
	if err != nil {
		return fmt.Errorf("making a temporary copy (TMPDIR says where): %w", err)
	}
	c.bytes += int64(len(chunk))
	return nil
}

func (c *spooled) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, os.ErrInvalid
	}
	for n < len(p) && err == nil {
		if offset >= c.bytes {
			return n, io.EOF
		}
		within := offset % chunkBytes
		want := int(min(int64(len(p)-n), chunkBytes-within, c.bytes-offset))
		var got int
		got, err = c.spool.file.ReadAt(p[n:n+want], c.chunks[offset/chunkBytes]+within)
		n += got
		offset += int64(got)
	}
	return n, err
}

// reader gives what the original gave, its error included.
func (c *spooled) reader() io.Reader {
	r := io.NewSectionReader(c, 0, c.bytes)
	if c.err == nil {
		return r
	}
	return io.MultiReader(r, failed{c.err})
}

func (c *spooled) release() {
	c.spool.free = append(c.spool.free, c.chunks...)
	c.chunks = nil
	c.bytes = 0
}
