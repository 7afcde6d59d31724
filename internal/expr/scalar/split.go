package scalar

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"mrspec/internal/base/column"
)

var stringList = column.ListOf(column.StringType)

func splitFunctions() []Function {
	return []Function{{
		name: "split", signature: "split(s, separator[, n])", risk: OnlySize,
		doc:     "The parts of `s` between separators, at most `n` of them. An empty separator gives the characters.",
		example: `split("a,,b", ",")`, result: `["a","","b"]`,
		forms: []form{takes(stringList, plain(split), aString, aString, anInt|optional)},
	}, {
		name: "words", signature: "words(s)", risk: OnlySize,
		doc:     "The parts of `s` between runs of white space, as Unicode defines it.",
		example: `words(" to be,  or ")`, result: `["to","be,","or"]`,
		forms: []form{takes(stringList, plain(words), aString)},
	}, {
		name: "ngrams", signature: "ngrams(list, n)",
		doc:     "Each run of `n` neighbouring strings, joined by spaces.",
		example: `ngrams(words("to be or"), 2)`, result: `["to be","be or"]`,
		forms: []form{takes(stringList, prepareNgrams, aList, anInt)},
	}, {
		name: "join", signature: "join(list[, separator])", risk: OnlySize,
		doc:     "The elements as they print, with `separator` between them. Nulls are left out.",
		example: `join([1, 2, 3], "-")`, result: "1-2-3",
		forms: []form{takes(column.StringType, prepareJoin, aList, aString|optional)},
	}}
}

// keepParts makes a row the list of the spans that Out.Elems has from start on.
func (c *Call) keepParts(row, start int) {
	if end := len(c.Out.Elems.Spans); c.afford(row, (end-start)*ElementBytes) {
		c.Out.Spans[row] = span(start, end)
	}
}

func split(c *Call) {
	src, parts := c.Args[0], c.Out.Elems
	parts.BorrowData(src.Data)
	for i := range c.rows {
		s, separator, start := src.Bytes(i), c.Args[1].Bytes(i), len(parts.Spans)
		most, from := c.intOr(2, i, -1), 0
		if most == 0 || len(s)+len(separator) == 0 {
			continue
		}
		for ; most != 1 && len(parts.Spans) <= MaxBytes/ElementBytes; most-- {
			length := bytes.Index(s[from:], separator)
			if len(separator) == 0 {
				_, length = utf8.DecodeRune(s[from:])
			}
			if length < 0 || from+length == len(s) {
				break
			}
			parts.Spans = append(parts.Spans, within(src.Spans[i], from, from+length))
			from += length + len(separator)
		}
		parts.Spans = append(parts.Spans, within(src.Spans[i], from, len(s)))
		c.keepParts(i, start)
	}
}

func words(c *Call) {
	src, parts := c.Args[0], c.Out.Elems
	parts.BorrowData(src.Data)
	for i := range c.rows {
		start := len(parts.Spans)
		parts.Spans = appendWords(parts.Spans, src.Data, src.Spans[i])
		c.keepParts(i, start)
	}
}

const blockBytes = 64

// appendWords works on a bit for each byte of a block, so it branches once a word rather than once a byte.
func appendWords(found []column.Span, data []byte, text column.Span) []column.Span {
	afterSpace, spill := uint64(1), uint64(0)
	for at := text.Start; at <= text.End && len(found) <= MaxBytes/ElementBytes; at += blockBytes {
		n := int(min(text.End-at, blockBytes))
		spaces, ascii := asciiSpaces(data[at:], n)
		spaces, spill = spaces|spill|^uint64(0)<<n, 0
		if !ascii {
			var wide uint64
			wide, spill = wideSpaces(data[at:text.End], n)
			spaces |= wide
		}
		before := spaces<<1 | afterSpace
		starts, ends := before&^spaces, spaces&^before
		// A word with no end in this block ends with the block, until the next one lengthens it.
		if afterSpace == 0 {
			found[len(found)-1].End = at + uint32(bits.TrailingZeros64(ends))
			ends &= ends - 1
		}
		for ; starts != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
			found = append(found, column.Span{Start: at + uint32(bits.TrailingZeros64(starts)), End: at + uint32(bits.TrailingZeros64(ends))})
		}
		afterSpace = spaces >> 63
	}
	return found
}

// asciiSpaces marks the ASCII white space in the first n bytes of data, and maybe in some after them.
func asciiSpaces(data []byte, n int) (spaces uint64, ascii bool) {
	const gather = 0x0002040810204081 // moves the high bit of each byte to the top byte
	if len(data) < blockBytes {
		data = append(make([]byte, 0, blockBytes), data...)[:blockBytes]
	}
	block := (*[blockBytes]byte)(data)
	var seen uint64
	for at := 0; at < n; at += 8 {
		word := binary.LittleEndian.Uint64(block[at&56:])
		seen |= word
		spaces |= spacesIn(word) * gather >> 56 << (at & 56)
	}
	return spaces, seen&highs == 0
}

// wideSpaces marks the other white space that starts in the first n bytes of text, and what of it lies in the next block.
func wideSpaces(text []byte, n int) (spaces, spill uint64) {
	for at, b := range text[:n] {
		if b != 0xc2 && b-0xe1 > 2 { // the first bytes of U+0085 to U+3000
			continue
		}
		if r, size := utf8.DecodeRune(text[at:]); unicode.IsSpace(r) {
			spaces |= (1<<size - 1) << at
			spill |= (1<<size - 1) >> (blockBytes - at)
		}
	}
	return spaces, spill
}

var errGramSize = errors.New("n must be at least 1")

func prepareNgrams(s *site) kernel {
	if common, _ := Unify(s.Args[0].Type, stringList); common != stringList {
		return s.refuse(0, "ngrams needs a list of strings, not %s", withArticle(s.Args[0].Type))
	}
	if n, ok := s.literal(1); ok && n.Ints[0] < 1 {
		return s.refuse(1, "%v", errGramSize)
	}
	s.convert(0, stringList)
	return ngrams
}

// ngrams joins each list once; its n-grams are overlapping parts of that text.
func ngrams(c *Call) {
	src, grams := c.Args[0], c.Out.Elems
	for i := range c.rows {
		n, list, start := c.Args[1].Ints[i], src.Spans[i], len(grams.Spans)
		if n < 1 {
			c.fail(i, errGramSize)
			continue
		}
		if !c.afford(i, weight(src, i)) {
			continue
		}
		for e := int(list.Start); e < int(list.End); e++ {
			if !src.Elems.IsNull(e) {
				grams.AppendBytes(src.Elems.Bytes(e))
				grams.Data = append(grams.Data, ' ')
			}
		}
		parts := grams.Spans[start:]
		count := int(max(int64(len(parts))-n+1, 0))
		for k := range count {
			parts[k].End = parts[k+int(n)-1].End
		}
		grams.Spans = grams.Spans[:start+count]
		c.Out.Spans[i] = span(start, start+count)
		c.afford(i, weight(c.Out, i))
	}
}

func prepareJoin(s *site) kernel {
	if s.Args[0].Type.Elem().Kind == column.List {
		return s.refuse(0, "join needs a list of single values, not %s; join the inner lists first, with map", withArticle(s.Args[0].Type))
	}
	return join
}

func join(c *Call) {
	elements := c.Args[0].Elems
	for i := range c.rows {
		data, separator, list := c.Out.Data, c.textOr(1, i, nil), c.Args[0].Spans[i]
		var before []byte
		for e := int(list.Start); e < int(list.End) && len(data) <= MaxBytes; e++ {
			if !elements.IsNull(e) {
				data, before = column.AppendText(append(data, before...), elements, e), separator
			}
		}
		c.keepText(i, data)
	}
}
