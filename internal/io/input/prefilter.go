package input

import (
	"context"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// list returns the files of an input that may have a row for which its prefilter is true.
func list(ctx context.Context, in *plan.Input) ([]storage.File, error) {
	if in.Content != nil {
		return []storage.File{givenFile(in)}, nil
	}
	if in.Prefilter == nil {
		return storage.List(ctx, in.Paths)
	}
	ruledOut := newRule(in, in.Prefilter, map[*plan.Expr]bool{})
	files, err := storage.ListWhere(ctx, in.Paths, func(folders []storage.Partition) bool {
		return !ruledOut(storage.File{Partitions: folders})
	})
	return slices.DeleteFunc(files, ruledOut), err
}

// term is one of the conditions that a prefilter joins by && and ||.
type term struct {
	condition *plan.Expr
	layout    plan.Columns
	columns   []decode.Converter
	program   *eval.Program // made on first use, since most terms read a file's own columns
}

// rule reports whether a file or folder is sure to have no row for which a condition is true.
type rule func(storage.File) bool

func rulesOutNothing(storage.File) bool { return false }

// newRule opens each && and || once, as lets that use each other can share one any number of times.
func newRule(in *plan.Input, e *plan.Expr, opened map[*plan.Expr]bool) rule {
	if e.Kind == plan.Call && (e.Name == "&&" || e.Name == "||") {
		if opened[e] {
			return rulesOutNothing
		}
		opened[e] = true
		left, right := newRule(in, e.Args[0], opened), newRule(in, e.Args[1], opened)
		if e.Name == "&&" {
			return func(file storage.File) bool { return left(file) || right(file) }
		}
		return func(file storage.File) bool { return left(file) && right(file) }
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

// rulesOut reports whether the term is false or null for every row of a file, or of a folder, which has no name.
// A failure rules nothing out: reading the file reports it if it matters.
func (t *term) rulesOut(file storage.File) bool {
	row := &column.Batch{Len: 1}
	for i := range t.columns {
		value := t.columns[i].OfFile(file)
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
