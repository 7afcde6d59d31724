//go:build !purego

package snappy

import (
	"encoding/binary"

	"github.com/klauspost/compress/snappy"
)

// Decode fills out from a block that holds just so many bytes.
func Decode(out, block []byte) error {
	size, at := binary.Uvarint(block)
	if at <= 0 || size != uint64(len(out)) {
		return snappy.ErrCorrupt
	}
	done := 0
	for at < len(block) {
		done, at = decodeShort(out, block, done, at, &elements)
		var ok bool
		done, at, ok = decodeOne(out, block, done, at)
		if !ok {
			return snappy.ErrCorrupt
		}
	}
	if done != len(out) {
		return snappy.ErrCorrupt
	}
	return nil
}

// element is what a tag byte says. Its two low bits are the kind: 0 for a literal, and 1, 2 or 3 for a copy
// whose distance follows in 1, 2 or 4 bytes.
type element struct {
	length   uint16 // above 64 if decodeShort leaves it to decodeOne
	distance uint16 // its upper bits, which a copy of kind 1 has in its tag
	mask     uint32 // of the bytes after the tag that hold the distance
}

var elements = func() (table [256]element) {
	const tooLong = 255
	for i := range table {
		switch tag := uint16(i); {
		case tag%4 == 0 && tag/4 < 60:
			table[i] = element{length: tag/4 + 1}
		case tag%4 == 1:
			table[i] = element{length: tag/4%8 + 4, distance: tag / 32 << 8, mask: 0xff}
		case tag%4 == 2:
			table[i] = element{length: tag/4 + 1, mask: 0xffff}
		default:
			table[i] = element{length: tooLong}
		}
	}
	return table
}()

// decodeShort decodes from block[at] into out[done], and returns where it has got to. It stops at least one element before
// the end of block, and at one that is long or wrong. It may write past the last byte that is done.
//
//go:noescape
func decodeShort(out, block []byte, done, at int, table *[256]element) (newDone, newAt int)

// decodeOne decodes any one element, and checks all.
func decodeOne(out, block []byte, done, at int) (newDone, newAt int, ok bool) {
	tag := int(block[at])
	follow := [4]int{max(tag/4-59, 0), 1, 2, 4}[tag%4]
	var word [8]byte
	if copy(word[:follow], block[at+1:]) < follow {
		return 0, 0, false
	}
	number, length := int(binary.LittleEndian.Uint64(word[:])), tag/4+1
	at += 1 + follow
	if tag%4 == 0 {
		if follow > 0 {
			length = number + 1
		}
		ok = length <= len(block)-at && length <= len(out)-done
		if ok {
			copy(out[done:], block[at:at+length])
		}
		return done + length, at + length, ok
	}
	if tag%4 == 1 {
		number, length = number+int(elements[tag].distance), int(elements[tag].length)
	}
	if number == 0 || number > done || length > len(out)-done {
		return 0, 0, false
	}
	for i := done; i < done+length; i++ { // the copy may run into its own bytes
		out[i] = out[i-number]
	}
	return done + length, at, true
}
