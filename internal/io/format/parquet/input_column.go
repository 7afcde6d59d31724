package parquet

import (
	"bytes"
	"errors"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/plan"
)

// inputColumn reads one field of a row group.
type inputColumn struct {
	*Column // nil if the file lacks the field
	decode.TypedParser
	nulls  []string
	reader *Reader

	stored *column.Vector // the batch in the file's type, once it has been taken
	faults []Fault
	values *column.Vector // the batch in the field's type, if that is another
	whole  *column.Vector // stored or values, unless the reader's own are final
	picked *column.Vector
	text   []byte
}

func (c *inputColumn) setUp(stored *Column, in *plan.Input, field plan.Field) (err error) {
	if c.reader == nil {
		c.reader, c.values = &Reader{}, column.NewVector(field.Column.Type)
	}
	c.Column, c.nulls = stored, in.Nulls
	c.TypedParser, err = decode.NewTypedParser(in, field)
	return err
}

func (c *inputColumn) isInZone() bool { return c.Zoneless && c.Field.Zone != "" }

// isFinal reports whether the stored values are the field's as they are.
func (c *inputColumn) isFinal() bool {
	return c.Type == c.values.Type && len(c.nulls) == 0 && !c.isInZone()
}

// take returns some rows of the batch, or with nil all, as a format's cells.
func (c *inputColumn) take(rows []int32) (_ *column.Vector, err error) {
	switch {
	case c.whole == nil:
		c.stored, err = c.reader.Take(rows)
		return c.stored, err
	case rows == nil:
		return c.whole, nil
	}
	if c.picked == nil || c.picked.Type != c.whole.Type {
		c.picked = column.NewVector(c.whole.Type)
	}
	c.picked.Gather(c.whole, rows)
	return c.picked, nil
}

// next moves on to a batch of so many rows, and adds their faults to r.
func (c *inputColumn) next(r *decode.Rows, count int) (err error) {
	c.whole = nil
	c.faults, err = c.reader.Next(count)
	if err != nil || c.isFinal() && len(c.faults) == 0 {
		return err
	}
	c.stored, err = c.reader.Take(nil)
	if err != nil {
		return err
	}
	isText, inZone := c.Type.Kind == column.String, c.isInZone()
	for row := 0; len(c.nulls) > 0 && !isText && c.Type.Kind != column.List && row < count; row++ {
		c.text = c.appendText(c.text[:0], row)
		if decode.IsNull(c.text, c.nulls) {
			c.stored.SetNull(row)
		}
	}
	converts := !isText && (c.Type != c.values.Type || inZone)
	// What the file's type cannot hold, the field's may. But a list's fault tells of one element only.
	if !converts || c.Type.Kind == column.List {
		for _, f := range c.faults {
			if !c.stored.IsNull(f.Row) {
				r.Faults = append(r.Faults, decode.CellFault(f.Row, c.Field, []byte(f.Text), errors.New(f.Reason)))
			}
		}
	}
	c.whole = c.stored
	if converts {
		c.convert(r, inZone)
		c.whole = c.values
	}
	return nil
}

func (c *inputColumn) convert(r *decode.Rows, inZone bool) {
	c.values.Reset()
	parser := c.From(c.Type)
	mayRound := !c.Field.Declared && holdsFloats(c.values.Type)
	for row := range c.stored.Len() {
		if c.stored.IsNull(row) {
			c.values.AppendNull()
			continue
		}
		c.text = c.appendText(c.text[:0], row)
		if inZone {
			c.text = bytes.ReplaceAll(c.text, []byte("Z"), nil)
		}
		var err error
		if mayRound {
			err = checkFloats(c.stored, row)
		}
		if err == nil {
			err = parser.Append(c.values, c.text)
		}
		if err != nil {
			c.values.AppendNull()
			r.Faults = append(r.Faults, decode.CellFault(row, c.Field, c.text, err))
		}
	}
}

// appendText appends the value that the file has in a row of the batch.
func (c *inputColumn) appendText(dst []byte, row int) []byte {
	if i, found := slices.BinarySearchFunc(c.faults, row, func(f Fault, row int) int { return f.Row - row }); found {
		return append(dst, c.faults[i].Text...)
	}
	return column.AppendText(dst, c.stored, row)
}
