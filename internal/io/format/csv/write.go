package csv

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format"
)

const byteOrderMark = "\ufeff"

// encoder writes RFC 4180 records, and quotes only the cells that need it. It is for one goroutine.
type encoder struct {
	delimiter []byte
	null      []byte
	forExcel  bool
	inValues  bool // the delimiter could be part of a number, a date or a bool
	scratch   []byte
}

// newEncoder returns an encoder for a delimiter of one character. ForExcel has it guard text that would run as a formula.
func newEncoder(l *format.Layout) *encoder {
	c := &encoder{delimiter: []byte(l.Delimiter), forExcel: l.ForExcel, inValues: format.OccursInValues(l.Delimiter)}
	c.null = c.appendCell(nil, []byte(l.NullAs), false)
	return c
}

// AppendStart appends what comes before the rows. Without names there is no header.
func (c *encoder) AppendStart(dst []byte, names []string) []byte {
	if c.forExcel {
		dst = append(dst, byteOrderMark...)
	}
	for i, name := range names {
		if i > 0 {
			dst = append(dst, c.delimiter...)
		}
		// A reader would take one of these in a lone name for the file's delimiter.
		dst = c.appendCell(dst, []byte(name), len(names) == 1 && strings.ContainsAny(name, ",;\t|"))
	}
	if len(names) > 0 {
		dst = append(dst, '\n')
	}
	return dst
}

// Append appends the rows of b.
func (c *encoder) Append(dst []byte, b *column.Batch) []byte {
	first, rest := c.delimiter[0], c.delimiter[1:]
	needsCare := func(v *column.Vector) bool { return v.Type.Kind != column.Int || len(v.Nulls) > 0 }
	if len(rest) == 0 && !c.inValues && len(b.Columns) > 0 && !slices.ContainsFunc(b.Columns, needsCare) {
		return column.AppendIntRows(dst, b.Columns, b.Len, first)
	}
	for row := range b.Len {
		start := len(dst)
		for _, v := range b.Columns {
			switch kind := v.Type.Kind; {
			case v.IsNull(row):
				dst = append(dst, c.null...)
			case kind == column.Int && !c.inValues:
				dst = column.AppendIntText(dst, v.Ints[row])
			case kind == column.String:
				dst = c.appendString(dst, v.Bytes(row))
			case c.inValues || kind == column.List:
				c.scratch = column.AppendText(c.scratch[:0], v, row)
				dst = c.appendQuoted(dst, c.scratch, "", false)
			default:
				dst = column.AppendText(dst, v, row)
			}
			dst = append(dst, first)
			if len(rest) > 0 {
				dst = append(dst, rest...)
			}
		}
		dst = dst[:max(len(dst)-len(c.delimiter), start)]
		if len(dst) == start {
			dst = append(dst, `""`...) // a blank line is no row
		}
		dst = append(dst, '\n')
	}
	return dst
}

// appendString copies text a word at a time, and starts again with care if a byte might need quotes.
func (c *encoder) appendString(dst, text []byte) []byte {
	n := len(text)
	if n == 0 {
		return dst
	}
	if c.forExcel || n+8 > cap(text) || text[0] == byteOrderMark[0] {
		return c.appendCell(dst, text, false)
	}
	dst = slices.Grow(dst, n+8)
	from, to := text[:n+8], dst[len(dst):len(dst)+n+8]
	for i := 0; i < n; i += 8 {
		w := binary.LittleEndian.Uint64(from[i:])
		binary.LittleEndian.PutUint64(to[i:], w)
		suspects := below(w, '\r'+1) | equal(w, '"') | equal(w, c.delimiter[0])
		if suspects<<(8*max(i+8-n, 0)&63) != 0 { // the shift drops what follows the text
			return c.appendCell(dst, text, false)
		}
	}
	return dst[:len(dst)+n]
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// below marks the first byte of w that is less than limit, and perhaps some after it.
func below(w, limit uint64) uint64 { return (w - limit*ones) &^ w & highs }

func equal(w uint64, c byte) uint64 { return below(w^uint64(c)*ones, 1) }

func (c *encoder) appendCell(dst, text []byte, force bool) []byte {
	if c.forExcel && isFormula(text) {
		return c.appendQuoted(dst, text, "'", force || c.delimiter[0] == '\'')
	}
	return c.appendQuoted(dst, text, "", force || bytes.HasPrefix(text, []byte(byteOrderMark)))
}

func (c *encoder) appendQuoted(dst, text []byte, prefix string, force bool) []byte {
	if !force && !bytes.Contains(text, c.delimiter) && !bytes.ContainsAny(text, "\"\r\n") {
		return append(append(dst, prefix...), text...)
	}
	dst = append(append(dst, '"'), prefix...)
	for {
		before, after, found := bytes.Cut(text, []byte{'"'})
		dst, text = append(append(dst, before...), '"'), after
		if !found {
			return dst
		}
		dst = append(dst, '"')
	}
}

// isFormula reports whether a spreadsheet would run text. A plain negative number it only reads.
func isFormula(text []byte) bool {
	if len(text) > 1 && text[0] == '-' {
		return len(bytes.TrimLeft(text[1:], "0123456789.,")) > 0
	}
	return len(text) > 0 && strings.IndexByte("=+@\t\r", text[0]) >= 0
}
