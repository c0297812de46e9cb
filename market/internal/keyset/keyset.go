// Package keyset keeps the CRC-32 of a sorted text up to date while parts of the text change.
//
// The checksum of two texts in a row follows from the checksum of each and the length of the second.
// So the parts are kept in a tree, and a change is worked out again only along its path to the root.
package keyset

import (
	"hash/crc32"
	"hash/maphash"
)

// Set holds texts in the order of their keys. The zero Set is empty.
type Set struct{ root *node }

// node is one of a treap: it is sorted by key, and is a heap by priority.
type node struct {
	key         string
	left, right *node
	// own is for its text, and all for those of its subtree. all is zero while it is out of date.
	own, all digest
	priority uint32
}

var prioritySeed = maphash.MakeSeed()

// Put sets the text under a key. An empty text removes the key.
func (s *Set) Put(key string, text []byte) {
	if len(text) == 0 {
		s.root = remove(s.root, key)
	} else {
		s.root = insert(s.root, key, digestOf(text))
	}
}

// Sum returns the CRC-32 (IEEE) of all the texts in a row.
func (s *Set) Sum() uint32 { return s.root.digest().crc }

func (n *node) digest() digest {
	if n == nil {
		return emptyDigest
	}
	if n.all == (digest{}) {
		n.all = n.left.digest().then(n.own).then(n.right.digest())
	}
	return n.all
}

func insert(n *node, key string, own digest) *node {
	if n == nil {
		return &node{key: key, own: own, priority: uint32(maphash.String(prioritySeed, key))}
	}
	n.all = digest{}
	top := n
	switch {
	case key == n.key:
		n.own = own
	case key < n.key:
		n.left = insert(n.left, key, own)
		if n.left.priority > n.priority {
			top = n.left
			n.left = top.right
			top.right = n
		}
	default:
		n.right = insert(n.right, key, own)
		if n.right.priority > n.priority {
			top = n.right
			n.right = top.left
			top.left = n
		}
	}
	return top
}

func remove(n *node, key string) *node {
	switch {
	case n == nil:
		return nil
	case key == n.key:
		return join(n.left, n.right)
	case key < n.key:
		n.left = remove(n.left, key)
	default:
		n.right = remove(n.right, key)
	}
	n.all = digest{}
	return n
}

// join needs every key on the left to be below every key on the right.
func join(left, right *node) *node {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	case left.priority > right.priority:
		left.right = join(left.right, right)
		left.all = digest{}
		return left
	}
	right.left = join(left, right.left)
	right.all = digest{}
	return right
}

// digest is a text's checksum, and x to the power of its length in bits. Both are polynomials
// modulo CRC-32's, with the constant term in the top bit. The power is never zero.
type digest struct{ crc, power uint32 }

var emptyDigest = digest{power: 1 << 31}

func digestOf(text []byte) digest {
	power := emptyDigest.power
	for range text {
		power = crc32.IEEETable[byte(power)] ^ power>>8
	}
	return digest{crc32.ChecksumIEEE(text), power}
}

// then returns the digest of one text followed by another.
func (d digest) then(next digest) digest {
	return digest{multiply(d.crc, next.power) ^ next.crc, multiply(d.power, next.power)}
}

func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}
