package compile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/spec"
)

// preamble starts most jobs in these tests. Of its inputs, only raw exists.
const preamble = `version: 1
params: {least: 1, dir: "a*b"}
inputs:
  a: {path: a.csv, fields: {k: string, x: int, day: date}}
  b: {path: b.csv, fields: {k: string, x: int, y: float}}
  raw: {path: raw.csv}
`

func stepJob(step string) string { return preamble + "steps:\n  s: " + step + "\n" }

// compileText compiles a job, for its first test if it has one and options.Given is set.
func compileText(t *testing.T, text string, options Options) (*plan.Plan, diag.List, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "raw.csv"), []byte("name,delay,unit price,a.b\nann,509,x,y\nbo,99,x,y\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	parsed, err := spec.Parse(filepath.Join(dir, "job.yaml"), []byte(text))
	if parsed == nil {
		t.Fatal(err)
	}
	j := job.Unseal((*job.Sealed)(parsed))
	if options.Given != nil {
		options.Given = j.Tests[0]
	}
	return Compile(t.Context(), j, options)
}

func mustCompile(t *testing.T, text string, options Options) *plan.Plan {
	t.Helper()
	p, _, err := compileText(t, text, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range slices.Concat(p.Inputs, p.Steps) {
		wantAmong(t, "table "+table.Name, ids(slices.Concat(table.Columns, table.Key)), table.Node.Columns)
		for _, n := range plan.Walk(table.Node) {
			checkNode(t, n)
		}
	}
	return p
}

func ids(columns plan.Columns) []plan.ColumnID {
	return collect(columns, func(c plan.Column) plan.ColumnID { return c.ID })
}

func orderIDs(order []plan.Ordering) []plan.ColumnID {
	return collect(order, func(o plan.Ordering) plan.ColumnID { return o.Column.ID })
}

func wantAmong(t *testing.T, what string, wanted []plan.ColumnID, columns plan.Columns) {
	t.Helper()
	for _, id := range wanted {
		if columns.Index(id) < 0 {
			t.Errorf("%s needs column %d, but has only %v", what, id, columns)
		}
	}
}

// checkNode holds a node to the rules of package plan: it reads what its inputs emit, and emits what it has.
func checkNode(t *testing.T, n *plan.Node) {
	t.Helper()
	var given, made plan.Columns
	var reads []plan.ColumnID
	for _, in := range n.Inputs {
		given = append(given, in.Columns...)
	}
	what := fmt.Sprintf("%T of %s", n.Op, n.Stage)
	switch op := n.Op.(type) {
	case *plan.Scan:
		made = fieldColumns(op.Input.Fields)
	case *plan.Values:
		made = op.Columns
	case *plan.Compute:
		for _, a := range op.Assignments {
			made, reads = append(made, a.Column), append(reads, plan.Reads(a.Expr)...)
		}
	case *plan.Filter:
		reads = plan.Reads(op.Condition)
	case *plan.Explode:
		made, reads = plan.Columns{op.Element}, plan.Reads(op.List)
	case *plan.Number:
		made = plan.Columns{op.Position}
	case *plan.Union:
		for i, in := range n.Inputs {
			types := collect(op.Sources[i], func(id plan.ColumnID) column.Type { return in.Columns[in.Columns.Index(id)].Type })
			if !slices.Equal(types, op.Columns.Types()) {
				t.Errorf("%s: input %d has types %v, want %v", what, i, types, op.Columns.Types())
			}
		}
		given, made = nil, op.Columns
	case *plan.Lookup:
		wantAmong(t, what, ids(op.Key), n.Inputs[0].Columns)
		wantAmong(t, what, ids(op.TableKey), n.Inputs[1].Columns)
	case *plan.Join:
		wantAmong(t, what, ids(op.LeftKey), n.Inputs[0].Columns)
		wantAmong(t, what, ids(op.RightKey), n.Inputs[1].Columns)
		given, reads = append(given, op.Key...), plan.Reads(op.Match)
	case *plan.Sort:
		reads = append(ids(op.Key), orderIDs(op.Order)...)
		for _, w := range op.Windows {
			wantAmong(t, what, plan.Reads(w.Arg), slices.Concat(given, made))
			if w.Aggregate != nil {
				wantAmong(t, what, plan.Reads(w.Aggregate.Args...), slices.Concat(given, made))
			}
			made = append(made, w.Column)
		}
	case *plan.Aggregate:
		reads = append(ids(op.Key), orderIDs(op.Order)...)
		for _, call := range op.Calls {
			made, reads = append(made, call.Column), append(reads, plan.Reads(call.Args...)...)
		}
	case *plan.Assert:
		reads = append(plan.Reads(op.Conditions()...), ids(op.Shown)...)
	}
	wantAmong(t, what, reads, given)
	wantAmong(t, what, ids(n.Columns), slices.Concat(given, made))
	for _, columns := range []plan.Columns{n.Columns, slices.Concat(given, made)} {
		if len(slices.Compact(slices.Sorted(slices.Values(ids(columns))))) != len(columns) {
			t.Errorf("%s repeats an ID in %v", what, columns)
		}
	}
	if n.Step == "" || n.Stage == "" {
		t.Errorf("%s lacks its step or stage", what)
	}
}

// shape spells the operations that lead to n, leaving out Compute. Further inputs stand in parentheses.
func shape(n *plan.Node) string {
	name := strings.TrimPrefix(fmt.Sprintf("%T", n.Op), "*plan.")
	switch op := n.Op.(type) {
	case *plan.Compute:
		return shape(n.Inputs[0])
	case *plan.Scan:
		return op.Input.Name
	case *plan.Values:
		return name
	case *plan.Join:
		name = string(op.Kind)
	case *plan.Aggregate:
		name += fmt.Sprint(collect(op.Calls, func(call *plan.AggregateCall) string { return call.Name }))
	case *plan.Sort:
		name += fmt.Sprint(append(op.Key.Names(), collect(op.Order, func(o plan.Ordering) string { return o.Column.Name })...))
		for _, w := range op.Windows {
			name += "+" + w.Name
		}
	}
	for _, other := range n.Inputs[1:] {
		name += "(" + shape(other) + ")"
	}
	return shape(n.Inputs[0]) + " " + name
}

func schema(columns plan.Columns) string {
	return strings.Join(collect(columns, func(c plan.Column) string { return c.Name + ":" + c.Type.String() }), " ")
}

// wantMessages compares each message with "marked text|part of the message".
func wantMessages(t *testing.T, got diag.List, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d messages, want %q:\n%v", len(got), want, got)
	}
	for i, m := range got {
		place, part, _ := strings.Cut(want[i], "|")
		marked := ""
		if m.Pos.Source != nil {
			line := []rune(strings.Split(m.Pos.Source.Text, "\n")[m.Pos.Line-1])
			marked = string(line[m.Pos.Column-1:])
		}
		if !strings.HasPrefix(marked, place) || !strings.Contains(m.Message, part) {
			t.Errorf("want %q, got\n%v", want[i], m)
		}
	}
}

func wantMistakes(t *testing.T, text string, options Options, want ...string) {
	t.Helper()
	_, _, err := compileText(t, text, options)
	var mistakes diag.List
	if !errors.As(err, &mistakes) {
		t.Fatalf("got %v, want %q", err, want)
	}
	wantMessages(t, mistakes, want...)
}
