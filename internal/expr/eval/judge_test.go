package eval_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/expr-lang/expr"

	"mrspec/internal/lang/typecheck/typechecktest"
)

// grammar lists the ways to write each type where mrspec and expr agree: no nulls, decimals or overflow, and ASCII only.
// I, F, S, B, L and W stand for an int, a float, a string, a bool, a list of ints and one of strings. The first two are leaves.
var grammar = map[string][]string{
	"I": {"n", "m", "3", "0", "(I + I)", "(I - I)", "(I * I % 1000)", "(I % I)", "-(I)", "abs(I)", "len(S)", "len(L)", "(B ? I : I)", "(L)[I]",
		"(get(L, I) ?? I)", "indexOf(S, S)", "int(F)", "(let v = I; B ? v : v * 2)", "(if B { I } else { I })"},
	"F": {"f", "25e-1", "(F + I)", "(F - F)", "(F * 5e-1)", "(I / 4)", "floor(F)", "ceil(F)", "abs(F)", "float(I)", "(B ? F : F)"},
	"S": {"s", "u", `"a"`, `""`, "(S + S)", "upper(S)", "lower(S)", "trim(S)", "trim(S, S)", "trimPrefix(S, S)", "trimSuffix(S, S)", "replace(S, S, S)",
		"replace(S, S, S, I)", "repeat(S, I % 3)", "(S)[I:I]", "(S)[:I]", "string(I)", "join(W, S)", "(B ? S : S)", "(W)[I]", "(S | upper())"},
	"B": {"b", "true", "(B && B)", "(B || B)", "!(B)", "(I < I)", "(I >= F)", "(F <= F)", "(I == I)", "(S != S)", "(S > S)", "(I < I <= I)",
		"(I in L)", "(S not in W)", "(I in I..I)", "(S contains S)", "(S startsWith S)", "(S endsWith S)", `(S matches "^[a-b]+$")`,
		"any(L, I % # > 0)", "all(L, # < I)", "none(W, # == S)"},
	"L": {"[n, m]", "[1, 2, 0]", "[I, I, I]", "(I % 4..I % 5)", "map(L, # + I)", "map(L, B ? I % # : #index)", "filter(L, # > I)", "map(W, len(#))",
		"sort(L)", `sort(L, "desc")`, "uniq(L)", "reverse(L)", "concat(L, L)", "take(L, abs(I))", "(L)[I:I]", "(B ? L : L)"},
	"W": {"[s, u]", `["a", "b"]`, "split(S, S)", "split(S, S, I)", "map(L, string(#))", "filter(W, # contains S)", "uniq(W)"},
}

var placeholder = regexp.MustCompile(`\b[IFSBLW]\b`)

func generate(r *rand.Rand, kind string, depth int) string {
	ways := grammar[kind]
	if depth == 0 {
		ways = ways[:2]
	}
	way := strings.NewReplacer("let v", fmt.Sprint("let v", depth), "v : v", fmt.Sprintf("v%d : v%d", depth, depth)).Replace(ways[r.IntN(len(ways))])
	return placeholder.ReplaceAllStringFunc(way, func(part string) string { return generate(r, part, r.IntN(depth)) })
}

func TestAgreesWithExpr(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	texts := []string{"", "a", "ab", " Ab a ", "b,a,", "aaa", ","}
	var rows []string
	var envs []map[string]any
	for range 24 {
		env := map[string]any{
			"n": r.IntN(9) - 3, "m": r.IntN(4), "f": float64(r.IntN(40)-20) / 8, "b": r.IntN(2) == 0,
			"s": texts[r.IntN(len(texts))], "u": texts[r.IntN(len(texts))],
		}
		rows, envs = append(rows, fmt.Sprintf("%v|%v|%v|%v|%v|%v", env["n"], env["m"], env["f"], env["b"], env["s"], env["u"])), append(envs, env)
	}
	table := typechecktest.NewTable(t, "n:int|m:int|f:float|b:bool|s:string|u:string", rows...)
	for i := range 3000 {
		source := generate(r, string("IFSBLW"[i%6]), 5)
		judge, err := expr.Compile(source, expr.Optimize(false))
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		for row, got := range table.Eval(t, source) {
			want, err := expr.Run(judge, envs[row])
			if failed := strings.HasPrefix(got, "error: "); failed != (err != nil) || !failed && got != printed(want) {
				t.Fatalf("%s\nrow %s\n got %s\nwant %s, error %v", source, rows[row], got, printed(want), err)
			}
		}
	}
}

func printed(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, _ := json.Marshal(value)
	switch string(text) {
	case "-0":
		return "0"
	case "null": // an empty slice
		return "[]"
	default:
		return string(text)
	}
}
