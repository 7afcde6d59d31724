package chunks

import (
	"bytes"
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/total"
	"mrspec/internal/plan"
)

// Table is a text whose rows have cells, and may end in a total.
type Table struct {
	Text    *textfile.Text
	Dialect delimited.Dialect
	Width   int   // how many cells every good row has
	Cells   []int // for each of the source's fields, its cell, or -1
	Stored  []int // the same for its stored fields
	// Decode returns what fills the fields of src from these cells.
	Decode func(src *source.File, cells []int) DecodeRecords
}

// Open returns a splitter for what has not been consumed. It closes the text if it fails.
func (t Table) Open() (decode.Splitter, error) {
	e := &ends{text: t.Text, scanner: delimited.Scanner{Dialect: t.Dialect}}
	if total.IsSought(t.Text.Src.Input) {
		e.check = func(end tableEnd) error {
			return cmp.Or(t.refuseTotal(end), t.refuseNotes(end), t.refuseInnerTotal(end))
		}
	}
	return open(e, t.Decode(t.Text.Src, t.Cells))
}

// refuseTotal looks for a label in the last rows. Only if there is one does it add up the table, in a pass of its own.
func (t Table) refuseTotal(end tableEnd) error {
	if !total.Mentions(end.last) {
		return nil
	}
	src := t.Text.Src
	// The last rows may have been cut inside quotes, and reading the file finds any real failure.
	suspect, _ := t.addUp(t.inMemory(end.last), t.everyCell())
	if suspect == nil || suspect.IsLeftOut(src, t.Stored) {
		return nil
	}
	if !end.isAll && src.Info.Stream {
		recent, _ := t.addUp(t.inMemory(end.atHand), suspect.Telling)
		if suspect.HasBareLabel() || recent != nil && recent.IsLarge {
			return suspect.RefuseUnchecked(src)
		}
		return nil
	}
	rows, err := t.again(end)
	if err != nil {
		return err
	}
	found, err := t.addUp(rows, suspect.Telling)
	if err != nil || found == nil || !found.IsSum {
		return err
	}
	return found.Refuse(src)
}

// refuseNotes cuts the last rows into cells only if a line among them starts as a note does.
func (t Table) refuseNotes(end tableEnd) error {
	labelled := false
	for line := range bytes.Lines(end.last) {
		labelled = labelled || total.IsNote(bytes.TrimLeft(line, `"`+t.Dialect.Delimiter))
	}
	if !labelled {
		return nil
	}
	var notes total.Notes
	_ = t.eachRow(t.inMemory(end.last), t.everyCell(), func(line int64, cells []total.Cell) error { // reading the file finds any failure
		wraps := 0
		for _, c := range cells {
			wraps += bytes.Count(c.Text, []byte{'\n'})
		}
		notes.Add(line, wraps, cells)
		return nil
	})
	return notes.Refuse(t.Text.Src, t.Stored)
}

// mostSearched is the size of the largest file that is read once more for totals among its rows.
const mostSearched = 64 << 20

// refuseInnerTotal is for a table whose total skip drops. If it was joined from several files, the others' totals remain.
func (t Table) refuseInnerTotal(end tableEnd) error {
	src := t.Text.Src
	if !total.Mentions(end.dropped) || !end.isAll && (src.Info.Stream || src.Info.Size > mostSearched) {
		return nil
	}
	dropped, _ := t.addUp(t.inMemory(end.dropped), t.everyCell())
	if dropped == nil || !t.holds(end, []byte(dropped.Label)) {
		return nil
	}
	rows, err := t.again(end)
	if err != nil {
		return err
	}
	var ledger total.Ledger
	return t.eachRow(rows, t.everyCell(), func(line int64, cells []total.Cell) error {
		ledger.Add(line, cells)
		if row := ledger.Last(); row != nil && row.Line == line && row.IsSum && row.Label == dropped.Label && !row.IsLeftOut(src, t.Stored) {
			return row.RefuseInner(src)
		}
		return nil
	})
}

// holds reports whether the rows that stay have some text, which is much quicker than adding them up. It leaves failures to the reading.
func (t Table) holds(end tableEnd, text []byte) (found bool) {
	rows, err := t.again(end)
	if err != nil {
		return false
	}
	rows.deliver = func(_ *decode.Decoder, records []byte, _ int64) error {
		found = found || bytes.Contains(records, text)
		return nil
	}
	_ = decode.NewDecoder(nil).ReadAll(rows)
	return found
}

func (t Table) everyCell() []int {
	cells := make([]int, t.Width)
	for i := range cells {
		cells[i] = i
	}
	return cells
}

// inMemory returns the chunks of some records, numbered as if they were the first.
func (t Table) inMemory(records []byte) *chunker {
	c := newChunker(t.Text, t.Dialect)
	c.at, c.size, c.close = bytes.NewReader(records), int64(len(records)), func() error { return nil }
	return c
}

// again returns the chunks of all rows that stay, apart from the reading that is under way.
func (t Table) again(end tableEnd) (*chunker, error) {
	if end.isAll {
		return t.inMemory(end.atHand), nil
	}
	text, err := textfile.Open(t.Text.Src)
	if err != nil {
		return nil, err
	}
	for text.Line < t.Text.Line {
		lineEnd, err := text.LineEnd(0)
		if err != nil {
			return nil, cmp.Or(text.Close(), err)
		}
		text.Consume(lineEnd)
	}
	return start(&ends{text: text, scanner: delimited.Scanner{Dialect: t.Dialect}})
}

// addUp adds up some cells of each row, and returns the labelled row at the end, if any.
func (t Table) addUp(rows *chunker, cells []int) (*total.Row, error) {
	var ledger total.Ledger
	err := t.eachRow(rows, cells, func(line int64, row []total.Cell) error {
		ledger.Add(line, row)
		return nil
	})
	return ledger.Last(), err
}

// eachRow reads some cells of each row as text. A bad row has none.
func (t Table) eachRow(rows *chunker, cells []int, visit func(line int64, row []total.Cell) error) error {
	src, want := asText(t.Text.Src, len(cells))
	rows.deliver = t.Decode(src, cells)
	row := make([]total.Cell, len(cells))
	add := func(b *column.Batch) error {
		for i, line := range b.Lines[:b.Len] {
			for j, v := range b.Columns {
				row[j].Text = v.Bytes(i)
			}
			if err := visit(line, row); err != nil {
				return err
			}
		}
		return nil
	}
	whole := &decode.Split{Read: func(d *decode.Decoder) error { return d.ReadAll(rows) }}
	return decode.NewDecoder(want).Read(whole, add, func(bad decode.BadRow) error { return visit(bad.Line, nil) })
}

// asText returns a source like src with some fields of text, which no bad row stops.
func asText(src *source.File, fields int) (*source.File, plan.Columns) {
	plain, in := *src, *src.Input
	in.SkipBadRows, in.Nulls = true, nil
	plain.Input, plain.Shape = &in, &source.Shape{FormatName: src.FormatName, KeepsEmpty: true, Stored: src.Stored}
	var want plan.Columns
	for i := range fields {
		f := source.StringField("")
		f.Column.ID = plan.ColumnID(i + 1)
		plain.Fields, want = append(plain.Fields, f), append(want, f.Column)
	}
	return &plain, want
}
