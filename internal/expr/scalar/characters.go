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

// spacesIn sets the high bit of each byte of word that is a space or from tab to carriage return.
func spacesIn(word uint64) uint64 {
	seven := word &^ highs
	control := (seven + lows*(0x80-'\t')) &^ (seven + lows*(0x7f-'\r'))
	notBlank := seven ^ lows*' ' + lows*0x7f
	return (control | ^notBlank) &^ word & highs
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
				index++
				if index == 0 {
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
			index--
			if index < 0 {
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
			data, ascii := appendFlipped(c.Out.Data, s, first)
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

// appendFlipped appends text with the case of the letters from first on changed. The result is right
// only if it reports that text is all ASCII.
func appendFlipped(data, text []byte, first byte) ([]byte, bool) {
	start := len(data)
	data = append(slices.Grow(data, len(text)+8), text...)
	fromFirst, pastLast := lows*uint64(0x80-first), lows*uint64(0x80-first-26)
	var seen uint64
	for at := start; at < len(data); at += 8 { // the last word reaches into the spare capacity
		place := data[at : at+8]
		word := binary.LittleEndian.Uint64(place) & (^uint64(0) >> (8 * uint(max(at+8-len(data), 0)) & 63))
		seen |= word
		binary.LittleEndian.PutUint64(place, word^(word+fromFirst)&^(word+pastLast)&highs>>2)
	}
	return data, seen&highs == 0
}
