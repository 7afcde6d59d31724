package delimited

import (
	"bytes"
	"math"
	"math/bits"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/scan"
)

// Width says how many cells a row has: from Min to Max, of which only the first Filled may hold anything.
type Width struct {
	Min, Filled, Max int
	KeepSpaces       bool // a line of spaces is a row of one cell, and not blank
	Pad              bool // a row may have fewer than Min
	KeepNulls        bool // a record of the right width is a row even if all its cells are empty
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
	Header Header  // a record that repeats it is no row
	Faults []Fault // of the last Cut, in order

	short []Fault // the rows that Pad has let pass
	text  []byte
	// separators has the offset of every delimiter and record end, after a -1 for the start of text.
	// Cell c of row r lies between the separators first(r)+c and first(r)+c+1.
	separators  []uint32
	count       int      // of rows
	stride      int      // if all rows have this many cells and nothing stands between them; else 0
	rows        []uint32 // the first separator of each row, if there is no stride
	recordEnds  []uint32
	strays      []uint32
	wrapOffsets []uint32
	shortest    int // no cell before this many can end a line

	hasCR, hasEscape bool
}

// Cut finds the rows in whole lines that start with a record, leaving out blank records and comments.
// It stops after most records, or at an unfinished one. It sets numbers to the line of each row,
// counting from *line, which it moves on, and returns how many bytes and records it has used.
func (c *Cutter) Cut(lines []byte, width Width, most int, line *int64, numbers *[]int64) (used, records int) {
	c.index(lines)
	c.shortest, c.count, records = width.Min, 0, scan.Count(c.ends)
	if records == 0 {
		return 0, 0
	}
	c.stride, records = c.findStride(width, records), min(records, most)
	if c.stride == 0 {
		used = c.cutRecords(width, records, *line, numbers)
	} else {
		starts, first := column.Sized(*numbers, records), *line
		for i := range starts {
			starts[i] = first + int64(i)
		}
		c.count, *numbers, used = records, starts, int(c.separators[records*c.stride])+1
	}
	*line += int64(records + c.addWraps(*numbers, used))
	return used, records
}

// addWraps moves each row's number on by the quoted line feeds before it, and returns how many the used bytes have.
func (c *Cutter) addWraps(numbers []int64, used int) int {
	if scan.Count(c.wraps) == 0 {
		return 0
	}
	c.wrapOffsets = append(scan.AppendOffsets(c.wrapOffsets[:0], c.wraps), math.MaxUint32)
	wraps, passed := c.wrapOffsets, 0
	for row := range numbers {
		for start := c.separators[c.first(row)] + 1; wraps[passed] < start; {
			passed++
		}
		numbers[row] += int64(passed)
	}
	for wraps[passed] < uint32(used) {
		passed++
	}
	return passed
}

// findStride returns how many cells each record has, if all are good rows with the same number, and else 0.
func (c *Cutter) findStride(width Width, records int) int {
	stride := (len(c.separators) - 1) / records
	if stride < width.Min || stride > width.Filled || len(c.strays) > 0 {
		return 0
	}
	text, doubtful, start := c.text, c.doubtfulStarts(), uint32(0)
	separators := c.separators[:records*stride+1]
	for i := stride; i < len(separators); i += stride {
		end := separators[i]
		if text[end] != '\n' || doubtful.cover(text, start, end) && !c.startsFilled(text[start:]) {
			return 0
		}
		start = end + 1
	}
	return stride
}

// cutRecords is Cut for any text: it looks at each record on its own.
func (c *Cutter) cutRecords(width Width, records int, line int64, numbers *[]int64) (used int) {
	c.recordEnds = scan.AppendOffsets(c.recordEnds[:0], c.ends)
	rows, starts := column.Sized(c.rows, records), column.Sized(*numbers, records)
	text, separators, doubtful, usual := c.text, c.separators, c.doubtfulStarts(), width.Min
	n, at, start, number := 0, 0, uint32(0), line
	for _, end := range c.recordEnds[:records] {
		rows[n], starts[n] = uint32(at), number
		next := at + usual
		if next < len(separators) && separators[next] == end && len(c.strays) == 0 &&
			(!doubtful.cover(text, start, end) || c.startsFilled(text[start:])) {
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
		at, start, number = next, end+1, number+1
	}
	c.count, c.rows, *numbers = n, rows[:n], starts[:n]
	return int(start)
}

// index finds the separators and the stray quotes of lines.
func (c *Cutter) index(lines []byte) {
	c.mark(lines, false)
	for i, ends := range c.ends {
		c.delimiters[i] |= ends
	}
	c.text, c.Faults, c.hasCR = lines, c.Faults[:0], bytes.IndexByte(lines, '\r') >= 0
	c.separators = scan.AppendOffsets(append(c.separators[:0], math.MaxUint32), c.delimiters)
	c.strays, c.short = c.strays[:0], c.short[:0]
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

// CountStrays returns how many closing quotes in whole records have text after them.
func (c *Cutter) CountStrays(records []byte) int {
	c.index(records)
	return len(c.strays)
}

// endsCell reports whether nothing but padding comes before the next separator.
func (c *Cutter) endsCell(text []byte) bool {
	for ; text[0] != '\n' && !hasPrefix(text, c.Delimiter); text = text[1:] {
		if text[0] != ' ' && text[0] != '\t' && text[0] != '\r' {
			return false
		}
	}
	return true
}

// doubts tells by a record's first two bytes whether it can be blank, a comment or the header: their entries then share a bit.
type doubts struct{ first, second [256]uint8 }

func (d *doubts) cover(text []byte, start, end uint32) bool {
	first := d.first[text[start]]
	return first != 0 && first&d.second[text[min(start+1, end)]] != 0
}

func (c *Cutter) doubtfulStarts() (d doubts) {
	const always, bySecond = 1, 2
	var starts [256]bool
	c.Header.MarkStarts(&starts)
	starts[c.Quote] = true
	for b, isStart := range starts {
		d.first[b], d.second[b] = uint8(column.BoolInt(isStart))*bySecond, always
	}
	for _, b := range append([]byte(c.Header.secondBytes()), c.Quote) {
		d.second[b] |= bySecond
	}
	for _, b := range []byte{' ', '\t', '\r', '\n', c.Escape, c.Delimiter[0]} {
		d.first[b] = always
	}
	if c.Comment != "" {
		d.first[c.Comment[0]] = always
	}
	return d
}

// startsFilled keeps a row on the fast path although it starts with a doubtful byte, as one in quotes does.
func (c *Cutter) startsFilled(record []byte) bool {
	switch first := record[0]; {
	case first == ' ', first == '\t', first == '\r', first == '\n', first == c.Delimiter[0], first == c.Quote && record[1] == c.Quote,
		first == c.Escape && record[1] == '.':
		return false
	default:
		return !c.Header.IsRepeatedBy(record) && !c.isComment(record)
	}
}

// judge reports whether a record is a row, and records its fault if it has one.
func (c *Cutter) judge(row, at, cells int, width Width) bool {
	start, end := c.separators[at]+1, c.separators[at+cells]
	stray := false
	for len(c.strays) > 0 && c.strays[0] < end {
		stray, c.strays = true, c.strays[1:]
	}
	if c.isComment(c.text[start:]) || c.Header.IsRepeatedBy(c.text[start:end]) || c.endsData(c.text[start:end]) {
		return false
	}
	filled := cells
	for filled > 0 && c.isEmpty(c.span(at+filled-1)) {
		filled--
	}
	if filled == 0 && (!width.KeepNulls || cells < width.Min) {
		first := c.span(at)
		isNull := first.Len() > 0 && (c.text[first.Start] == c.Quote || width.KeepSpaces)
		if cells > 1 || !isNull {
			return false
		}
	}
	if width.Pad && !stray && cells < width.Min {
		c.short = append(c.short, Fault{Row: row, Cells: cells})
	} else if stray || cells < width.Min || cells > width.Max || filled > width.Filled {
		c.Faults = append(c.Faults, Fault{row, cells, stray})
	}
	return true
}

func (c *Cutter) isEmpty(s column.Span) bool {
	text := bytes.Trim(c.text[s.Start:s.End], " \t")
	return len(text) == 0 || len(text) == 2 && c.Quote != 0 && text[0] == c.Quote && text[1] == c.Quote
}
