package eval_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/typecheck/typechecktest"
	"mrspec/internal/plan"
)

func TestOnlyReachedPartsFail(t *testing.T) {
	table := typechecktest.NewTable(t, "n:int|s:string", "2|4", "0|x", "nil|y", "1|z 7")
	for _, c := range [][2]string{
		{"n != 0 && 4 / n > 1", "true|false|nil|true"},
		{"n == 2 && int(s) > 1", "true|false|!int(s)|false"},
		{"n != 2 || int(s) > 1", "true|true|!int(s)|true"},
		{"int(s) > 1 && false", "false|!int(s)|!int(s)|!int(s)"},
		{"n == 2 ? int(s) : div(6, n)", "4|!div(6, n), where n is 0: division by zero|nil|6"},
		{"n ?? int(s)", `2|0|!int(s), where s is "y"|1`},
		{"int(s) ?? n", "4|!int(s)|!int(s)|!int(s)"},
		{"int(s) == nil", "false|!int(s)|!int(s)|!int(s)"},
		{"try(int(s) == nil)", "false|nil|nil|nil"},
		{"div(1, n) + int(s)", "4|!division|!int(s)|!int(s)"},
		{"let v = int(s); n == 2 ? v * v : (n == 1 ? v : 0)", `16|0|0|!where s is "z 7"`},
		{"n == 7 ? 1 / 0 : 1", "1|1|1|1"},
		{"map(words(s), int(#))", `[4]|!where # is "x"|!"y"|!"z"`},
		{"map(words(s), try(int(#)))", "[4]|[null]|[null]|[null,7]"},
		{"map(1..n, int(s))", "[4,4]|[]|nil|!int(s)"},
		{`any(reverse(words(s)), int(#) > 5)`, "false|!int(#)|!int(#)|true"},
		{`all(reverse(words(s)), int(#) < 5)`, "true|!int(#)|!int(#)|false"},
	} {
		table.Expect(t, c[0], c[1])
	}
}

func TestFirstFailingRowOfAllExpressions(t *testing.T) {
	table := typechecktest.NewTable(t, "n:int", "5", "1", "0")
	results, failure := table.Program(t, "div(5, n)", "div(8, n - 1)").Run(table.Batch)
	if failure == nil || failure.Row != 1 || results[0].Ints[0] != 1 || results[1].Ints[0] != 2 {
		t.Errorf("got %v and %v, failure %v", results[0].Ints, results[1].Ints, failure)
	}
}

func TestColumnsAreNotCopied(t *testing.T) {
	table := typechecktest.NewTable(t, "s:string", " a b ")
	results, _ := table.Program(t, "s", "trim(s)[1:]", "words(s)").Run(table.Batch)
	input := table.Batch.Columns[0]
	if results[0] != input || &results[1].Data[0] != &input.Data[0] || &results[2].Elems.Data[0] != &input.Data[0] {
		t.Error("the results do not share the input's bytes")
	}
}

func TestSharedPartsAreComputedOnce(t *testing.T) {
	source := "let v0 = int(s); "
	for i := 1; i <= 100; i++ {
		source += strings.NewReplacer("new", fmt.Sprint("v", i), "old", fmt.Sprint("v", i-1)).
			Replace("let new = old % 2 == 0 ? int(string(old + 1)) : map([1], old + #)[0]; ")
	}
	table := typechecktest.NewTable(t, "s:string", "0", "1", "x")
	table.Expect(t, source+"v100", "100|101|!int(s)")
	if reads := plan.Reads(table.Check(t, source+"v100")); len(reads) != 1 {
		t.Errorf("reads %v", reads)
	}
}

func TestLiteralThatARewriteMadeBad(t *testing.T) {
	table := typechecktest.NewTable(t, "s:string", "a")
	e := *table.Check(t, "s matches s")
	e.Args = []*plan.Expr{e.Args[0], table.Check(t, `"("`)}
	if got := typechecktest.Rows(eval.New([]*plan.Expr{&e}, table.Layout), table.Batch); !strings.Contains(got[0], "bad pattern") {
		t.Errorf("got %q", got)
	}
}

func TestEachCutsBatchesThatAreTooLargeTogether(t *testing.T) {
	table := typechecktest.NewTable(t, "n:int", "40000000", "1", "40000000", "2", "70000000", "3")
	var got []int64
	failure, err := table.Program(t, `len(repeat("a", n))`).Each(table.Batch, func(part *column.Batch, results []*column.Vector) error {
		if !slices.Equal(part.Columns[0].Ints, results[0].Ints) {
			t.Errorf("rows %v gave %v", part.Columns[0].Ints, results[0].Ints)
		}
		got = append(got, results[0].Ints...)
		return nil
	})
	if err != nil || len(got) != 4 || failure == nil || failure.Row != 4 || !errors.Is(failure.Err, scalar.ErrTooLarge) {
		t.Errorf("got %v, failure %v, error %v", got, failure, err)
	}
}

var everydayExpressions = []string{
	"words(line)", `code matches "[01459]"`, `n != 9999 && code matches "^[0-9]+$"`, "n >= 400", `code != "returned"`,
	`code in ["1", "2"]`, "n * f * (1 - f)", "n * d * (1 - d)", "d > 0.05", "n / 7", "round(f * n, 2)",
	"year(day)", `truncate(day, "month")`, `formatTime(day, "%Y-%m")`, "lower(line)", `code + "-" + code`, "line[4:9]",
	`join([n, n, n], ",")`, `n > 500 ? "big" : "small"`, "filter(words(line), len(#) > 3)", `split(line, " ")[1]`,
}

func everydayTable(tb testing.TB) typechecktest.Table {
	const text = "It was the best of times, it was the worst of times, it was the age of wisdom, it was the age of foolishness"
	rows := make([]string, column.BatchRows)
	for i := range rows {
		n := i * i % 1009
		rows[i] = fmt.Sprintf("%d|0.%d|0.%02d|%d-03-17|%d|%s", n, n, n%100, 1990+n%30, n%10, text[n%20:60+n%47])
	}
	return typechecktest.NewTable(tb, "n:int|f:float|d:decimal(2)|day:date|code:string|line:string", rows...)
}

func TestRunDoesNotAllocate(t *testing.T) {
	table := everydayTable(t)
	for _, source := range everydayExpressions {
		p := table.Program(t, source)
		if allocations := testing.AllocsPerRun(2, func() { p.Run(table.Batch) }); allocations > 0 {
			t.Errorf("%s: %v allocations a batch", source, allocations)
		}
		if results, failure := p.Run(table.Batch.Slice(0, 0)); failure != nil || results[0].Len() != 0 {
			t.Errorf("%s: an empty batch gave %d rows, failure %v", source, results[0].Len(), failure)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	table := everydayTable(b)
	for _, source := range append(everydayExpressions, "try(int(line))") {
		b.Run(source, func(b *testing.B) {
			p := table.Program(b, source)
			for b.Loop() {
				p.Run(table.Batch)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*table.Batch.Len), "ns/row")
		})
	}
}
