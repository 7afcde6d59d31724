package sheet

import (
	"bytes"
	"slices"

	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/total"
)

// body gives the rows of a sheet that are data, and adds them up to see whether the last is a total.
type body struct {
	src     *source.File
	table   *header.Table
	read    func() (Row, error)
	top     []Row // read already
	header  []Cell
	toDrop  int   // under the header
	waiting []Row // copies of the rows that may yet be the last, and be dropped

	ledger total.Ledger
	notes  total.Notes
	cells  []total.Cell
}

func newBody(src *source.File, table *header.Table, top []Row, read func() (Row, error)) *body {
	b := &body{src: src, table: table, read: read, top: top[table.Header+1:], toDrop: src.Input.Skip.UnderHeader}
	if table.Header >= 0 && !table.MayHoldItsName(src) {
		b.header = top[table.Header].Cells
	}
	return b
}

// next returns a row that is valid until the next call, or io.EOF.
func (b *body) next() (Row, error) {
	bottom := b.src.Input.Skip.Bottom
	for {
		row, err := b.nextInSheet()
		switch {
		case err != nil:
			return row, err
		case b.toDrop > 0:
			b.toDrop--
			continue
		case bottom > 0:
			b.waiting = append(b.waiting, cloneRow(row))
			if len(b.waiting) <= bottom {
				continue
			}
			row, b.waiting = b.waiting[0], b.waiting[1:]
		}
		if !slices.EqualFunc(row.Cells, b.header, sameCell) {
			b.addUp(row)
			return row, nil
		}
	}
}

func (b *body) nextInSheet() (Row, error) {
	if len(b.top) == 0 {
		return b.read()
	}
	row := b.top[0]
	b.top = b.top[1:]
	return row, nil
}

func sameCell(a, b Cell) bool {
	return a.Kind == b.Kind && a.Value == b.Value && bytes.Equal(a.Text, b.Text)
}

func (b *body) addUp(row Row) {
	if !total.IsSought(b.src.Input) {
		return
	}
	b.cells = b.cells[:0]
	for _, c := range row.Cells {
		b.cells = append(b.cells, total.Cell{Text: c.Text, Number: c.Value, IsNumber: c.Kind == Number || c.Kind == Duration})
	}
	b.ledger.Add(int64(row.Number), b.cells)
	b.notes.Add(int64(row.Number), 0, b.cells)
	if last := b.ledger.Last(); last != nil && last.Line == int64(row.Number) {
		last.Cells = cellTexts(row)
	}
}

// refuseTotal is for when all rows have been read. It refuses notes too.
func (b *body) refuseTotal() error {
	last := b.ledger.Last()
	if last == nil || !last.IsSum || last.IsLeftOut(b.src, b.table.Stored) {
		return b.notes.Refuse(b.src, b.table.Stored)
	}
	return last.Refuse(b.src)
}

func cellTexts(row Row) []string {
	texts := make([]string, len(row.Cells))
	for i, c := range row.Cells {
		texts[i] = string(c.AppendText(nil))
	}
	return texts
}
