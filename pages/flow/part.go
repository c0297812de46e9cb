package flow

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

const maxParts = 4096

// Part is one of several shares of the URLs, written like 2/4. It serves as a flag's value.
type Part struct{ index, others uint32 }

// Set reads a part written like 2/4.
func (p *Part) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	number, err1 := strconv.ParseUint(before, 10, 32)
	count, err2 := strconv.ParseUint(after, 10, 32)
	if errors.Join(err1, err2) != nil || number < 1 || number > count || count > maxParts {
		return fmt.Errorf("write I/N, such as 2/4, with I from 1 to N and N at most %d", maxParts)
	}
	*p = Part{uint32(number - 1), uint32(count - 1)}
	return nil
}

func (p *Part) String() string { return fmt.Sprintf("%d/%d", p.index+1, p.others+1) }

// Type names the value in a command's help.
func (*Part) Type() string { return "I/N" }

// nobody is the worker of a message that is bad, or another part's.
const nobody = -1

// worker says which of the part's workers merges url. Stores and crawlers depend on the hash.
func (p *Part) worker(url string, workers int) int {
	hash := crc32.ChecksumIEEE([]byte(url))
	parts := p.others + 1
	if hash%parts != p.index {
		return nobody
	}
	return int(hash / parts % uint32(workers))
}
