package decode

import (
	"bytes"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

// Converter gives one field's cells their type.
type Converter struct {
	in      *plan.Input
	field   plan.Field
	place   int // in a batch, or -1 if the field is only checked
	parsers [2]*cell.Parser

	texts, values *column.Vector
	zeros         []int32
	repeated      *column.Vector
}

// NewConverter returns the converter of a field that has this place in a batch, or -1.
func NewConverter(in *plan.Input, field plan.Field, place int) Converter {
	t := field.Column.Type
	return Converter{in: in, field: field, place: place,
		texts: column.NewVector(column.StringType), values: column.NewVector(t), repeated: column.NewVector(t)}
}

// NewParser returns the parser of a field's cells, in a file that is delimited by ";" or not.
func NewParser(in *plan.Input, f plan.Field, semicolons bool) (*cell.Parser, error) {
	return cell.NewParser(f.Column.Type, cell.Options{
		Format: f.Format, Zone: f.Zone, Unit: f.Unit, Round: f.Round, DecimalMark: in.DecimalMark, Semicolons: semicolons || f.PointMayGroup,
	})
}

func (c *Converter) parser(semicolons bool) (p *cell.Parser, err error) {
	cached := &c.parsers[column.BoolInt(semicolons)]
	if *cached == nil {
		*cached, err = NewParser(c.in, c.field, semicolons)
	}
	return *cached, err
}

// convert returns the values of cells, and adds a fault to r for each that has none.
func (c *Converter) convert(cells *column.Vector, r *Rows, keepEmpty bool) (*column.Vector, error) {
	if cells.Type.Kind != column.String {
		return cells, nil
	}
	if len(c.in.Nulls) > 0 {
		markNulls(cells, c.in.Nulls)
	}
	if c.field.Column.Type.Kind == column.String {
		if !keepEmpty {
			markEmpty(cells)
		}
		return cells, nil
	}
	parser, err := c.parser(r.Semicolons)
	if err != nil {
		return nil, err
	}
	for _, failure := range parser.Column(c.values, cells) {
		r.Faults = append(r.Faults, CellFault(failure.Row, c.field, cells.Bytes(failure.Row), failure.Err))
	}
	if c.field.Guessed && c.field.Column.Type.IsNumber() {
		c.refuseCodes(cells, r)
	}
	return c.values, nil
}

func markEmpty(cells *column.Vector) {
	for row, s := range cells.Spans {
		if s.Start == s.End {
			cells.SetNull(row)
		}
	}
}

func markNulls(cells *column.Vector, nulls []string) {
	for row := range cells.Spans {
		if IsNull(cells.Bytes(row), nulls) {
			cells.SetNull(row)
		}
	}
}

// IsNull reports whether text is one of nulls, with or without spaces around it.
func IsNull(text []byte, nulls []string) bool {
	trimmed := bytes.Trim(text, " \t")
	for _, null := range nulls {
		if string(trimmed) == null || string(text) == null {
			return true
		}
	}
	return false
}

// OfCell returns the value of one cell, or nil if it cannot be read, whatever the file's delimiter.
func (c *Converter) OfCell(text string) *column.Vector {
	for _, semicolons := range []bool{false, true} {
		r := Rows{Semicolons: semicolons}
		c.texts.Reset()
		c.texts.AppendString(text)
		if value, err := c.convert(c.texts, &r, false); err == nil && len(r.Faults) == 0 {
			return value
		}
	}
	return nil
}

// Column returns the field's column.
func (c *Converter) Column() plan.ColumnID { return c.field.Column.ID }
