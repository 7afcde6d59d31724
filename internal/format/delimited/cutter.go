package delimited

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"mrspec/internal/column"
	"mrspec/internal/format/scan"
)

// Width says how many cells a row has: from Min to Max, of which only the first Filled may hold anything.
type Width struct {
	Min, Filled, Max int
	KeepSpaces       bool // a line of spaces is a row of one cell, and not blank
}

// Fault is a row that has no cells to give.
type Fault struct {
	Row   int
	Cells int  // how many it has
	Stray bool // the number is not the trouble: text follows a closing quote
}

// Cutter cuts text into rows, a batch at a time.
type Cutter struct {
	Scanner
	Faults []Fault // of the last Cut, in order

	text []byte
	// separators has the offset of every delimiter and record end, after a -1 for the start of text.
	// Cell c of row r lies between the separators rows[r]+c and rows[r]+c+1.
	separators, rows []uint32
	recordEnds       []uint32
	strays           []uint32
	shortest         int // no cell before this many can end a line
	hasCR, hasEscape bool
}

// Cut finds the rows in whole lines that start with a record, leaving out blank records and comments.
// It stops after most records, or at an unfinished one. It sets numbers to the line of each row,
// counting from *line, which it moves on, and returns how many bytes and records it has used.
func (c *Cutter) Cut(lines []byte, width Width, most int, line *int64, numbers *[]int64) (used, records int) {
	c.index(lines)
	c.shortest = width.Min
	ends := c.recordEnds[:min(most, len(c.recordEnds))]
	if len(ends) == 0 {
		return 0, 0
	}
	used = int(ends[len(ends)-1]) + 1
	multiline := len(c.opening) > 0 && bytes.Count(lines[:used], []byte{'\n'}) > len(ends)
	doubtful := c.doubtfulStarts()
	rows, starts := column.Sized(c.rows, len(ends)), column.Sized(*numbers, len(ends))
	separators, usual := c.separators, width.Min
	n, at, start, number := 0, 0, uint32(0), *line
	for _, end := range ends {
		rows[n], starts[n] = uint32(at), number
		next := at + usual
		if next < len(separators) && separators[next] == end && len(c.strays) == 0 &&
			(!doubtful[lines[start]] || c.startsFilled(lines[start:])) {
			n++
		} else {
			for next = at + 1; separators[next] != end; {
				next++
			}
			if cells := next - at; cells >= width.Min && cells <= width.Filled {
				usual = cells
			}
			if c.judge(n, at, next-at, width) {
				n++
			}
		}
		if multiline {
			number += int64(bytes.Count(lines[start:end], []byte{'\n'}))
		}
		at, start, number = next, end+1, number+1
	}
	c.rows, *numbers, *line = rows[:n], starts[:n], number
	return used, len(ends)
}

// index finds the separators and the stray quotes of lines.
func (c *Cutter) index(lines []byte) {
	c.mark(lines, false)
	for i, ends := range c.ends {
		c.delimiters[i] |= ends
	}
	c.text, c.Faults, c.hasCR = lines, c.Faults[:0], bytes.IndexByte(lines, '\r') >= 0
	c.separators = scan.AppendOffsets(append(c.separators[:0], math.MaxUint32), c.delimiters)
	c.recordEnds = scan.AppendOffsets(c.recordEnds[:0], c.ends)
	c.strays = c.strays[:0]
	var escapes, carry uint64
	for i, closing := range c.closing {
		after := closing<<1 | carry
		carry = closing >> 63
		escapes |= after & c.opening[i]
		for after &^= c.delimiters[i] | c.opening[i]; after != 0; after &= after - 1 {
			if at := i*scan.Block + bits.TrailingZeros64(after); !c.endsCell(lines[at:]) {
				c.strays = append(c.strays, uint32(at))
			}
		}
	}
	c.hasEscape = escapes != 0
}

// endsCell reports whether nothing but padding comes before the next separator.
func (c *Cutter) endsCell(text []byte) bool {
	for ; text[0] != '\n' && !hasPrefix(text, c.Delimiter); text = text[1:] {
		if text[0] != ' ' && text[0] != '\r' {
			return false
		}
	}
	return true
}

// doubtfulStarts marks the bytes that a blank record or a comment can start with.
func (c *Cutter) doubtfulStarts() (doubtful [256]bool) {
	for _, b := range []byte{' ', '\t', '\r', '\n', c.Quote, c.Delimiter[0]} {
		doubtful[b] = true
	}
	if c.Comment != "" {
		doubtful[c.Comment[0]] = true
	}
	return doubtful
}

// startsFilled keeps files with every cell in quotes on the fast path.
func (c *Cutter) startsFilled(record []byte) bool {
	return record[0] == c.Quote && record[1] != c.Quote && !c.isComment(record)
}

// judge reports whether a record is a row, and records its fault if it has one.
func (c *Cutter) judge(row, at, cells int, width Width) bool {
	start, end := c.separators[at]+1, c.separators[at+cells]
	stray := false
	for len(c.strays) > 0 && c.strays[0] < end {
		stray, c.strays = true, c.strays[1:]
	}
	if c.isComment(c.text[start:]) {
		return false
	}
	filled := cells
	for filled > 0 && c.isEmpty(c.span(at+filled-1)) {
		filled--
	}
	if filled == 0 {
		first := c.span(at)
		isNull := first.Len() > 0 && (c.text[first.Start] == c.Quote || width.KeepSpaces)
		if cells > 1 || !isNull {
			return false
		}
	}
	if stray || cells < width.Min || cells > width.Max || filled > width.Filled {
		c.Faults = append(c.Faults, Fault{row, cells, stray})
	}
	return true
}

func (c *Cutter) isEmpty(s column.Span) bool {
	text := bytes.Trim(c.text[s.Start:s.End], " \t")
	return len(text) == 0 || len(text) == 2 && c.Quote != 0 && text[0] == c.Quote && text[1] == c.Quote
}

// span returns the cell after a separator, with its quotes.
func (c *Cutter) span(separator int) column.Span {
	start, end := c.separators[separator]+1, c.separators[separator+1]
	if c.text[end] == '\n' {
		return column.Span{Start: start, End: scan.TrimCR(c.text, start, end)}
	}
	return column.Span{Start: start, End: end + 1 - uint32(len(c.Delimiter))}
}

// Record returns a row of the last Cut as the text has it, without its line end.
func (c *Cutter) Record(row int) []byte {
	start := c.separators[c.rows[row]] + 1
	i, _ := slices.BinarySearch(c.recordEnds, start)
	return c.text[start:scan.TrimCR(c.text, start, c.recordEnds[i])]
}

// Column sets out to one cell, below the width's Min, of every row of the last Cut.
// It is empty in rows with a fault. Unless it has a doubled quote, it points into the text.
func (c *Cutter) Column(out *column.Vector, cell int) {
	out.Resize(len(c.rows))
	from := 0
	for _, fault := range c.Faults {
		c.spans(out.Spans[from:fault.Row], c.rows[from:], cell)
		out.Spans[fault.Row], from = column.Span{}, fault.Row+1
	}
	c.spans(out.Spans[from:], c.rows[from:], cell)
	if len(c.opening) > 0 && c.unquote(out.Spans) {
		c.unescape(out)
	} else {
		out.BorrowData(c.text)
	}
}

func (c *Cutter) spans(spans []column.Span, rows []uint32, cell int) {
	rows = rows[:len(spans)]
	if len(rows) == 0 {
		return
	}
	if c.hasCR && cell >= c.shortest-1 || len(c.Delimiter) > 1 {
		for i, at := range rows {
			spans[i] = c.span(int(at) + cell)
		}
		return
	}
	separators := c.separators[cell:]
	for i, at := range rows {
		end := separators[int(at)+1]
		spans[i] = column.Span{Start: separators[at] + 1, End: end}
	}
}

// unquote moves spans inside their quotes. It leaves the opening quote on the cells that have
// a doubled one, and reports whether there are any.
func (c *Cutter) unquote(spans []column.Span) (escaped bool) {
	text, quote := c.text, c.Quote
	for i, s := range spans {
		if s.Start == s.End || text[s.Start] != quote {
			continue
		}
		for s.End--; text[s.End] != quote; {
			s.End--
		}
		if c.hasEscape && bytes.IndexByte(text[s.Start+1:s.End], quote) >= 0 {
			escaped = true
		} else {
			s.Start++
		}
		spans[i] = s
	}
	return escaped
}

// unescape copies the cells into the vector's own storage, undoubling their quotes.
func (c *Cutter) unescape(out *column.Vector) {
	data := out.Data
	for i, s := range out.Spans {
		text, start := c.text[s.Start:s.End], len(data)
		if len(text) > 0 && text[0] == c.Quote {
			text = text[1:]
			for j := bytes.IndexByte(text, c.Quote); j >= 0; j = bytes.IndexByte(text, c.Quote) {
				data, text = append(data, text[:j+1]...), text[j+2:]
			}
		}
		data = append(data, text...)
		out.Spans[i] = column.Span{Start: uint32(start), End: uint32(len(data))}
	}
	out.Data = data
}

// Cells returns at most most cells of the first record in lines, for a look at the top of a file.
// If the record is malformed, they keep their quotes.
func (c *Cutter) Cells(lines []byte, most int) []string {
	c.index(lines)
	wellFormed := len(c.recordEnds) > 0 && len(c.strays) == 0
	if len(c.recordEnds) == 0 {
		c.separators = append(c.separators, uint32(len(lines)-1))
	}
	cells := column.NewVector(column.StringType)
	for at := 0; at < most && (at == 0 || lines[c.separators[at]] != '\n'); at++ {
		cells.Spans = append(cells.Spans, c.span(at))
	}
	if wellFormed && len(c.opening) > 0 && c.unquote(cells.Spans) {
		c.unescape(cells)
	} else {
		cells.BorrowData(lines)
	}
	texts := make([]string, cells.Len())
	for i := range texts {
		texts[i] = string(cells.Bytes(i))
	}
	return texts
}
