package input

import (
	"bytes"
	"fmt"
	"unicode"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// converter gives one field's cells their type.
type converter struct {
	in      *plan.Input
	field   plan.Field
	place   int // in a batch, or -1 if the field is only checked
	parsers [2]*cell.Parser

	texts, values *column.Vector
	zeros         []int32
	repeated      *column.Vector
}

func newConverter(in *plan.Input, field plan.Field, place int) converter {
	t := field.Column.Type
	return converter{in: in, field: field, place: place,
		texts: column.NewVector(column.StringType), values: column.NewVector(t), repeated: column.NewVector(t)}
}

func newParser(in *plan.Input, f plan.Field, semicolons bool) (*cell.Parser, error) {
	return cell.NewParser(f.Column.Type, cell.Options{Format: f.Format, Zone: f.Zone, DecimalMark: in.DecimalMark, Semicolons: semicolons})
}

func (c *converter) parser(semicolons bool) (p *cell.Parser, err error) {
	cached := &c.parsers[column.BoolInt(semicolons)]
	if *cached == nil {
		*cached, err = newParser(c.in, c.field, semicolons)
	}
	return *cached, err
}

// convert returns the values of cells, and adds a fault to r for each that has none.
func (c *converter) convert(cells *column.Vector, r *rows, keepEmpty bool) (*column.Vector, error) {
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
	parser, err := c.parser(r.semicolons)
	if err != nil {
		return nil, err
	}
	for _, failure := range parser.Column(c.values, cells) {
		r.faults = append(r.faults, cellFault(failure.Row, c.field, cells.Bytes(failure.Row), failure.Err))
	}
	return c.values, nil
}

// cellFault words the failure of a cell.Parser.
func cellFault(row int, field plan.Field, text []byte, err error) fault {
	return fault{row, field.Column.Name, "cannot read " + diag.Quote(string(text)) + ": " + err.Error() + cellAdvice(field.Column.Type, text)}
}

// cellAdvice returns the fix for a cell that is not even near its type.
func cellAdvice(t column.Type, text []byte) string {
	const spelling = "0123456789+-−.,eE'’ \t\u00a0\u2009\u202f"
	switch {
	case t.Kind == column.String || t.Kind == column.List:
		return ""
	case !bytes.ContainsFunc(text, unicode.IsDigit) || text[0] == '#': // as in #DIV/0!
		return "; list it under nulls if it means no value, or drop such rows with on_error: skip"
	case t.IsNumber() && (len(bytes.Trim(text, spelling)) > 0 || bytes.HasSuffix(text, []byte("-"))):
		return "; a number has ASCII digits, any sign in front, and no unit or brackets, so declare a string and convert it in a step"
	default:
		return ""
	}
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
		if isNull(cells.Bytes(row), nulls) {
			cells.SetNull(row)
		}
	}
}

// isNull reports whether text is one of nulls, with or without spaces around it.
func isNull(text []byte, nulls []string) bool {
	trimmed := bytes.Trim(text, " \t")
	for _, null := range nulls {
		if string(trimmed) == null || string(text) == null {
			return true
		}
	}
	return false
}

// outside returns the values of a meta or folder column for r.
func (c *converter) outside(src *source, r *rows) (*column.Vector, error) {
	if c.field.Meta && c.field.Column.Name == "_line" {
		c.values.Resize(len(r.lines))
		copy(c.values.Ints, r.lines)
		return c.values, nil
	}
	if err := c.setConstant(src.file, r.sheet); err != nil {
		return nil, src.errorf("%w", err)
	}
	c.zeros = column.Sized(c.zeros, len(r.lines))
	c.repeated.Gather(c.values, c.zeros)
	return c.repeated, nil
}

// setConstant sets c.values to the one value that a meta or folder column has throughout a file or sheet.
func (c *converter) setConstant(file storage.File, sheet string) error {
	c.values.Reset()
	folder, inFolder := folderValue(file.Partitions, c.field)
	text := folder.Value
	switch name := c.field.Column.Name; {
	case inFolder:
		if folder.Null || isNull([]byte(text), c.in.Nulls) {
			text = ""
		}
	case name == "_file":
		text = file.Name
	case name == "_path":
		text = file.Path
	default:
		text = sheet
	}
	if text == "" {
		c.values.AppendNull()
		return nil
	}
	parser, err := c.parser(false)
	if err != nil {
		return err
	}
	if err := parser.Append(c.values, []byte(validText(text))); err != nil {
		return fmt.Errorf("cannot read the folder %s as field %s: %w", diag.Quote(folder.Folder()), diag.Quote(folder.Column), err)
	}
	return nil
}

// ofFile returns the one value that the field has throughout a file, or a folder, which has no name.
// It returns nil if that takes reading the file.
func (c *converter) ofFile(file storage.File) *column.Vector {
	_, inFolder := folderValue(file.Partitions, c.field)
	named := file.Name != "" && c.field.Meta && (c.field.Column.Name == "_file" || c.field.Column.Name == "_path")
	if !inFolder && !named || c.setConstant(file, "") != nil {
		return nil
	}
	return c.values
}
