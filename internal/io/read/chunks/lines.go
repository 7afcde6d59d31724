package chunks

import (
	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/line"
	"mrspec/internal/io/read/scan"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
)

// LineCutter fills out.Cells, and out.Faults, from lines without their ends. The lines may have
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
	if src.Input.Starts != "" && src.Takes("starts") {
		return openStarts(t, newCutter), nil
	}
	return Records(t, delimited.Dialect{}, Lines(t, src, func(d *decode.Decoder, lines *column.Vector, r *decode.Rows) {
		decode.Kept(d, src, newCutter)(lines, r)
	}))
}

// lineBuffers belong to one worker.
type lineBuffers struct {
	finder line.Finder
	lines  *column.Vector
}

func newLineBuffers(*source.File) *lineBuffers {
	return &lineBuffers{lines: column.NewVector(column.StringType)}
}

// Lines returns a DecodeRecords for a text in which a record is a line. It finds the lines, and cut fills the fields of src from them.
func Lines(t *textfile.Text, src *source.File, cut func(d *decode.Decoder, lines *column.Vector, r *decode.Rows)) DecodeRecords {
	return func(d *decode.Decoder, records []byte, line int64) error {
		w := decode.Kept(d, src, newLineBuffers)
		text := w.lines.Bytes
		for window := FirstWindow; len(records) > 0; {
			r := d.Begin(src)
			used := w.finder.Find(w.lines, scan.Lines(records, window), BatchLimit(src))
			count := w.lines.Len()
			r.Lines, r.Text = keepRows(t, w.lines, r.Lines, line), text
			t.CheckEncoding(records[:used], r)
			cut(d, w.lines, r)
			if err := d.Deliver(src, r); err != nil {
				return err
			}
			records, line, window = records[used:], line+int64(count), NextWindow(used, count)
		}
		return nil
	}
}

// keepRows drops the lines that are no rows, and returns the numbers of the rest in the storage of numbers.
func keepRows(t *textfile.Text, lines *column.Vector, numbers []int64, first int64) []int64 {
	src := t.Src
	var doubtful [256]bool // what a line that is dropped can start with
	for _, c := range []byte(" \t\r\n") {
		doubtful[c] = !src.KeepsBlank
	}
	if src.Input.Comment != "" {
		doubtful[src.Input.Comment[0]] = true
	}
	t.Header.MarkStarts(&doubtful)
	spans, text, kept := lines.Spans, lines.Data, 0
	numbers = column.Sized(numbers, len(spans))
	for i, span := range spans {
		if doubtful[text[span.Start]] {
			line := text[span.Start:span.End]
			if textfile.IsComment(line, src.Input.Comment) || !src.KeepsBlank && textfile.IsBlank(line) || t.Header.IsRepeatedBy(line) {
				continue
			}
		}
		spans[kept], numbers[kept] = span, first+int64(i)
		kept++
	}
	lines.Spans = spans[:kept]
	return numbers[:kept]
}
