package recording

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"path"
	"strings"
)

// tar visits a tar's members, and those of any tars that were appended to it.
func (k *walk) tar(s source, r *bufio.Reader) error {
	position := &counter{r: r}
	archive := tar.NewReader(position)
	var memberEnd int64
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) && position.bytes < memberEnd+tarBlockBytes {
			err = io.ErrUnexpectedEOF // It lacks the empty block that ends a tar, so members may be missing.
		}
		if errors.Is(err, io.EOF) {
			if err = skipTarPadding(r, position); errors.Is(err, io.EOF) {
				return nil
			} else if err == nil {
				archive = tar.NewReader(position)
				continue
			}
		}
		// A member's name is only ever a label, so no name is insecure.
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return k.fail(s, explain(formatTar, err))
		}
		memberEnd = position.bytes
		if header.Typeflag == tar.TypeReg && !sparse(header) {
			memberEnd += header.Size
		}
		member, wanted := s.member(header.Name)
		if !wanted || header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse {
			continue
		}
		body := &guard{r: archive, format: formatTar}
		member.r = body
		if s.place != nil && !sparse(header) {
			member.place = s.place.within(position.bytes, header.Size)
		}
		if err := k.member(member); err != nil {
			return err
		}
		if k.lastErr != nil && errors.Is(k.lastErr, body.err) {
			return nil // the member has reported what ends the archive
		}
	}
}

// skipTarPadding moves to whatever follows a tar's end, or returns io.EOF.
// Reading to the end also makes the compression around it check its sum.
func skipTarPadding(r *bufio.Reader, position *counter) error {
	if position.bytes%tarBlockBytes != 0 {
		return io.ErrUnexpectedEOF
	}
	for {
		b, err := r.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return r.UnreadByte()
		}
		position.bytes++
	}
}

// sparse reports whether a member is stored with its runs of zeros left out.
func sparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

// member names a member of the archive s, and says whether it is worth a look.
func (s source) member(name string) (member source, wanted bool) {
	name = path.Clean("/" + name)
	return source{name: s.name + name, layers: s.layers}, !hidden(name)
}

// member unpacks a member, having spooled it if there is no other way back to it.
func (k *walk) member(s source) error {
	if k.Keep && s.place == nil {
		copied := k.spool.store(k.ctx, s.r)
		s.r = copied.reader()
		s.place = &Place{spooled: copied, bytes: copied.bytes}
	}
	return k.unpack(s)
}

type counter struct {
	r     io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.bytes += int64(n)
	return n, err
}
