package delimited

import (
	"bytes"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/scan"
)

// span returns the cell after a separator, with its quotes.
func (c *Cutter) span(separator int) column.Span {
	start, end := c.separators[separator]+1, c.separators[separator+1]
	if c.text[end] == '\n' {
		return column.Span{Start: start, End: scan.TrimCR(c.text, start, end)}
	}
	return column.Span{Start: start, End: end + 1 - uint32(len(c.Delimiter))}
}

// first returns the separator before a row.
func (c *Cutter) first(row int) int {
	if c.stride > 0 {
		return row * c.stride
	}
	return int(c.rows[row])
}

// Record returns a row of the last Cut as the text has it, without its line end.
func (c *Cutter) Record(row int) []byte {
	last := c.first(row)
	start := c.separators[last] + 1
	for c.text[c.separators[last+1]] != '\n' {
		last++
	}
	return c.text[start:c.span(last).End]
}

// Column sets out to one cell, below the width's Min, of every row of the last Cut.
// It is empty in rows with a fault. Unless it has a doubled quote, it points into the text.
func (c *Cutter) Column(out *column.Vector, cell int) {
	out.Resize(c.count)
	from := 0
	for faults, short := c.Faults, c.short; len(faults)+len(short) > 0; {
		var odd Fault
		if len(short) == 0 || len(faults) > 0 && faults[0].Row < short[0].Row {
			odd, faults = Fault{Row: faults[0].Row}, faults[1:]
		} else {
			odd, short = short[0], short[1:]
		}
		c.spans(out.Spans[from:odd.Row], from, cell)
		out.Spans[odd.Row], from = column.Span{}, odd.Row+1
		if cell < odd.Cells {
			out.Spans[odd.Row] = c.span(c.first(odd.Row) + cell)
		}
	}
	c.spans(out.Spans[from:], from, cell)
	c.finish(out, true)
}

// spans sets spans to one cell of the rows from row on.
func (c *Cutter) spans(spans []column.Span, row, cell int) {
	separators, stride := c.separators, c.stride
	switch {
	case c.hasCR && cell >= c.shortest-1 || len(c.Delimiter) > 1:
		for i := range spans {
			spans[i] = c.span(c.first(row+i) + cell)
		}
	case stride > 0:
		at := row*stride + cell
		for i := range spans {
			pair := separators[at : at+2 : at+2]
			spans[i] = column.Span{Start: pair[0] + 1, End: pair[1]}
			at += stride
		}
	default:
		for i, first := range c.rows[row:][:len(spans)] {
			at := int(first) + cell
			spans[i] = column.Span{Start: separators[at] + 1, End: separators[at+1]}
		}
	}
}

// finish gives cells their bytes, without quotes if they are well formed.
func (c *Cutter) finish(cells *column.Vector, wellFormed bool) {
	if c.Trim {
		for i, s := range cells.Spans {
			cells.Spans[i] = scan.TrimSpaces(c.text, s.Start, s.End)
		}
	}
	switch {
	case wellFormed && c.Escape != 0 && bytes.IndexByte(c.text, c.Escape) >= 0:
		c.resolveEscapes(cells)
	case wellFormed && len(c.opening) > 0 && c.unquote(cells.Spans):
		c.unescape(cells)
	default:
		cells.BorrowData(c.text)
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
	finished := scan.Count(c.ends) > 0
	if !finished {
		c.separators = append(c.separators, uint32(len(lines)-1))
	}
	cells := column.NewVector(column.StringType)
	for at := 0; at < most && (at == 0 || lines[c.separators[at]] != '\n'); at++ {
		cells.Spans = append(cells.Spans, c.span(at))
	}
	c.finish(cells, finished && len(c.strays) == 0)
	texts := make([]string, cells.Len())
	for i := range texts {
		texts[i] = string(cells.Bytes(i))
		if cells.IsNull(i) {
			texts[i] = escapedNull
		}
	}
	return texts
}

// IsSpaced reports whether the record of the last Cells has delimiters, and a space after each that a cell follows.
func (c *Cutter) IsSpaced() bool {
	spaces := 0
	for _, at := range c.separators[1:] {
		if c.text[at] == '\n' || c.text[at+1] == '\r' || c.text[at+1] == '\n' {
			break
		}
		if c.text[at+1] != ' ' {
			return false
		}
		spaces++
	}
	return spaces > 0
}
