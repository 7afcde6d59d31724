package chunks

import (
	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/line"
	"mrspec/internal/io/read/scan"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
)

// LineCutter fills out.cells, and out.faults, from lines without their ends. The lines may have
// invalid bytes, whose rows are bad already. One worker uses it, for all files of one shape.
type LineCutter func(lines *column.Vector, out *decode.Rows)

// OpenLines starts on a file in which a row is a line. It sees to encoding, skip, comment, header
// and line numbers, and leaves out blank lines unless the format keeps them.
func OpenLines(src *source.File, newCutter func(*source.File) LineCutter) (decode.Splitter, error) {
	t, err := textfile.OpenLines(src)
	if err != nil {
		return nil, err
	}
	t.DropHeader()
	return Lines(t, func(d *decode.Decoder, lines *column.Vector, r *decode.Rows) {
		decode.Kept(d, src, newCutter)(lines, r)
	}), nil
}

// lineBuffers belong to one worker.
type lineBuffers struct {
	finder line.Finder
	lines  *column.Vector
}

func newLineBuffers(*source.File) *lineBuffers {
	return &lineBuffers{lines: column.NewVector(column.StringType)}
}

// Lines returns a splitter that has cut fill the rows from their lines.
func Lines(t *textfile.Text, cut func(d *decode.Decoder, lines *column.Vector, r *decode.Rows)) decode.Splitter {
	return Records(t, delimited.Dialect{}, func(d *decode.Decoder, records []byte, line int64) error {
		w := decode.Kept(d, t.Src, newLineBuffers)
		text := w.lines.Bytes
		for window := FirstWindow; len(records) > 0; {
			r := d.Begin(t.Src)
			used := w.finder.Find(w.lines, scan.Lines(records, window), BatchLimit(t.Src))
			count := w.lines.Len()
			r.Lines, r.Text = keepRows(t.Src, w.lines, r.Lines, line), text
			t.CheckEncoding(records[:used], r)
			cut(d, w.lines, r)
			if err := d.Deliver(t.Src, r); err != nil {
				return err
			}
			records, line, window = records[used:], line+int64(count), NextWindow(used, count)
		}
		return nil
	})
}

// keepRows drops the lines that are no rows, and returns the numbers of the rest in the storage of numbers.
func keepRows(src *source.File, lines *column.Vector, numbers []int64, first int64) []int64 {
	var doubtful [256]bool // what a line that is dropped can start with
	for _, c := range []byte(" \t\r\n") {
		doubtful[c] = !src.KeepsBlank
	}
	if src.Input.Comment != "" {
		doubtful[src.Input.Comment[0]] = true
	}
	spans, text, kept := lines.Spans, lines.Data, 0
	numbers = column.Sized(numbers, len(spans))
	for i, span := range spans {
		if doubtful[text[span.Start]] {
			if line := text[span.Start:span.End]; textfile.IsComment(line, src.Input.Comment) || !src.KeepsBlank && textfile.IsBlank(line) {
				continue
			}
		}
		spans[kept], numbers[kept] = span, first+int64(i)
		kept++
	}
	lines.Spans = spans[:kept]
	return numbers[:kept]
}

// SampleLines cuts the lines that the first read of a file brings.
func SampleLines(src *source.File, width int, cut LineCutter) ([][]string, error) {
	t, err := textfile.OpenLines(src)
	if err != nil {
		return nil, err
	}
	t.DropHeader()
	lines, r := column.NewVector(column.StringType), &decode.Rows{}
	new(line.Finder).Find(lines, t.Head, header.SampleRows)
	r.Lines = keepRows(src, lines, nil, t.Line)
	for range width {
		r.Cells = append(r.Cells, column.NewVector(column.StringType))
	}
	cut(lines, r)
	sample := make([][]string, lines.Len())
	for row := range sample {
		for _, cells := range r.Cells {
			sample[row] = append(sample[row], string(cells.Bytes(row)))
		}
	}
	return sample, t.Close()
}
