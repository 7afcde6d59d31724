// Package typechecktest lets tests check and evaluate expressions over a small table.
package typechecktest

import (
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/expr/env"
	"mrspec/internal/expr/eval"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// Table is some rows with named columns.
type Table struct {
	Layout plan.Columns
	Batch  *column.Batch
}

// NewTable reads a header such as "n:int|s:string" and rows such as "1|a". A cell "nil" is null.
func NewTable(tb testing.TB, header string, rows ...string) Table {
	tb.Helper()
	table := Table{Batch: &column.Batch{Len: len(rows)}}
	for i, field := range strings.Split(header, "|") {
		name, typeName, _ := strings.Cut(field, ":")
		t, _ := column.ParseType(typeName)
		parser, err := cell.NewParser(t, cell.Options{})
		v := column.NewVector(t)
		for row := 0; row < len(rows) && err == nil; row++ {
			if text := strings.Split(rows[row], "|")[i]; text == "nil" {
				v.AppendNull()
			} else {
				err = parser.Append(v, []byte(text))
			}
		}
		if err != nil {
			tb.Fatalf("%s: %v", field, err)
		}
		table.Layout = append(table.Layout, plan.Column{ID: plan.ColumnID(i), Name: name, Type: t})
		table.Batch.Columns = append(table.Batch.Columns, v)
	}
	return table
}

// Text returns source as the only line of a file.
func Text(source string) typecheck.Text {
	file := &diag.Source{Name: "job.yaml", Text: source}
	return typecheck.Text{Source: source, Pos: func(offset, width int) diag.Pos {
		return diag.Pos{Source: file, Line: 1, Column: offset + 1, Width: width}
	}}
}

// Scope returns a scope of the table's columns. A qualified name is a column with a dot in its name.
func (t Table) Scope(mistakes *diag.List) *typecheck.Scope {
	return &typecheck.Scope{Functions: env.Standard(), Column: func(qualifier, name string, pos diag.Pos) *plan.Expr {
		if qualifier != "" {
			name = qualifier + "." + name
		}
		if at := slices.Index(t.Layout.Names(), name); at >= 0 {
			return plan.Ref(t.Layout[at])
		}
		mistakes.Addf(pos, "unknown column %s", diag.Quote(name))
		return &plan.Expr{}
	}}
}

// Check returns an expression that must have no mistakes.
func (t Table) Check(tb testing.TB, source string) *plan.Expr {
	tb.Helper()
	var mistakes diag.List
	e := typecheck.Expression(Text(source), t.Scope(&mistakes), &mistakes)
	if len(mistakes) > 0 {
		tb.Fatal(mistakes)
	}
	return e
}

// Program returns a program for the expressions.
func (t Table) Program(tb testing.TB, sources ...string) *eval.Program {
	tb.Helper()
	var exprs []*plan.Expr
	for _, source := range sources {
		exprs = append(exprs, t.Check(tb, source))
	}
	return eval.New(exprs, t.Layout)
}

// Eval returns the rows of an expression, as Rows does.
func (t Table) Eval(tb testing.TB, source string) []string {
	tb.Helper()
	return Rows(t.Program(tb, source), t.Batch)
}

// Rows prints each row of a program's first result: "nil" for null, and "error: …" where it fails.
func Rows(p *eval.Program, b *column.Batch) []string {
	var rows []string
	for len(rows) < b.Len {
		rest := b.Slice(len(rows), b.Len)
		results, failure := p.Run(rest)
		for row := range rest.Len {
			if failure != nil && row == failure.Row {
				rows = append(rows, "error: "+failure.Err.Error())
				break
			}
			if results[0].IsNull(row) {
				rows = append(rows, "nil")
			} else {
				rows = append(rows, column.Text(results[0], row))
			}
		}
	}
	return rows
}

// Expect compares the rows of an expression with want, which is cut at "|". "!text" stands for an error that holds text.
func (t Table) Expect(tb testing.TB, source, want string) {
	tb.Helper()
	got := t.Eval(tb, source)
	if !slices.EqualFunc(got, strings.Split(want, "|"), func(got, want string) bool {
		part, fails := strings.CutPrefix(want, "!")
		return got == want || fails && strings.HasPrefix(got, "error: ") && strings.Contains(got, part)
	}) {
		tb.Errorf("%s\n got %s\nwant %s", diag.Shorten(source), strings.Join(got, "|"), want)
	}
}
