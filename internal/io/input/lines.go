package input

import (
	"bytes"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/scan"
)

// lineCutter fills out.cells, and out.faults, from lines without their ends. The lines may have
// invalid bytes, whose rows are bad already. One worker uses it, for all files of one shape.
type lineCutter func(lines *column.Vector, out *rows)

// openLines is the open of every format with a newCutter. It sees to encoding, skip, comment, header
// and line numbers, and leaves out blank lines unless the format keeps them.
func openLines(src *source) (splitter, error) {
	t, err := src.openLineText()
	if err != nil {
		return nil, err
	}
	t.dropHeader()
	return t.lineChunks(func(d *Decoder, r *rows) { d.cutter(d.lines, r) }), nil
}

// dropHeader consumes the header of a format that names its columns in another way.
func (t *text) dropHeader() {
	in := t.src.in
	for above := in.Header != nil && *in.Header; above; {
		end, err := t.lineEnd(0)
		if err != nil {
			return // reading on meets it again
		}
		above = isComment(t.head, in.Comment) || isBlank(t.head[:end-1])
		t.consume(end)
	}
}

// lineChunks returns a splitter that has cut fill the rows from the decoder's lines.
func (t *text) lineChunks(cut func(*Decoder, *rows)) splitter {
	return t.chunks(delimited.Dialect{}, func(d *Decoder, records []byte, line int64) error {
		text := d.lines.Bytes
		for window := firstWindow; len(records) > 0; {
			r := d.begin(t.src)
			used := d.finder.Find(d.lines, scan.Lines(records, window), batchLimit(t.src))
			count := d.lines.Len()
			r.lines, r.text = t.src.keepRows(d.lines, r.lines, line), text
			t.checkEncoding(records[:used], r)
			cut(d, r)
			if err := d.deliver(t.src, r); err != nil {
				return err
			}
			records, line, window = records[used:], line+int64(count), nextWindow(used, count)
		}
		return nil
	})
}

// keepRows drops the lines that are no rows, and returns the numbers of the rest in the storage of numbers.
func (s *source) keepRows(lines *column.Vector, numbers []int64, first int64) []int64 {
	var doubtful [256]bool // what a line that is dropped can start with
	for _, c := range []byte(" \t\r\n") {
		doubtful[c] = !s.format.keepsBlank
	}
	if s.in.Comment != "" {
		doubtful[s.in.Comment[0]] = true
	}
	spans, text, kept := lines.Spans, lines.Data, 0
	numbers = column.Sized(numbers, len(spans))
	for i, span := range spans {
		if doubtful[text[span.Start]] {
			if line := text[span.Start:span.End]; isComment(line, s.in.Comment) || !s.format.keepsBlank && isBlank(line) {
				continue
			}
		}
		spans[kept], numbers[kept] = span, first+int64(i)
		kept++
	}
	lines.Spans = spans[:kept]
	return numbers[:kept]
}

func isBlank(line []byte) bool { return len(bytes.TrimLeft(line, " \t\r")) == 0 }
