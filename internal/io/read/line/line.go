// Package line cuts the formats in which a row is a line. Cells point into the text of their lines.
package line

import (
	"bytes"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/pattern"
	"mrspec/internal/io/read/scan"
)

// Finder finds lines, with the buffers for one worker.
type Finder struct {
	masks []uint64
	ends  []uint32
}

// Find sets out to the first lines of text, at most most, without their line ends.
// It returns how many bytes they take. Text ends with a line feed.
func (f *Finder) Find(out *column.Vector, text []byte, most int) int {
	f.masks = scan.Masks(f.masks, text, '\n')
	f.ends = scan.AppendOffsets(f.ends[:0], f.masks)
	out.Resize(min(len(f.ends), most))
	spans, start := out.Spans, uint32(0)
	for i, end := range f.ends[:len(spans)] {
		spans[i], start = column.Span{Start: start, End: scan.TrimCR(text, start, end)}, end+1
	}
	out.BorrowData(text[:start])
	return int(start)
}

// Whole sets out to lines.
func Whole(out, lines *column.Vector) {
	copy(cellsOf(out, lines), lines.Spans)
}

// cellsOf makes out a cell for each of lines, and returns the spans to set.
func cellsOf(out, lines *column.Vector) []column.Span {
	out.Resize(lines.Len())
	out.BorrowData(lines.Data)
	return out.Spans
}

// Half sets out to what comes before the first delimiter of each line, or after it.
// A line without the delimiter comes before it.
func Half(out, lines *column.Vector, delimiter []byte, after bool) {
	spans := cellsOf(out, lines)
	for i, s := range lines.Spans {
		key, value, _ := bytes.Cut(lines.Data[s.Start:s.End], delimiter)
		if after {
			s.Start = s.End - uint32(len(value))
		} else {
			s.End = s.Start + uint32(len(key))
		}
		spans[i] = s
	}
}

// Bytes sets out to the bytes from up to to of each line, or as many of them as it has, trimmed of spaces.
func Bytes(out, lines *column.Vector, from, to uint32) {
	spans, text := cellsOf(out, lines), lines.Data
	for i, s := range lines.Spans {
		spans[i] = scan.TrimSpaces(text, min(s.Start+from, s.End), min(s.Start+to, s.End))
	}
}

// Chars is Bytes, counting characters.
func Chars(out, lines *column.Vector, from, to uint32) {
	spans, text := cellsOf(out, lines), lines.Data
	for i, s := range lines.Spans {
		start := skipChars(text[:s.End], s.Start, from)
		spans[i] = scan.TrimSpaces(text, start, skipChars(text[:s.End], start, to-from))
	}
}

func skipChars(text []byte, at, count uint32) uint32 {
	for ; count > 0 && int(at) < len(text); count-- {
		for at++; int(at) < len(text) && !utf8.RuneStart(text[at]); {
			at++
		}
	}
	return at
}

// Match sets out[i] to the first of the pattern's groups[i] that takes part in each line's match.
// It calls unmatched for the lines that have none.
func Match(out []*column.Vector, lines *column.Vector, re *pattern.Pattern, groups [][]int, unmatched func(row int)) {
	for _, cells := range out {
		clear(cellsOf(cells, lines))
	}
	for row, s := range lines.Spans {
		match := re.Find(lines.Bytes(row))
		if match == nil {
			unmatched(row)
			continue
		}
		for i, cells := range out {
			for _, g := range groups[i] {
				if match[2*g] >= 0 {
					cells.Spans[row] = column.Span{Start: s.Start + uint32(match[2*g]), End: s.Start + uint32(match[2*g+1])}
					break
				}
			}
		}
	}
}
