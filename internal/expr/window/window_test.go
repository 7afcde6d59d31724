package window_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/aggregate"
	"mrspec/internal/expr/env"
	"mrspec/internal/expr/eval"
	"mrspec/internal/expr/window"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

var layout = plan.Columns{
	{ID: 1, Name: "x", Type: column.IntType}, {ID: 2, Name: "s", Type: column.StringType},
	{ID: 3, Name: "day", Type: column.DateType}, {ID: 4, Name: "at", Type: column.TimestampType},
}

// compile makes the windows of an expression over layout. The last one is the expression's value.
// A bare aggregate runs, so that its value for the whole key is in the last row.
func compile(text string, order plan.Column) (*plan.Sort, error) {
	sort, mistakes := &plan.Sort{Order: []plan.Ordering{{Column: order}}}, diag.List{}
	add := func(w plan.Window, err error) *plan.Expr {
		if err != nil {
			mistakes.Addf(diag.Pos{}, "%v", err)
			return &plan.Expr{}
		}
		w.Column.ID = plan.ColumnID(100 + len(sort.Windows))
		sort.Windows = append(sort.Windows, w)
		return plan.Ref(w.Column)
	}
	scope := &typecheck.Scope{Functions: env.Standard()}
	scope.Column = func(_, name string, _ diag.Pos) *plan.Expr {
		return plan.Ref(layout[slices.Index(layout.Names(), name)])
	}
	scope.Group = func(call typecheck.GroupCall) *plan.Expr {
		var args []*plan.Expr
		for _, arg := range call.Args {
			args = append(args, arg.Check(scope))
		}
		switch {
		case call.Aggregate != nil:
			resolved, _ := call.Aggregate.Resolve(args)
			resolved.Source = call.Source
			return add(window.Running(resolved, resolved.Column), nil)
		case call.Window.Framed:
			inner := sort.Windows[len(sort.Windows)-1]
			sort.Windows = sort.Windows[:len(sort.Windows)-1]
			return add(call.Window.Resolve(inner.Aggregate, args[1:], sort.Order))
		}
		return add(call.Window.Resolve(nil, args, sort.Order))
	}
	e := typecheck.Expression(typecheck.Text{Source: text, Pos: func(int, int) diag.Pos { return diag.Pos{} }}, scope, &mistakes)
	if e.Kind != plan.ColumnRef {
		add(plan.Window{Name: "lag", Column: plan.Column{Type: e.Type}, Arg: e}, nil) // by no rows
	}
	return sort, mistakes.Err()
}

func mustCompile(t testing.TB, text string, order plan.Column) *plan.Sort {
	sort, err := compile(text, order)
	if err != nil {
		t.Fatal(err)
	}
	return sort
}

// run pushes rows in batches of one size, and returns the emitted rows.
func run(sort *plan.Sort, rows *column.Batch, marks []column.Mark, size int, memory int64) (*column.Batch, error) {
	types := layout.Types()
	for _, w := range sort.Windows {
		types = append(types, w.Column.Type)
	}
	out, piece := column.NewBatch(types), column.NewBatch(layout.Types())
	o := window.New(sort, layout, memory, func(b *column.Batch) error {
		out.AppendRows(b, 0, b.Len)
		return nil
	})
	o.Start(0)
	for from := 0; from < rows.Len; from += size {
		piece.Reset()
		piece.AppendRows(rows, from, min(from+size, rows.Len))
		if err := o.Push(piece, marks[from:from+piece.Len]); err != nil {
			return out, err
		}
	}
	return out, o.Finish()
}

func texts(b *column.Batch) (rows []string) {
	for row := range b.Len {
		var text []byte
		for _, v := range b.Columns {
			text = append(column.AppendJSON(text, v, row), ' ')
		}
		rows = append(rows, string(text))
	}
	return rows
}

// randomRows returns keys whose rows are sorted by day and by at, in one direction, with nulls last.
func randomRows(r *rand.Rand, count, keyRows int) (*column.Batch, []column.Mark) {
	b, marks := column.NewBatch(layout.Types()), make([]column.Mark, count)
	day, direction, null := int64(0), int64(r.IntN(2)*2-1), false
	for b.Len = 0; b.Len < count; b.Len++ {
		if b.Len == 0 || r.IntN(keyRows) == 0 {
			marks[b.Len], day, null = column.NewKey, r.Int64N(9), false
		} else if step := r.Int64N(4); step > 0 && !null {
			marks[b.Len], day, null = column.NewOrder, day+direction*step, r.IntN(keyRows) == 0
		}
		b.Columns[0].AppendInt(r.Int64N(9))
		b.Columns[1].AppendString(strings.Repeat("ab"[r.IntN(2):], r.IntN(3)))
		b.Columns[2].AppendInt(day)
		b.Columns[3].AppendInt(day * column.MicrosPerDay)
		for i, v := range b.Columns {
			if i < 2 && r.IntN(8) == 0 || i >= 2 && null {
				v.SetNull(b.Len)
			}
		}
	}
	return b, marks
}

// reference adds the windows one after another, looking at all rows for each.
func reference(sort *plan.Sort, rows *column.Batch, marks []column.Mark) *column.Batch {
	b, columns := rows.Slice(0, rows.Len), slices.Clone(layout)
	for _, w := range sort.Windows {
		exprs := []*plan.Expr{w.Arg}
		if w.Aggregate != nil {
			exprs = w.Aggregate.Args
		} else if w.Arg == nil {
			exprs = nil
		}
		args, _ := eval.New(exprs, columns).Run(b)
		out := column.NewVector(w.Column.Type)
		for row := range b.Len {
			appendReference(out, w, args, b.Columns[2], marks, row)
		}
		b.Columns, columns = append(b.Columns, out), append(columns, w.Column)
	}
	return b
}

func appendReference(out *column.Vector, w plan.Window, args []*column.Vector, days *column.Vector, marks []column.Mark, row int) {
	first, end, tie := row, row+1, row
	for marks[first] != column.NewKey {
		first--
	}
	for end < len(marks) && marks[end] != column.NewKey {
		end++
	}
	for marks[tie] == column.Tie {
		tie--
	}
	switch w.Name {
	case "rowNumber":
		out.AppendInt(int64(row - first + 1))
	case "rank":
		out.AppendInt(int64(tie - first + 1))
	case "denseRank":
		out.AppendInt(int64(1 + strings.Count(string(marks[first:row+1]), string(rune(column.NewOrder)))))
	case "lag", "lead":
		source := row - int(w.Count)
		if w.Name == "lead" {
			source = row + int(min(w.Count, 1000))
		}
		if first <= source && source < end {
			out.AppendRow(args[0], source)
		} else {
			out.AppendNull()
		}
	default:
		for w.Name == "moving" && !inFrame(w, days, first, row) {
			first++
		}
		a, result := aggregate.New(w.Aggregate), column.NewVector(out.Type)
		a.Grow(1)
		a.Add(make([]uint32, row+1-first), (&column.Batch{Columns: args}).Slice(first, row+1).Columns, 0)
		a.Result(result)
		out.AppendRow(result, 0)
	}
}

func inFrame(w plan.Window, days *column.Vector, earlier, row int) bool {
	if w.Unit == "" {
		return int64(row-earlier) < w.Count
	}
	if days.IsNull(row) {
		return days.IsNull(earlier)
	}
	hours := map[string]float64{"hour": 1, "day": 24, "week": 168}[w.Unit] * float64(w.Count)
	return 24*math.Abs(float64(days.Ints[row]-days.Ints[earlier])) < hours
}

func TestWindowsMatchTheReference(t *testing.T) {
	for _, text := range []string{
		"rowNumber() + rank() + denseRank()", "lag(s)", "lag(x, 0) + lead(x, 0)", "lag(x, 7)", "lead(s)", "lead(x, 7)",
		"lag(x, 9223372036854775807) ?? lead(x, 9223372036854775807)", "lead(lag(lead(s, 2)), 3)", "running(sum(lead(x) + rank()))",
		"lead(running(collect(s)), 2)", "running(count())", "running(min(s))", "running(median(x))", "running(collectDistinct(s))",
		"moving(count(), 3)", "moving(avg(x), 1)", "moving(maxBy(s, x), 5)", "moving(sum(x), 9223372036854775807)",
		`moving(sum(x), 3, "day")`, `moving(collect(x), 1, "week")`, `moving(countDistinct(x), 25, "hours")`, `moving(first(x), 1, "hour")`,
		`moving(count(), 9223372036854775807, "week")`,
	} {
		for seed := range uint64(30) {
			r := rand.New(rand.NewPCG(seed, 3))
			sort := mustCompile(t, text, layout[2+seed%2])
			rows, marks := randomRows(r, r.IntN(90), 1+r.IntN(40))
			want := texts(reference(sort, rows, marks))
			for _, size := range []int{1, 2 + r.IntN(9), 100} {
				if got, err := run(sort, rows, marks, size, 1<<20); err != nil || !slices.Equal(texts(got), want) {
					t.Fatalf("%s, seed %d, batches of %d: %v\ngot  %q\nwant %q", text, seed, size, err, texts(got), want)
				}
			}
		}
	}
}

func TestFailuresDoNotDependOnBatches(t *testing.T) {
	for text, want := range map[string]string{
		"div(1, lead(div(1, rowNumber() - 40), 3) + 1)": "zero",
		"running(sum(x * 100000000000000000))":          "overflow",
		"running(median(x))":                            "--memory",
		"running(countDistinct(rowNumber()))":           "--memory",
		"moving(max(s), 1000)":                          "--memory",
		"lag(s, 1000)":                                  "--memory",
		"lead(s, 1000)":                                 "--memory",
	} {
		sort := mustCompile(t, text, layout[2])
		rows, marks := randomRows(rand.New(rand.NewPCG(1, 4)), 300, 1<<30)
		whole, wholeErr := run(sort, rows, marks, 300, 4000)
		if wholeErr == nil || !strings.Contains(wholeErr.Error(), want) {
			t.Fatalf("%s: got %v, want a mention of %s", text, wholeErr, want)
		}
		for size := 1; size < 50; size++ {
			if got, err := run(sort, rows, marks, size, 4000); fmt.Sprint(err) != wholeErr.Error() || !slices.Equal(texts(got), texts(whole)) {
				t.Fatalf("%s in batches of %d: %v after %d rows; want %v after %d", text, size, err, got.Len, wholeErr, whole.Len)
			}
		}
	}
}

func TestHotKeyNeedsLittleMemory(t *testing.T) {
	const text = `running(sum(x)) + running(countDistinct(x)) + moving(countDistinct(rowNumber()), 9) + moving(median(x), 9) +
		len(lag(s, 9) + lead(s, 9) + running(last(s)) + moving(min(s), 9)) + len(moving(collect(s), 9))`
	rows, marks := randomRows(rand.New(rand.NewPCG(1, 5)), column.BatchRows, 1<<30)
	o := window.New(mustCompile(t, text, layout[2]), layout, 1<<20, func(*column.Batch) error { return nil })
	o.Start(0)
	heapAfter := func(batches int) int64 {
		for range batches {
			if err := o.Push(rows, marks); err != nil {
				t.Fatal(err)
			}
			marks[0] = column.NewOrder
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	if early, late := heapAfter(10), heapAfter(150); late-early > 512<<10 {
		t.Errorf("the heap grew by %d bytes", late-early)
	}
	runtime.KeepAlive(o)
}

func TestStretchContinuesAKey(t *testing.T) {
	sort := mustCompile(t, "rowNumber() * 100 + rank()", layout[2])
	if !window.Splittable(&plan.Sort{Windows: sort.Windows[:2]}) || window.Splittable(mustCompile(t, "denseRank()", layout[2])) {
		t.Error("only rowNumber and rank can be split")
	}
	var got []int64
	o := window.New(sort, layout, 1<<20, func(b *column.Batch) error {
		got = append(got, b.Columns[len(b.Columns)-1].Ints...)
		return nil
	})
	rows, _ := randomRows(rand.New(rand.NewPCG(1, 6)), 4, 1)
	o.Start(10)
	if err := o.Push(rows, []column.Mark{column.NewKey, column.Tie, column.NewOrder, column.NewKey}); err != nil || !slices.Equal(got, []int64{1111, 1211, 1313, 101}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestResolveMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"rank(x)": "rank()", "lag(x, x)": "constant", "lead(x, -1)": "0 or more", "moving(sum(x), 0)": "1 or more",
		"moving(sum(x))": "moving(aggregate, n", `moving(sum(x), 1, "month")`: "fixed length",
		`moving(sum(x), 1, "dey")`: `"day"`, `moving(sum(x), 1, "day")`: "date or a timestamp",
	} {
		if _, err := compile(text, layout[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a mention of %s", text, err, want)
		}
	}
}

func TestDocExamples(t *testing.T) {
	rows, _ := randomRows(rand.New(rand.NewPCG(1, 7)), 4, 1)
	rows.Columns[0] = &column.Vector{Type: column.IntType, Ints: []int64{1, 2, 2, 5}}
	for _, f := range env.Standard().All() {
		if f.Window != nil && f.Window.Formula != "" {
			continue // the compiler completes it, and the command's scripts have its example
		}
		if f.Scalar != nil {
			continue
		}
		out, err := run(mustCompile(t, f.Example, layout[0]), rows, []column.Mark{column.NewKey, column.NewOrder, column.Tie, column.NewOrder}, 4, 1<<20)
		var got []string
		for row := range out.Len {
			got = append(got, column.Text(out.Columns[len(out.Columns)-1], row))
		}
		if f.Aggregate != nil {
			got = got[3:]
		}
		if err != nil || strings.Join(got, ", ") != f.Result {
			t.Errorf("%s gives %v, %v; want %s", f.Example, got, err, f.Result)
		}
	}
}

func BenchmarkPush(b *testing.B) {
	for _, text := range []string{"rank()", "lag(x)", "lead(x)", "running(sum(x))", "moving(avg(x), 7)", "moving(max(x), 999)", "moving(median(x), 999)"} {
		for _, keyRows := range []int{3, 1 << 30} {
			rows, marks := randomRows(rand.New(rand.NewPCG(1, 8)), column.BatchRows, keyRows)
			b.Run(fmt.Sprint(text, keyRows), func(b *testing.B) {
				o := window.New(mustCompile(b, text, layout[2]), layout, 1<<30, func(*column.Batch) error { return nil })
				for done := 0; done < b.N; done += rows.Len {
					if err := o.Push(rows, marks); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
