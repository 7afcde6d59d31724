package xls

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"mrspec/internal/io/format/sheet"
)

const maxColumns = 256

// placed is a cell with its row and column, counted from 0.
type placed struct {
	row, column uint16
	formula     bool
	sheet.Cell
}

// rows holds a whole sheet, because its cells may be stored in any order.
type rows struct {
	book   *book
	cells  []placed
	merges sheet.Merges
	row    sheet.Row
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
		case depth == 1 && r.id == recordMergeCells:
			s.readMerges(r)
		case depth == 1:
			s.readCells(r)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	if !b.computed {
		s.markUncomputed()
	}
	slices.SortStableFunc(s.cells, func(a, b placed) int { return cmp.Compare(a.row, b.row) })
	return s, nil
}

// markUncomputed finds the formulas of a script, which has to store some result and gives them all
// empty text or 0. One real result shows that the sheet was computed.
func (s *rows) markUncomputed() {
	hasResult := func(c placed) bool {
		isStandIn := c.Kind == sheet.Empty || c.Value == 0 && (c.Kind == sheet.Number || c.Kind == sheet.Duration)
		return c.formula && !isStandIn
	}
	if slices.ContainsFunc(s.cells, hasResult) {
		return
	}
	for i := range s.cells {
		if s.cells[i].formula {
			s.cells[i].Cell = sheet.Cell{Kind: sheet.Uncomputed}
		}
	}
}

func (s *rows) readMerges(r *records) {
	for count := r.uint(2); count > 0 && r.more(); count-- {
		top, bottom, left := r.uint(2), r.uint(2), r.uint(2)
		r.skip(2) // the last column
		r.err = cmp.Or(r.err, s.merges.Add(left, top+1, bottom+1, sheet.HeldLimit()))
	}
}

func (s *rows) Merges() (*sheet.Merges, error) { return &s.merges, nil }

// readCells takes in the cells of one record, if it has any.
func (s *rows) readCells(r *records) {
	switch r.id {
	case recordNumber, recordRK, recordMulRK, recordLabelSST, recordLabel, recordRString, recordBoolErr, recordFormula:
	default:
		return
	}
	row, column := r.uint(2), r.uint(2)
	for {
		formula := r.id == recordFormula
		cell := s.book.readCell(r)
		if column >= maxColumns {
			r.fail("row %d has a cell beyond column %d", row+1, maxColumns)
		}
		s.cells = append(s.cells, placed{uint16(row), uint16(column), formula, cell})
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
		value, isError := r.uint(1), r.uint(1)
		if isError != 0 {
			return errorCell(byte(value))
		}
		return sheet.Cell{Kind: sheet.Bool, Value: float64(min(value, 1))}
	default:
		return b.readResult(r, style)
	}
}

var errorNames = map[byte]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0f: "#VALUE!", 0x17: "#REF!", 0x1d: "#NAME?", 0x24: "#NUM!", 0x2a: "#N/A"}

func errorCell(code byte) sheet.Cell { return sheet.ErrorCell(cmp.Or(errorNames[code], "#ERROR!")) }

// readResult reads a formula's stored result. Its eight bytes are a float, unless they end in ff ff:
// then the first is a kind and the third a value, so that 01 00 01 00 00 00 ff ff is true.
func (b *book) readResult(r *records, style int) sheet.Cell {
	const text, boolean, failure = 0, 1, 2 // the other kind is empty text
	var result [8]byte
	r.appendBytes(result[:0], len(result))
	kind, value := result[0], result[2]
	switch {
	case result[6] != 0xff || result[7] != 0xff:
		return b.styles.Cell(math.Float64frombits(binary.LittleEndian.Uint64(result[:])), style)
	case kind == boolean:
		return sheet.Cell{Kind: sheet.Bool, Value: float64(min(value, 1))}
	case kind == failure:
		return errorCell(value)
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
