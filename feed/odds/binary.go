package odds

import "encoding/binary"

// Pack appends p in the compact form that UnpackPrice reads.
func (p Price) Pack(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, p.den)
	if p.IsZero() {
		return dst
	}
	return binary.AppendUvarint(dst, p.num)
}

// UnpackPrice reads the price at the start of data and returns how many bytes it
// took, or 0 if data is damaged. It trusts the ratio to be in lowest terms.
func UnpackPrice(data []byte) (Price, int) {
	den, size := binary.Uvarint(data)
	if den == 0 {
		return Price{}, max(size, 0)
	}
	num, more := binary.Uvarint(data[size:])
	price, err := bounded(num, den)
	if err != nil || price.IsZero() {
		return Price{}, 0
	}
	return price, size + more
}

// Pack appends a in the compact form that UnpackAmount reads.
func (a Amount) Pack(dst []byte) []byte { return binary.AppendUvarint(dst, a.millionthsPlusOne) }

// UnpackAmount reads the amount at the start of data and returns how many bytes
// it took, or 0 if data is damaged.
func UnpackAmount(data []byte) (Amount, int) {
	n, size := binary.Uvarint(data)
	if size <= 0 || n > maxMillionths+1 {
		return Amount{}, 0
	}
	return Amount{n}, size
}
