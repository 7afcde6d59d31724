package header

import (
	"cmp"
	"fmt"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// NameOf returns the name that a field has in a header.
func NameOf(f plan.Field) string { return cmp.Or(f.Header, f.Column.Name) }

// FieldError is a field that a file does not have. It is a mistake in the job if the first file shows it.
type FieldError struct {
	error
	Field plan.Field
}

// NewFieldError blames a field for a failure.
func NewFieldError(err error, f plan.Field) FieldError { return FieldError{err, f} }

// PlaceFields finds the cell of each of the source's fields.
func PlaceFields(src *source.File, t *Table) error {
	index := indexNames(t.Names)
	for i, f := range src.Stored {
		needed := len(t.Cells) < len(src.Fields) && src.Fields[len(t.Cells)].Column == f.Column
		place, err := t.place(src, index, f, i)
		if err != nil && (needed || f.Declared) {
			return FieldError{src.Errorf("%w", err), f}
		}
		t.Stored = append(t.Stored, place)
		if needed {
			t.Cells = append(t.Cells, place)
		}
	}
	in := src.Input
	if (!in.Declared || in.Rest) && in.CarriedWhole && !src.Peek && len(src.Fields) == len(src.Stored) {
		return refuseNewColumns(src, t)
	}
	return nil
}

func (t *Table) place(src *source.File, index nameIndex, f plan.Field, position int) (int, error) {
	switch {
	case t.Header < 0 && f.Number == 0:
		return position, nil
	case t.Header >= 0 && f.Number > len(t.Names) && mayLack(src, f):
		return -1, nil
	case t.Header >= 0 && f.Number > len(t.Names):
		return -1, fmt.Errorf("field %s is column %d, but the header has only %d: %s",
			diag.Quote(f.Column.Name), f.Number, len(t.Names), diag.Choices(t.Names))
	case f.Number > 0:
		return f.Number - 1, nil
	}
	name := NameOf(f)
	matches := index.find(name)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return -1, fmt.Errorf("both %s and %s could be field %s; give the field a column that is spelled exactly",
			diag.Quote(t.Names[matches[0]]), diag.Quote(t.Names[matches[1]]), diag.Quote(f.Column.Name))
	case mayLack(src, f):
		return -1, nil
	case !f.Declared:
		return -1, fmt.Errorf("there is no column %s, which the input's first file has; the columns found are %s",
			diag.Quote(name), diag.Choices(t.Names))
	default:
		return -1, fmt.Errorf("there is no column %s; the columns found are %s (%s)",
			diag.Quote(name), diag.Choices(t.Names), t.missingColumnAdvice(src))
	}
}

func mayLack(src *source.File, f plan.Field) bool { return f.Optional && src.Takes("optional") }

func (t *Table) missingColumnAdvice(src *source.File) string {
	advice := "give the field a column"
	if src.Takes("optional") {
		advice += ", or optional: true if only some files have it"
	}
	if src.Takes("sheet") {
		advice += ", or choose another sheet"
	}
	if src.Takes("delimiter") && len(t.Names) == 1 {
		advice = "the header is one cell, so check delimiter and quote; " + advice
	}
	if src.Takes("header") {
		advice += ", or set header: false if the file has no header"
	}
	return advice
}

// refuseNewColumns keeps a job that takes whole rows from losing the columns that only a later file has.
func refuseNewColumns(src *source.File, t *Table) error {
	known := make([]bool, len(t.Names))
	for _, place := range t.Stored {
		if 0 <= place && place < len(known) {
			known[place] = true
		}
	}
	for i, name := range t.Names[:t.Named] {
		if _, inFolder := source.FolderValue(src.Info.Partitions, source.StringField(name)); !known[i] && !inFolder {
			return src.Errorf("column %s is not in the input's first file; list the columns to read under fields, without rest", diag.Quote(name))
		}
	}
	return nil
}

// Check checks the fields of a format that has a header unless told otherwise.
func Check(in *plan.Input, mistakes *diag.List) {
	for _, f := range in.Fields {
		if f.Declared && f.Header != "" && !HasHeader(in) {
			mistakes.Addf(f.Pos, "column %s is a name, but header is false; give the column's number, from 1", diag.Quote(f.Header))
		}
		if f.Number > MaxColumns {
			mistakes.Addf(f.Pos, "column %d is past the limit of %d columns", f.Number, MaxColumns)
		}
	}
}

// MatchNames matches the fields to the columns of a format that stores their names apart from the rows.
func MatchNames(src *source.File, names []string) (*Table, error) {
	t := &Table{Names: ColumnNames(names), Named: len(names)}
	return t, PlaceFields(src, t)
}
