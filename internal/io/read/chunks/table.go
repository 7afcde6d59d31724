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
		e.checkLast = t.refuseTotal
	}
	return open(e, t.Decode(t.Text.Src, t.Cells))
}

// refuseTotal looks for a label in the last rows. Only if there is one does it add up the table, in a pass of its own.
func (t Table) refuseTotal(last, atHand []byte, isAll bool) error {
	if !total.Mentions(last) {
		return nil
	}
	src, everyCell := t.Text.Src, make([]int, t.Width)
	for i := range everyCell {
		everyCell[i] = i
	}
	// The last rows may have been cut inside quotes, and reading the file finds any real failure.
	suspect, _ := t.addUp(t.inMemory(last), everyCell)
	if suspect == nil || suspect.IsLeftOut(src, t.Stored) {
		return nil
	}
	if !isAll && src.Info.Stream {
		recent, _ := t.addUp(t.inMemory(atHand), suspect.Telling)
		if suspect.HasBareLabel() || recent != nil && recent.IsLarge {
			return suspect.RefuseUnchecked(src)
		}
		return nil
	}
	rows, err := t.again(atHand, isAll)
	if err != nil {
		return err
	}
	found, err := t.addUp(rows, suspect.Telling)
	if err != nil || found == nil || !found.IsSum {
		return err
	}
	return found.Refuse(src)
}

// inMemory returns the chunks of some records, numbered as if they were the first.
func (t Table) inMemory(records []byte) *chunker {
	c := newChunker(t.Text, t.Dialect)
	c.at, c.size, c.close = bytes.NewReader(records), int64(len(records)), func() error { return nil }
	return c
}

// again returns the chunks of all rows that stay, apart from the reading that is under way.
func (t Table) again(atHand []byte, isAll bool) (*chunker, error) {
	if isAll {
		return t.inMemory(atHand), nil
	}
	text, err := textfile.Open(t.Text.Src)
	if err != nil {
		return nil, err
	}
	for text.Line < t.Text.Line {
		end, err := text.LineEnd(0)
		if err != nil {
			return nil, cmp.Or(text.Close(), err)
		}
		text.Consume(end)
	}
	return start(&ends{text: text, scanner: delimited.Scanner{Dialect: t.Dialect}})
}

// addUp reads some cells of each row as text, and returns the labelled row at the end, if any.
func (t Table) addUp(rows *chunker, cells []int) (*total.Row, error) {
	src, want := asText(t.Text.Src, len(cells))
	rows.deliver = t.Decode(src, cells)
	var ledger total.Ledger
	row := make([]total.Cell, len(cells))
	add := func(b *column.Batch) error {
		for i, line := range b.Lines[:b.Len] {
			for j, v := range b.Columns {
				row[j].Text = v.Bytes(i)
			}
			ledger.Add(line, row)
		}
		return nil
	}
	addNote := func(bad decode.BadRow) error {
		ledger.Add(bad.Line, nil)
		return nil
	}
	whole := &decode.Split{Read: func(d *decode.Decoder) error { return d.ReadAll(rows) }}
	err := decode.NewDecoder(want).Read(whole, add, addNote)
	return ledger.Last(), err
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
