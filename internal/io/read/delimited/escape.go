package delimited

import (
	"bytes"
	"math/bits"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/scan"
)

// Programs that quote use their escape only inside quotes: Spark writes C:\temp bare, and "a,b\\" with its escape doubled.
// Programs that do not quote use it everywhere, also before a delimiter or a line end.

// escapedNull is how MySQL, PostgreSQL and Hive write null.
const escapedNull = `\N`

// markEscaped marks the bytes that an escape takes their meaning from: in a\\\"b, the second backslash and the quote.
func (s *Scanner) markEscaped(lines []byte) {
	s.escaped = scan.Masks(s.escaped, lines, s.Escape)
	var carry uint64
	for i, escapes := range s.escaped {
		escaped := carry
		carry = 0
		for escapes &^= escaped; escapes != 0; {
			first := bits.TrailingZeros64(escapes)
			escaped, carry = escaped|2<<first, uint64(column.BoolInt(first == scan.Block-1))
			escapes &^= 3 << first
		}
		s.escaped[i] = escaped
	}
}

// dropEscapedSeparators is mark for a dialect without quotes. It reports whether the last line goes on in the next.
func (s *Scanner) dropEscapedSeparators(lines []byte) bool {
	s.wraps = column.Sized(s.wraps, len(s.ends))
	for i, escaped := range s.escaped {
		s.ends[i], s.wraps[i] = s.ends[i]&^escaped, s.ends[i]&escaped
		s.delimiters[i] &^= escaped
	}
	last := len(lines) - 1
	return last >= 0 && s.wraps[last/scan.Block]>>(last%scan.Block)&1 == 1
}

// resolveEscapes gives cells their bytes in a dialect with an escape.
func (c *Cutter) resolveEscapes(out *column.Vector) {
	null, escapedQuote := []byte{c.Escape, 'N'}, []byte{c.Escape, c.Quote}
	for i, s := range out.Spans {
		text, start := c.text[s.Start:s.End], len(out.Data)
		switch {
		case bytes.Equal(text, null):
			out.SetNull(i)
			continue
		case c.Quote == 0:
			out.Data = c.appendUnescaped(out.Data, text, 0)
		case len(text) > 0 && text[0] == c.Quote:
			out.Data = c.appendUnescaped(out.Data, text[1:max(bytes.LastIndexByte(text, c.Quote), 1)], c.Quote)
		case bytes.Contains(text, escapedQuote): // which Spark would have quoted, and Python does not
			out.Data = c.appendUnescaped(out.Data, text, 0)
		default:
			out.Data = append(out.Data, text...)
		}
		out.Spans[i] = column.Span{Start: uint32(start), End: uint32(len(out.Data))}
	}
}

// controls has the characters that letters stand for after an escape, in what MySQL and PostgreSQL write.
var controls = [256]string{'0': "\x00", 'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v", 'Z': "\x1a"}

// appendUnescaped also undoubles the quote, unless that is 0.
func (c *Cutter) appendUnescaped(dst, text []byte, quote byte) []byte {
	for i := 0; i < len(text); i++ {
		if i+1 < len(text) && (text[i] == c.Escape || text[i] == quote && quote != 0) {
			i++
			if control := controls[text[i]]; control != "" && (c.Quote == 0 || text[i] == '0') {
				dst = append(dst, control...)
				continue
			}
			if c.Quote != 0 && isLetter(text[i]) { // no writer escapes one, so this is a path such as "C:\temp"
				dst = append(dst, c.Escape)
			}
		}
		dst = append(dst, text[i])
	}
	return dst
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// endsData reports whether a record is the \. that PostgreSQL puts under the rows of a dump.
func (c *Cutter) endsData(record []byte) bool {
	return c.Quote == 0 && c.Escape != 0 && bytes.Equal(bytes.TrimRight(record, "\r"), []byte{c.Escape, '.'})
}

// MarkHiveNulls makes null the cells that Hive writes for it.
func MarkHiveNulls(cells *column.Vector) {
	for row := range cells.Spans {
		if string(cells.Bytes(row)) == escapedNull {
			cells.SetNull(row)
		}
	}
}
