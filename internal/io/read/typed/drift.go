package typed

import (
	"errors"
	"math/big"
	"strconv"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// mostFooters bounds how many further files a survey opens, so that a job over thousands still starts at once.
const mostFooters = 32

// widenTypes gives undeclared fields types that fit the later files too. A field of untyped columns has NullType.
// It opens no partition, since the job may rule that out, and leaves failures to the run.
func widenTypes(src *source.File, schema Schema, fields []plan.Field) {
	count := min(src.Later.Len(), mostFooters)
	for i := range count {
		file := src.Later.At((i+1)*src.Later.Len()/count - 1) // evenly spread, up to the last
		if file.Stream || len(file.Partitions) > 0 {
			continue
		}
		widenTo(*src, schema, file, fields)
	}
}

func widenTo(src source.File, schema Schema, file storage.File, fields []plan.Field) {
	shape := *src.Shape
	shape.Fields, shape.Stored = nil, fields
	src.Info, src.Shape = file, &shape
	roots, err := schema(&src)
	if err != nil {
		return
	}
	t, err := Match(&src, roots)
	if err != nil {
		return
	}
	for i, c := range t.Stored {
		if c != nil {
			fields[i].Column.Type = CommonType(fields[i].Column.Type, ColumnOf(c.Node).knownType())
		}
	}
}

func (c *Column) knownType() column.Type {
	if c.Untyped {
		return column.NullType
	}
	return c.Type
}

// CommonType returns a type for the values of both.
func CommonType(a, b column.Type) column.Type {
	switch {
	case a == b || b == column.NullType:
		return a
	case a == column.NullType:
		return b
	case a.Kind == column.List && b.Kind == column.List:
		return column.ListOf(CommonType(a.Elem(), b.Elem()))
	case a.IsTime() && b.IsTime():
		return column.TimestampType
	case !a.IsNumber() || !b.IsNumber():
		return column.StringType
	case a == column.FloatType || b == column.FloatType:
		return column.FloatType
	case a == column.IntType || b.Scale > a.Scale:
		return b
	default:
		return a
	}
}

// checkDrift refuses a column whose values would change their meaning in the type that other files gave its field.
func checkDrift(src *source.File, c *Column, f plan.Field) error {
	stored, wanted := c.knownType(), f.Column.Type
	for stored.Kind == column.List && wanted.Kind == column.List {
		stored, wanted = stored.Elem(), wanted.Elem()
	}
	if f.Declared || wanted == column.StringType || CommonType(stored, wanted) != column.StringType {
		return nil
	}
	return src.Errorf("column %s is %s here, but %s in the input's first file; declare its type under fields, where a string keeps both as they are",
		diag.Quote(c.Name), c.Type, f.Column.Type)
}

var errRounds = errors.New("another file has floats in this column, and a float would round this number; declare it a decimal or a string under fields")

// checkFloats fails if a float would change an int or a decimal in a row of v, or in its lists.
func checkFloats(v *column.Vector, row int) error {
	switch {
	case v.IsNull(row) || v.Type == column.FloatType:
		return nil
	case v.Type.Kind == column.List:
		for i := v.Spans[row].Start; i < v.Spans[row].End; i++ {
			if err := checkFloats(v.Elems, int(i)); err != nil {
				return err
			}
		}
		return nil
	}
	if isRounded(column.Text(v, row)) {
		return errRounds
	}
	return nil
}

// isRounded reports whether the float that is nearest to a number prints as another.
func isRounded(text string) bool {
	const sureDigits = 15 // a float keeps any number of so many
	if len(text) <= sureDigits {
		return false
	}
	x, _ := strconv.ParseFloat(text, 64)
	exact, isNumber := new(big.Rat).SetString(text)
	printed, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	return isNumber && exact.Cmp(printed) != 0
}

func holdsFloats(t column.Type) bool {
	for t.Kind == column.List {
		t = t.Elem()
	}
	return t == column.FloatType
}
