package typed

import (
	"bytes"
	"errors"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/plan"
)

// Converter gives the values of a column the type of their field, a batch at a time.
type Converter struct {
	*Column // nil if the file lacks the field
	decode.TypedParser
	nulls []string

	// The batch in the file's type. A row with a fault holds anything.
	Stored *column.Vector
	Faults []Fault // in order

	values *column.Vector // the batch in the field's type, if that is another
	text   []byte
}

// SetUp has c read a column. It keeps c's buffers, so the field must stay the same.
func (c *Converter) SetUp(stored *Column, in *plan.Input, field plan.Field) (err error) {
	if c.values == nil {
		c.values = column.NewVector(field.Column.Type)
	}
	c.Column, c.nulls = stored, in.Nulls
	c.TypedParser, err = decode.NewTypedParser(in, field)
	return err
}

func (c *Converter) isInZone() bool { return c.Zoneless && c.Field.Zone != "" }

// IsFinal reports whether the stored values are the field's as they are.
func (c *Converter) IsFinal() bool {
	return c.Type == c.values.Type && len(c.nulls) == 0 && !c.isInZone() && !c.roundsTimes()
}

func (c *Converter) roundsTimes() bool { return c.Field.Round && c.Type.Kind == column.Timestamp }

// Convert returns Stored as a format's cells, and adds their faults to r.
func (c *Converter) Convert(r *decode.Rows) *column.Vector {
	isText := c.Type.Kind == column.String
	for row := 0; len(c.nulls) > 0 && !isText && c.Type.Kind != column.List && row < c.Stored.Len(); row++ {
		c.text = c.AppendText(c.text[:0], row)
		if decode.IsNull(c.text, c.nulls) {
			c.Stored.SetNull(row)
		}
	}
	converts := !isText && (c.Type != c.values.Type || c.isInZone() || c.roundsTimes() && len(c.Faults) > 0)
	for _, f := range c.Faults {
		// What the file's type cannot hold, the field's may. But a list's fault tells of one element only.
		if !c.isListedAsNull(f) && (!converts || c.Type.Kind == column.List || f.Reason == NotText) {
			r.Faults = append(r.Faults, decode.CellFault(f.Row, c.Field, []byte(f.Text), errors.New(f.Reason)))
		}
	}
	if !converts {
		return c.Stored
	}
	c.convert(r)
	return c.values
}

func (c *Converter) isListedAsNull(f Fault) bool {
	return c.Type.Kind != column.List && c.Type.Kind != column.String && decode.IsNull([]byte(f.Text), c.nulls)
}

func (c *Converter) convert(r *decode.Rows) {
	c.values.Reset()
	parser, inZone := c.From(c.Type), c.isInZone()
	mayRound := !c.Field.Declared && holdsFloats(c.values.Type)
	for row := range c.Stored.Len() {
		if fault := c.faultOf(row); fault == nil && c.Stored.IsNull(row) || fault != nil && c.isListedAsNull(*fault) {
			c.values.AppendNull()
			continue
		}
		c.text = c.AppendText(c.text[:0], row)
		if inZone {
			c.text = bytes.ReplaceAll(c.text, []byte("Z"), nil)
		}
		var err error
		if mayRound {
			err = checkFloats(c.Stored, row)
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

func (c *Converter) faultOf(row int) *Fault {
	if i, found := slices.BinarySearchFunc(c.Faults, row, func(f Fault, row int) int { return f.Row - row }); found {
		return &c.Faults[i]
	}
	return nil
}

// AppendText appends the value that the file has in a row of the batch.
func (c *Converter) AppendText(dst []byte, row int) []byte {
	if fault := c.faultOf(row); fault != nil {
		return append(dst, fault.Text...)
	}
	return column.AppendText(dst, c.Stored, row)
}
