package parquet

import (
	"bytes"
	"errors"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
)

// inputColumn reads one field of a row group.
type inputColumn struct {
	*Column
	decode.TypedParser
	nulls  []string
	reader *Reader // nil if the file lacks the field

	stored *column.Vector // the batch, in the file's type
	faults []Fault
	values *column.Vector // the batch in the field's type, if that is another
	text   []byte
}

// read returns the next rows as a format's cells, and adds their faults to r.
func (c *inputColumn) read(r *decode.Rows, count int) (_ *column.Vector, err error) {
	c.faults, err = c.reader.Read(c.stored, count)
	if err != nil {
		return nil, err
	}
	isText, inZone := c.Type.Kind == column.String, c.Zoneless && c.Field.Zone != ""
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
	if converts {
		c.convert(r, inZone)
		return c.values, nil
	}
	return c.stored, nil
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
