package input

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// leavesOut reports whether a row with these cells is skipped as bad, or fails the prefilter.
func leavesOut(src *source.File, cells []string) bool {
	in, values := src.Input, map[plan.ColumnID]*column.Vector{}
	for i, f := range src.Stored {
		converter := decode.NewConverter(in, f, 0)
		value := converter.OfCell(cells[i])
		switch {
		case value == nil && f.Declared && in.SkipBadRows:
			return true
		case value != nil && (value.IsNull(0) || !f.Column.Type.IsNumber()): // a number depends on the file's delimiter
			values[f.Column.ID] = value
		}
	}
	return in.Prefilter != nil && newRule(in, in.Prefilter, map[*plan.Expr]bool{})(func(c *decode.Converter) *column.Vector { return values[c.Column()] })
}

// term is one of the conditions that a prefilter joins by && and ||.
type term struct {
	condition *plan.Expr
	layout    plan.Columns
	columns   []decode.Converter
	program   *eval.Program // made on first use, since most terms read a file's own columns
}

// known returns the one value that a field has in some rows, or nil.
type known func(*decode.Converter) *column.Vector

// rule reports whether a condition is sure to be true for none of those rows.
type rule func(known) bool

func rulesOutNothing(known) bool { return false }

// newRule opens each && and || once, as lets that use each other can share one any number of times.
func newRule(in *plan.Input, e *plan.Expr, opened map[*plan.Expr]bool) rule {
	if e.Kind == plan.Call && (e.Name == "&&" || e.Name == "||") {
		if opened[e] {
			return rulesOutNothing
		}
		opened[e] = true
		left, right := newRule(in, e.Args[0], opened), newRule(in, e.Args[1], opened)
		if e.Name == "&&" {
			return func(rows known) bool { return left(rows) || right(rows) }
		}
		return func(rows known) bool { return left(rows) && right(rows) }
	}
	t := &term{condition: e}
	for _, id := range plan.Reads(e) {
		i := slices.IndexFunc(in.Fields, func(f plan.Field) bool { return f.Column.ID == id })
		if i < 0 {
			return rulesOutNothing
		}
		t.layout = append(t.layout, in.Fields[i].Column)
		t.columns = append(t.columns, decode.NewConverter(in, in.Fields[i], len(t.columns)))
	}
	return t.rulesOut
}

// rulesOut reports whether the term is false or null for all the rows.
// A failure rules nothing out: reading the file reports it if it matters.
func (t *term) rulesOut(rows known) bool {
	row := &column.Batch{Len: 1}
	for i := range t.columns {
		value := rows(&t.columns[i])
		if value == nil {
			return false
		}
		row.Columns = append(row.Columns, value)
	}
	if t.program == nil {
		t.program = eval.New([]*plan.Expr{t.condition}, t.layout)
	}
	results, failure := t.program.Run(row)
	return failure == nil && (results[0].IsNull(0) || results[0].Ints[0] == 0)
}
