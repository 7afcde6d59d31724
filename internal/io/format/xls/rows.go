package xls

import (
	"cmp"
	"io"
	"math"
	"slices"

	"mrspec/internal/io/format/sheet"
)

const maxColumns = 256

// placed is a cell with its row and column, counted from 0.
type placed struct {
	row, column uint16
	sheet.Cell
}

// rows holds a whole sheet, because its cells may be stored in any order.
type rows struct {
	book  *book
	cells []placed
	row   sheet.Row
}

func (b *book) Rows(index int) (sheet.Rows, error) {
	r := &records{rest: b.stream[min(b.offsets[index], len(b.stream)):]}
	if r.next() && r.id != recordBOF {
		r.fail("a sheet is not where the list of sheets says")
	}
	s := &rows{book: b}
	for depth := 1; depth > 0 && r.next(); {
		switch {
		case r.id == recordBOF: // a chart on the sheet, which has cells of its own
			depth++
		case r.id == recordEOF:
			depth--
		case depth == 1:
			s.readCells(r)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	slices.SortStableFunc(s.cells, func(a, b placed) int { return cmp.Compare(a.row, b.row) })
	return s, nil
}

// readCells takes in the cells of one record, if it has any.
func (s *rows) readCells(r *records) {
	switch r.id {
	case recordNumber, recordRK, recordMulRK, recordLabelSST, recordLabel, recordRString, recordBoolErr, recordFormula:
	default:
		return
	}
	row, column := r.uint(2), r.uint(2)
	for {
		cell := s.book.readCell(r)
		if column >= maxColumns {
			r.fail("row %d has a cell beyond column %d", row+1, maxColumns)
		}
		s.cells = append(s.cells, placed{uint16(row), uint16(column), cell})
		const runEnd = 2 // a run of numbers ends with its last column
		column++
		if r.id != recordMulRK || len(r.body) <= runEnd || r.err != nil {
			return
		}
	}
}

// readCell reads a style and the value after it.
func (b *book) readCell(r *records) sheet.Cell {
	style := r.uint(2)
	switch r.id {
	case recordNumber:
		return b.styles.Cell(math.Float64frombits(r.bits(8)), style)
	case recordRK, recordMulRK:
		return b.styles.Cell(r.rk(), style)
	case recordLabelSST:
		cell, err := b.strings.Cell(r.uint(4))
		r.err = cmp.Or(r.err, err)
		return cell
	case recordLabel, recordRString:
		return sheet.Cell{Kind: sheet.Text, Text: b.appendText(nil, r, 2)}
	case recordBoolErr:
		if value, isError := r.uint(1), r.uint(1); isError == 0 {
			return sheet.Cell{Kind: sheet.Bool, Value: float64(min(value, 1))}
		}
		return sheet.Cell{Kind: sheet.Error}
	default:
		return b.readResult(r, style)
	}
}

// readResult reads a formula's stored result: a float, or a NaN whose low bytes say what else.
func (b *book) readResult(r *records, style int) sheet.Cell {
	const text, boolean, failure = 0, 1, 2 // the other kind is empty text
	bits := r.bits(8)
	switch kind := byte(bits); {
	case bits>>48 != 0xffff:
		return b.styles.Cell(math.Float64frombits(bits), style)
	case kind == boolean:
		return sheet.Cell{Kind: sheet.Bool, Value: float64(min(byte(bits>>16), 1))}
	case kind == failure:
		return sheet.Cell{Kind: sheet.Error}
	case kind == text:
		// The text has a record of its own, after any that hold more of the formula.
		for r.next() && r.id != recordString {
			if !slices.Contains([]int{recordContinue, recordSharedFormula, recordArray, recordTable}, r.id) {
				r.fail("a formula's text is missing")
			}
		}
		return sheet.Cell{Kind: sheet.Text, Text: b.appendText(nil, r, 2)}
	}
	return sheet.Cell{}
}

func (s *rows) Next() (sheet.Row, error) {
	s.row.Cells = s.row.Cells[:0]
	for len(s.cells) > 0 && len(s.row.Cells) == 0 {
		row := s.cells[0].row
		s.row.Number = int(row) + 1
		for ; len(s.cells) > 0 && s.cells[0].row == row; s.cells = s.cells[1:] {
			s.row.Set(int(s.cells[0].column), s.cells[0].Cell)
		}
	}
	if len(s.row.Cells) == 0 {
		return sheet.Row{}, io.EOF
	}
	return s.row, nil
}
