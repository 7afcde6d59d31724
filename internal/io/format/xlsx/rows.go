package xlsx

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format/sheet"
)

// rows streams one sheet.
type rows struct {
	book *book
	path string
	*scanner
	row   sheet.Row
	texts []byte // of the row's cells
	stale bool   // the workbook is stale, and no formula so far had a real result
}

func (b *book) Rows(index int) (sheet.Rows, error) {
	r, err := b.open(b.paths[index], sheet.MaxUnpackedSize)
	if err != nil {
		return nil, err
	}
	s := &rows{book: b, path: b.paths[index], stale: b.stale, scanner: newScanner(r)}
	for s.next() {
		if s.starts("worksheet") {
			return s, nil
		}
	}
	s.fail("its sheet %s is not a worksheet in UTF-8", diag.Quote(b.names[index]))
	return nil, s.err
}

func (s *rows) Next() (sheet.Row, error) {
	for s.inside("worksheet") {
		if s.starts("row") {
			s.readRow()
			if len(s.row.Cells) > 0 && s.err == nil {
				return s.row, nil
			}
		}
	}
	for s.next() { // the archive compares checksums at the end of a part
	}
	if s.err != nil {
		return sheet.Row{}, s.err
	}
	return sheet.Row{}, io.EOF
}

func (s *rows) readRow() {
	s.row.Number++ // rows and cells that give no place follow the one before
	s.row.Cells, s.texts = s.row.Cells[:0], s.texts[:0]
	for name, value := s.attribute(); name != nil; name, value = s.attribute() {
		if string(name) == "r" {
			s.row.Number = s.integer(value)
		}
	}
	for column := 0; s.inside("row"); {
		if s.starts("c") {
			column = s.readCell(column) + 1
		}
	}
}

// readCell reads a cell into the row, in this column unless it names another, and returns its column.
func (s *rows) readCell(column int) int {
	var buffer [16]byte
	kind, style := buffer[:0], 0
	for name, value := s.attribute(); name != nil; name, value = s.attribute() {
		switch string(name) {
		case "r":
			column = columnOf(value)
		case "s":
			style = s.integer(value)
		case "t":
			kind = append(kind[:0], value...)
		}
	}
	start := len(s.texts)
	var hasFormula, hasValue bool
	for s.inside("c") {
		switch {
		case s.starts("f"):
			hasFormula = true
		case s.starts("v"):
			hasValue = true
			s.texts = s.appendContent(s.texts[:start], "v")
		case s.starts("is"):
			hasValue = true
			s.texts, kind = appendRichText(s.texts[:start], s.scanner, "is"), append(kind[:0], "str"...)
		}
	}
	text := s.texts[start:]
	switch {
	case column < 0 || column >= MaxColumns:
		s.fail("row %d has a cell outside the %d columns of a sheet", s.row.Number, MaxColumns)
	case hasFormula && (!hasValue || !s.isResult(string(kind), text)):
		s.row.Set(column, sheet.Cell{Kind: sheet.Uncomputed})
	case len(text) > 0:
		s.row.Set(column, s.cell(string(kind), text, style))
	}
	return column
}

// isResult tells a formula's result from what scripts store in its place: nothing, or 0 in a workbook
// that asks to be computed. One real result shows that the writer did compute.
func (s *rows) isResult(kind string, text []byte) bool {
	switch {
	case len(text) == 0:
		return kind == "str"
	case s.stale && string(text) == "0":
		return false
	default:
		s.stale = false
		return true
	}
}

func (s *rows) cell(kind string, text []byte, style int) sheet.Cell {
	switch kind {
	case "s":
		cell, err := s.book.strings.Cell(s.integer(text))
		if s.err == nil {
			s.err = err
		}
		return cell
	case "e":
		return sheet.Cell{Kind: sheet.Error, Text: text}
	case "b":
		if value, err := strconv.ParseBool(string(text)); err == nil {
			return sheet.Cell{Kind: sheet.Bool, Value: float64(column.BoolInt(value))}
		}
	case "d":
		return isoCell(text)
	case "", "n":
		number := bytes.TrimSpace(text)
		if x, err := strconv.ParseFloat(string(number), 64); err == nil {
			cell := s.book.styles.Cell(x, style)
			if cell.Kind == sheet.Number && isLongID(x, number) {
				cell.Text = number
			}
			return cell
		}
	}
	return sheet.Cell{Kind: sheet.Text, Text: text}
}

// isLongID reports whether a number is written out in more digits than a float is sure to hold.
func isLongID(x float64, text []byte) bool {
	const exactInts = 1 << 53
	return math.Abs(x) >= exactInts && len(bytes.Trim(text, "-0123456789")) == 0
}

// isoCell reads a date or a time of day as strict workbooks store it.
func isoCell(text []byte) sheet.Cell {
	plain := string(bytes.TrimSuffix(text, []byte("Z")))
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, plain); err == nil {
			return sheet.Cell{Kind: sheet.Date, Value: float64(t.Round(time.Millisecond).UnixMilli())}
		}
	}
	if t, err := time.Parse(time.DateTime, "1970-01-01 "+plain); err == nil {
		return sheet.Cell{Kind: sheet.Duration, Value: float64(t.Round(time.Millisecond).UnixMilli())}
	}
	return sheet.Cell{Kind: sheet.Text, Text: text}
}

func (s *rows) integer(text []byte) int {
	n, err := strconv.Atoi(string(bytes.TrimSpace(text)))
	if err != nil && len(text) > 0 {
		s.fail("row %d has %s in place of a number", s.row.Number, diag.Quote(string(text)))
	}
	return n
}

// columnOf returns the column of a place such as AB12, counted from 0.
func columnOf(place []byte) int {
	n := 0
	for _, c := range place {
		if c >= 'a' {
			c -= 'a' - 'A'
		}
		if c >= 'A' && c <= 'Z' && n <= MaxColumns {
			n = n*26 + int(c-'A') + 1
		}
	}
	return n - 1
}

// appendRichText appends the runs of text in the element that the current tag opens.
func appendRichText(dst []byte, s *scanner, element string) []byte {
	for s.inside(element) {
		switch {
		case s.starts("t"):
			dst = s.appendContent(dst, "t")
		case s.starts("rPh"): // how Japanese text is pronounced, which is no part of it
			dst = s.appendContent(dst, "rPh")[:len(dst)]
		}
	}
	return dst
}
