// Package scan finds bytes in two passes: masks with a bit for each byte, which callers can combine
// 64 bytes at a time, and then the offsets of the bits that are left.
package scan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"mrspec/internal/base/column"
)

// Block is how many bytes one mask covers. The first is the lowest bit.
const Block = 64

// offsetSlack is how many entries a kernel may write past the last offset.
const offsetSlack = Block

// Masks returns the masks of where text has c, in the storage of dst.
func Masks(dst []uint64, text []byte, c byte) []uint64 {
	whole := len(text) / Block
	dst = column.Sized(dst, (len(text)+Block-1)/Block)
	findByte(dst[:whole], text, c)
	if whole < len(dst) {
		var last [Block]byte
		n := copy(last[:], text[whole*Block:])
		findByte(dst[whole:], last[:], c)
		dst[whole] &= 1<<n - 1
	}
	return dst
}

// AppendOffsets appends the place of every bit that is set.
func AppendOffsets(dst []uint32, masks []uint64) []uint32 {
	count := Count(masks)
	dst = slices.Grow(dst, count+offsetSlack)
	listBits(dst[len(dst):len(dst)+count], masks)
	return dst[:len(dst)+count]
}

// Count returns how many bits are set.
func Count(masks []uint64) int {
	count := 0
	for _, mask := range masks {
		count += bits.OnesCount64(mask)
	}
	return count
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// IsASCII reports whether each character of text is one byte.
func IsASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 32; text = text[32:] {
		seen |= binary.LittleEndian.Uint64(text) | binary.LittleEndian.Uint64(text[8:]) |
			binary.LittleEndian.Uint64(text[16:]) | binary.LittleEndian.Uint64(text[24:])
	}
	for _, c := range text {
		seen |= uint64(c)
	}
	return seen&highBits == 0
}

// findBytePortable fills masks from as many whole blocks of text.
func findBytePortable(masks []uint64, text []byte, c byte) {
	pattern := uint64(c) * lowBits
	for i := range masks {
		block := (*[Block]byte)(text[i*Block:])
		var mask uint64
		for j := 0; j < Block; j += 8 {
			x := binary.LittleEndian.Uint64(block[j:]) ^ pattern
			zeros := ^(x&^highBits + ^uint64(highBits) | x) & highBits
			mask |= zeros * 0x0002040810204081 >> 56 << j // the product gathers the eight high bits
		}
		masks[i] = mask
	}
}

func listBitsPortable(offsets []uint32, masks []uint64) {
	n := 0
	for i, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			offsets[n] = uint32(i*Block + bits.TrailingZeros64(mask))
			n++
		}
	}
}

// Lines returns the whole lines at the start of text that cover size bytes, or else all of text.
func Lines(text []byte, size int) []byte {
	if size < len(text) {
		if i := bytes.IndexByte(text[size:], '\n'); i >= 0 {
			return text[:size+i+1]
		}
	}
	return text
}

// TrimCR returns the end of the line text[start:end] without the carriage returns before its line feed.
// There are two where a program has added one and the system another.
func TrimCR(text []byte, start, end uint32) uint32 {
	for end > start && text[end-1] == '\r' {
		end--
	}
	return end
}

// TrimSpaces returns text[start:end] without the spaces around it.
func TrimSpaces(text []byte, start, end uint32) column.Span {
	for start < end && text[start] == ' ' {
		start++
	}
	for start < end && text[end-1] == ' ' {
		end--
	}
	return column.Span{Start: start, End: end}
}
