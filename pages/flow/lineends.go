package flow

import (
	"fmt"
	"io"
	"os"

	"github.com/oddspine/oddspine/pages"
)

// lineEnds is the transport on JSON lines.
type lineEnds struct {
	out, faults io.Writer
	// file is out, if that must reach the disk before the outbox is cleared.
	file     *os.File
	buffer   []byte
	lastDone uint64
}

// adoptFile has a regular file synced, and ends a line that a crash cut short, which would
// otherwise spoil the first record that is sent again.
func (e *lineEnds) adoptFile(file *os.File, s state) error {
	info, err := file.Stat()
	if err != nil {
		return fmt.Errorf("examine the output: %w", err)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	e.file = file
	unsent, err := s.outbox()
	if err != nil || len(unsent) == 0 || info.Size() == 0 || endsInNewline(file.Name(), info.Size()) {
		return err
	}
	if _, err := file.WriteString("\n"); err != nil {
		return fmt.Errorf("write the output: %w", err)
	}
	return nil
}

// endsInNewline opens the file anew, since a shell opens it only for writing. In doubt it says no.
func endsInNewline(path string, size int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return err == nil && last[0] == '\n'
}

func (e *lineEnds) send(records []pages.Page) (err error) {
	e.buffer = e.buffer[:0]
	for i := 0; i < len(records) && err == nil; i++ {
		e.buffer = append(appendJSON(e.buffer, records[i]), '\n')
		if len(e.buffer) >= bufferBytes || i == len(records)-1 {
			_, err = e.out.Write(e.buffer)
			e.buffer = e.buffer[:0]
		}
	}
	if err == nil && e.file != nil {
		err = e.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("write the output: %w", err)
	}
	return nil
}

func (e *lineEnds) reject(m message, cause error) error {
	_, err := fmt.Fprintf(e.faults, "line %d: %v\n", m.number, cause)
	return err
}

func (e *lineEnds) done(batch []message) { e.lastDone = batch[len(batch)-1].number }
