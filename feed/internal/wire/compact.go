package wire

import "math"

// nowhere is an index that no text reaches, so the bytes from it on are always 0.
const nowhere = math.MaxUint16

// Compact matches JSON against the very text that a provider's own program writes, with
// no spaces and no escapes. It takes far less time than a Reader, and cannot say what is
// wrong. After the first mismatch nothing matches, and the caller leaves the message to
// a Reader.
type Compact struct {
	at, end int
	// data is a copy of the text, ended by a 0 that matches nothing. An index that is cut
	// to a uint16 cannot overrun it, so the compiler checks none: that saves more than the
	// copy costs.
	data [nowhere + 16]byte
}

// Reset starts on data. A text of 65,535 bytes or more is a mismatch.
func (c *Compact) Reset(data []byte) {
	if len(data) >= nowhere {
		c.at = nowhere
		c.end = 0
		return
	}
	c.at = 0
	c.end = copy(c.data[:], data)
	c.data[c.end] = 0
}

// Matched reports whether all of the text has been read, with no mismatch.
func (c *Compact) Matched() bool { return c.at == c.end }

// Mismatch gives up.
func (c *Compact) Mismatch() { c.at = nowhere }

// Offset returns a place for Rewind.
func (c *Compact) Offset() int { return c.at }

// Rewind goes back to an Offset, even from a mismatch.
func (c *Compact) Rewind(offset int) { c.at = offset }

// AtEndOfValue reports whether what comes next ends an object's member.
func (c *Compact) AtEndOfValue() bool {
	next := c.data[uint16(c.at)]
	return next == ',' || next == '}'
}

// Take moves past text if that comes next. It has at most 16 bytes, and is quickest as a
// constant of up to 8.
func (c *Compact) Take(text string) bool {
	if at := int(uint16(c.at)); string(c.data[at:at+len(text)]) == text {
		c.at = at + len(text)
		return true
	}
	return false
}

// Want is Take for text that must come next.
func (c *Compact) Want(text string) {
	if !c.Take(text) {
		c.Mismatch()
	}
}

// Text reads a string, and returns its content. Like all text from c, that is valid until Reset.
func (c *Compact) Text() []byte {
	c.Want(`"`)
	start := c.at
	end := plainEnd(c.data[:], c.at)
	c.at = end
	c.Want(`"`)
	return c.data[start:end]
}

// Number reads any number.
func (c *Compact) Number() Value {
	start := c.at
	end := numberEnd(c.data[:], start)
	if end == 0 {
		c.Mismatch()
		return Value{}
	}
	c.at = end
	return Value{Number, c.data[start:end]}
}

// Digits reads a whole number of zero or more, and returns its text.
func (c *Compact) Digits() []byte {
	start := c.at
	end := c.at
	for c.data[uint16(end)]-'0' <= 9 {
		end++
	}
	c.acceptDigits(end, nowhere)
	return c.data[start:end]
}

// Uint reads a whole number of at most so many digits. More than 19 could overflow.
func (c *Compact) Uint(digits int) uint64 {
	n, end := c.whole()
	c.acceptDigits(end, digits)
	return n
}

func (c *Compact) whole() (n uint64, end int) {
	for end = c.at; ; end++ {
		digit := uint64(c.data[uint16(end)]) - '0'
		if digit > 9 {
			return n, end
		}
		n = n*10 + digit
	}
}

// acceptDigits moves to end, if the digits before it are a number as JSON writes one.
func (c *Compact) acceptDigits(end, most int) {
	if count := end - c.at; uint(count-1) >= uint(most) || c.data[uint16(c.at)] == '0' && count > 1 {
		end = nowhere
	}
	c.at = end
}

// Hundredths reads a number with up to 10 digits before its point and 2 after, and
// returns it times 100.
func (c *Compact) Hundredths() uint64 {
	n, end := c.whole()
	c.acceptDigits(end, 10)
	rest := c.data[uint16(c.at):]
	if rest[0] != '.' || rest[1]-'0' > 9 {
		return 100 * n
	}
	n = 100*n + 10*uint64(rest[1]-'0')
	if rest[2]-'0' > 9 {
		c.at += 2
		return n
	}
	c.at += 3
	return n + uint64(rest[2]-'0')
}
