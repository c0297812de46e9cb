package uof

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/oddspine/oddspine/feed"
)

// A spooled message has the lengths of its topic and of its compressed data, and then those two.
const spoolHeaderBytes = 8

// spool is a queue of messages in a temporary file, which exists only while it holds any.
type spool struct {
	file     *os.File
	unlinked bool
	// The messages that wait lie from readAt up to size.
	readAt, size int64
	buffer, data []byte
}

func (s *spool) empty() bool { return s.readAt == s.size }

func (s *spool) push(p *feed.Payload) (err error) {
	if s.file == nil {
		s.file, err = os.CreateTemp("", "oddspine-recovery-")
		if err != nil {
			return spoolError(err)
		}
		// Where an open file can be removed, even a crash leaves nothing behind.
		s.unlinked = os.Remove(s.file.Name()) == nil
	}
	s.data = s2.Encode(s.data[:cap(s.data)], p.Data) //nolint:staticcheck // Its successor would be another dependency.
	s.buffer = binary.BigEndian.AppendUint32(s.buffer[:0], uint32(len(p.Topic)))
	s.buffer = binary.BigEndian.AppendUint32(s.buffer, uint32(len(s.data)))
	s.buffer = append(append(s.buffer, p.Topic...), s.data...)
	if _, err := s.file.WriteAt(s.buffer, s.size); err != nil {
		return spoolError(err)
	}
	s.size += int64(len(s.buffer))
	return nil
}

// pop returns the oldest message, whose data is valid until the next call.
func (s *spool) pop() (*feed.Payload, error) {
	header, err := s.read(spoolHeaderBytes)
	if err != nil {
		return nil, spoolError(err)
	}
	topicBytes := int(binary.BigEndian.Uint32(header))
	body, err := s.read(topicBytes + int(binary.BigEndian.Uint32(header[4:])))
	if err != nil {
		return nil, spoolError(err)
	}
	s.data, err = s2.Decode(s.data[:cap(s.data)], body[topicBytes:])
	if err != nil {
		return nil, spoolError(err)
	}
	p := &feed.Payload{Topic: string(body[:topicBytes]), Data: s.data}
	if s.empty() {
		s.close()
	}
	return p, nil
}

func (s *spool) read(bytes int) ([]byte, error) {
	s.buffer = slices.Grow(s.buffer[:0], bytes)[:bytes]
	_, err := s.file.ReadAt(s.buffer, s.readAt)
	s.readAt += int64(bytes)
	return s.buffer, err
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		if !s.unlinked {
			_ = os.Remove(s.file.Name()) // The system clears its temporary folder in time.
		}
	}
	*s = spool{}
}

func spoolError(err error) error {
	return fmt.Errorf("cannot keep a recovery in a temporary file (TMPDIR says where): %w", err)
}
