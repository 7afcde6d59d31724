package scalar

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// Each of the eight bytes of a word is worked on at once: lows * b has b in every one.
const (
	lows  = 0x0101010101010101
	highs = 0x8080808080808080
)

// between sets the high bit of each ASCII byte of word that is from first to last.
func between(word uint64, first, last byte) uint64 {
	seven := word &^ highs
	return (seven + lows*uint64(0x80-first)) &^ (seven + lows*uint64(0x7f-last)) &^ word & highs
}

// characters counts the characters of valid UTF-8.
func characters(s []byte) int {
	count := len(s)
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64(s)
		count -= bits.OnesCount64(word &^ (word << 1) & highs)
	}
	for _, b := range s {
		if !utf8.RuneStart(b) {
			count--
		}
	}
	return count
}

// offsetOf returns where a character starts, counting from the end if index is negative, and staying within s.
func offsetOf(s []byte, index int64) int {
	if index < 0 {
		for at := len(s) - 1; at > 0; at-- {
			if utf8.RuneStart(s[at]) {
				if index++; index == 0 {
					return at
				}
			}
		}
		return 0
	}
	if index >= int64(len(s)) {
		return len(s)
	}
	at := 0
	for index >= 8 && at+8 <= len(s) && binary.LittleEndian.Uint64(s[at:])&highs == 0 {
		at, index = at+8, index-8
	}
	for ; at < len(s); at++ {
		if utf8.RuneStart(s[at]) {
			if index--; index < 0 {
				break
			}
		}
	}
	return at
}

// changeCase maps each character. In ASCII, it changes the 26 letters from first on.
func changeCase(first byte, change func(rune) rune) kernel {
	return func(c *Call) {
		src := c.Args[0]
		for i := range c.rows {
			s := src.Bytes(i)
			data, ascii := appendFlipped(c.Out.Data, src.Data[src.Spans[i].Start:], len(s), first)
			if !ascii {
				data = data[:len(c.Out.Data)]
				for len(s) > 0 {
					r, size := utf8.DecodeRune(s)
					data, s = utf8.AppendRune(data, change(r)), s[size:]
				}
			}
			c.keepText(i, data)
		}
	}
}

// appendFlipped appends n bytes of text with the case of the letters from first on changed,
// and reports whether they were all ASCII. It reads and writes whole words, past the n bytes.
func appendFlipped(data, text []byte, n int, first byte) ([]byte, bool) {
	start := len(data)
	data = slices.Grow(data, n+8)[:start+n+8]
	var seen uint64
	for at := 0; at < n; at += 8 {
		word := wordAt(text, at)
		seen |= word << (8 * max(at+8-n, 0))
		binary.LittleEndian.PutUint64(data[start+at:], word^between(word, first, first+25)>>2)
	}
	return data[:start+n], seen&highs == 0
}

// wordAt reads eight bytes, with zeros past the end of text.
func wordAt(text []byte, at int) uint64 {
	if at+8 <= len(text) {
		return binary.LittleEndian.Uint64(text[at:])
	}
	var padded [8]byte
	copy(padded[:], text[at:])
	return binary.LittleEndian.Uint64(padded[:])
}
