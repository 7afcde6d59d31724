package input

import (
	"mrspec/internal/base/column"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/line"
	"mrspec/internal/io/read/scan"
)

// lineCutter fills out.cells, and out.faults, from lines without their ends. The lines may have
// invalid bytes, whose rows are bad already. One worker uses it, for all files of one shape.
type lineCutter func(lines *column.Vector, out *rows)

// openLines starts on a file in which a row is a line. It sees to encoding, skip, comment, header
// and line numbers, and leaves out blank lines unless the format keeps them.
func openLines(src *source, newCutter func(*source) lineCutter) (splitter, error) {
	t, err := openLineText(src)
	if err != nil {
		return nil, err
	}
	t.dropHeader()
	return lineChunks(t, func(d *Decoder, lines *column.Vector, r *rows) { kept(d, src, newCutter)(lines, r) }), nil
}

// lineBuffers belong to one worker.
type lineBuffers struct {
	finder line.Finder
	lines  *column.Vector
}

func newLineBuffers(*source) *lineBuffers {
	return &lineBuffers{lines: column.NewVector(column.StringType)}
}

// lineChunks returns a splitter that has cut fill the rows from their lines.
func lineChunks(t *text, cut func(d *Decoder, lines *column.Vector, r *rows)) splitter {
	return chunks(t, delimited.Dialect{}, func(d *Decoder, records []byte, line int64) error {
		w := kept(d, t.src, newLineBuffers)
		text := w.lines.Bytes
		for window := firstWindow; len(records) > 0; {
			r := d.begin(t.src)
			used := w.finder.Find(w.lines, scan.Lines(records, window), batchLimit(t.src))
			count := w.lines.Len()
			r.lines, r.text = keepRows(t.src, w.lines, r.lines, line), text
			t.checkEncoding(records[:used], r)
			cut(d, w.lines, r)
			if err := d.deliver(t.src, r); err != nil {
				return err
			}
			records, line, window = records[used:], line+int64(count), nextWindow(used, count)
		}
		return nil
	})
}

// keepRows drops the lines that are no rows, and returns the numbers of the rest in the storage of numbers.
func keepRows(src *source, lines *column.Vector, numbers []int64, first int64) []int64 {
	var doubtful [256]bool // what a line that is dropped can start with
	for _, c := range []byte(" \t\r\n") {
		doubtful[c] = !src.keepsBlank
	}
	if src.in.Comment != "" {
		doubtful[src.in.Comment[0]] = true
	}
	spans, text, kept := lines.Spans, lines.Data, 0
	numbers = column.Sized(numbers, len(spans))
	for i, span := range spans {
		if doubtful[text[span.Start]] {
			if line := text[span.Start:span.End]; isComment(line, src.in.Comment) || !src.keepsBlank && isBlank(line) {
				continue
			}
		}
		spans[kept], numbers[kept] = span, first+int64(i)
		kept++
	}
	lines.Spans = spans[:kept]
	return numbers[:kept]
}

// sampleLines cuts the lines that the first read of a file brings.
func sampleLines(src *source, width int, cut lineCutter) ([][]string, error) {
	t, err := openLineText(src)
	if err != nil {
		return nil, err
	}
	t.dropHeader()
	lines, r := column.NewVector(column.StringType), &rows{}
	new(line.Finder).Find(lines, t.head, sampleRows)
	r.lines = keepRows(src, lines, nil, t.line)
	for range width {
		r.cells = append(r.cells, column.NewVector(column.StringType))
	}
	cut(lines, r)
	sample := make([][]string, lines.Len())
	for row := range sample {
		for _, cells := range r.cells {
			sample[row] = append(sample[row], string(cells.Bytes(row)))
		}
	}
	return sample, t.close()
}
