package table

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
)

const (
	// A screen shows up to screenRows rows, and of more only the first and the last endRows.
	screenRows = 100
	endRows    = 20

	// Without a screen, the widths come from the first rows, up to this many or this much memory.
	measuredRows  = 10_000
	measuredBytes = 8 << 20
)

// Writer writes a table of any length in bounded memory. With Options.Width it shows the head and the tail
// of a long table, and says what it left out; without, it writes every row and every character.
type Writer struct {
	w       io.Writer
	names   []string
	types   []column.Type
	options Options

	count  int64
	rows   [][]string // those not yet written
	held   int        // their size in bytes
	layout *layout    // once writing has begun
	buffer []byte
}

// NewWriter returns a writer of a table to w.
func NewWriter(w io.Writer, names []string, types []column.Type, options Options) *Writer {
	return &Writer{w: w, names: names, types: types, options: options}
}

// Write takes the next rows.
func (w *Writer) Write(b *column.Batch) error {
	w.count += int64(b.Len)
	if w.options.Width > 0 {
		w.keepEnds(b)
		return nil
	}
	for row := range b.Len {
		cells := w.options.cells(b, row)
		w.rows = append(w.rows, cells)
		for _, cell := range cells {
			w.held += len(cell) + 16
		}
		if len(w.rows) == measuredRows || w.held >= measuredBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) keepEnds(b *column.Batch) {
	for row := 0; row < b.Len; row++ {
		if len(w.rows) >= endRows {
			row = max(row, b.Len-screenRows)
		}
		w.rows = append(w.rows, w.options.cells(b, row))
	}
	if w.count > screenRows {
		w.rows = append(w.rows[:endRows], w.rows[len(w.rows)-endRows:]...)
	}
}

func (w *Writer) flush() error {
	w.buffer = w.buffer[:0]
	if w.layout == nil {
		w.layout = newLayout(w.names, w.types, w.rows, w.options)
		w.buffer = w.layout.appendHeader(w.buffer)
	}
	w.buffer = w.layout.appendRows(w.buffer, w.rows)
	_, err := w.w.Write(w.buffer)
	w.rows, w.held = w.rows[:0], 0
	return err
}

// Close writes what is left, and leaves the underlying writer open.
func (w *Writer) Close() error {
	if w.options.Width == 0 {
		return w.flush()
	}
	l := newLayout(w.names, w.types, w.rows, w.options)
	text, rows := l.appendHeader(nil), w.rows
	var notes []string
	if w.count > screenRows {
		text, rows = l.appendBreak(l.appendRows(text, rows[:endRows])), rows[endRows:]
		notes = append(notes, fmt.Sprintf("%s rows, %d shown", humanize.Comma(w.count), len(w.rows)))
	}
	text = l.appendRows(text, rows)
	if len(l.widths) < len(w.names) {
		notes = append(notes, fmt.Sprintf("%d columns, %d shown", len(w.names), len(l.widths)))
	}
	switch {
	case w.count == 0:
		text = append(l.appendStyled(text, "no rows", faint), '\n')
	case len(notes) > 0:
		text = append(l.appendStyled(text, strings.Join(notes, "; ")+"; --format csv shows all", faint), '\n')
	}
	_, err := w.w.Write(text)
	return err
}
