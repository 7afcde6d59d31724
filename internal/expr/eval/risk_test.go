package eval_test

import (
	"testing"

	"mrspec/internal/expr/eval"
	"mrspec/internal/lang/typecheck/typechecktest"
)

func TestCanFail(t *testing.T) {
	table := typechecktest.NewTable(t, "n:int|d:decimal(2)|f:float|s:string|day:date|at:timestamp")
	for want, sources := range map[bool][]string{
		false: {
			"n", "1 + 2", `n < d && d <= 0.07 || f > n`, `s in ["a", "b"]`, `s matches "^a.*b"`, `s[:2] == "ab"`, "n in 1..5",
			`day >= "2024-03-01" && day < at`, `year(at, "Europe/Oslo") == 2024`, "try(int(s) + 1) > 2", "(n ?? 0.5) > d", `!(s contains "x")`,
		},
		true: {
			"n + 1", "1 / 0", "d / n > 1", "int(s) > 1", "s matches s", "year(at, s)", `lower(s) == "a"`, "try(repeat(s, n))",
			"n > 0 && 1 / n > 0", "words(s)[0]", "any(words(s), # == s)", "-n", "date(s)", "addDays(day, n)",
		},
	} {
		for _, source := range sources {
			if eval.CanFail(table.Check(t, source)) != want {
				t.Errorf("CanFail(%s) is not %v", source, want)
			}
		}
	}
}
