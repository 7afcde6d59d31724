package typecheck_test

import (
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/eval"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/lang/typecheck/typechecktest"
	"mrspec/internal/plan"
)

func newTable(tb testing.TB) typechecktest.Table {
	return typechecktest.NewTable(tb, "n:int|s:string|d:decimal(18)|date:date|l:list(int)|count:int|销售额:int|unit price:int|tag.x:int",
		"1|a|0.5|2024-03-01|[1,2]|2|3|4|5")
}

// mistakesOf checks source where sum(x) is an aggregate that stands for its argument.
func mistakesOf(table typechecktest.Table, source string) (*plan.Expr, diag.List) {
	var mistakes diag.List
	scope := table.Scope(&mistakes)
	scope.Group = func(call typecheck.GroupCall) *plan.Expr {
		if len(call.Args) != 1 {
			mistakes.Addf(call.Pos, "%s needs one argument", call.Source)
			return &plan.Expr{}
		}
		return call.Args[0].Check(table.Scope(&mistakes))
	}
	return typecheck.Expression(typechecktest.Text(source), scope, &mistakes), mistakes
}

// Each source has one mistake, at the text between ‹ and ›.
var mistakeCases = [][2]string{
	{"销售额 + ‹prise› * 2", "unknown column"},
	{"len(‹tag.y›) + 1", `"tag.y"`},
	{`‹$env["x y"]›`, `"x y"`},
	{"‹$env›[s]", "in quotes"},
	{"let unused = ‹prise›; 1", "unknown column"},
	{"let twice = ‹prise›; twice + twice", "unknown column"},
	{"‹lowr›(s)", `did you mean "lower"`},
	{"‹summ›(n)", `did you mean "sum"`},
	{"‹now›()", "param"},
	{"‹coalesce›(n, 0)", "??"},
	{"‹findIndex›(l, # > 1)", "mrspec functions"},
	{"s.‹lower›()", "no methods"},
	{"lower(s).‹x›", "jsonAt"},
	{"‹{a: 1}›", "no maps"},
	{"‹1; 2›", "semicolon"},
	{`‹b"a"›`, "does not support"},
	{"‹n ?: 1›", "??"},
	{"n ‹//› 2", "div(a, b)"},
	{"n + n ‹??› 0", "parentheses"},
	{"n ?? 0 ‹+› n", "parentheses"},
	{"-n ‹??› 0", "parentheses"},
	{"n ‹=› 1", "=="},
	{"n <‹>› 1", "!="},
	{"n > 1 ‹AND› n < 3", "&&"},
	{"n ‹is› null", "== nil"},
	{"unit ‹price›", "$env"},
	{"‹in› + 1", `$env["in"]`},
	{"‹#› + 1", "only inside"},
	{"map(l, ‹#acc›)", "#index"},
	{"map(l, sum(‹#›))", "element"},
	{"map(l, { let x = ‹#›; x + sum(x) })", "element"},
	{"‹sum( )› + 1", "sum( ) needs"},
	{"‹`\xff`›", "UTF-8"},
	{"‹s› * 2", "declare the column's type"},
	{"s + ‹1›", "string(x)"},
	{"‹date› - 1", "addDays"},
	{"‹(n + 1) * 2 > s›", "cannot compare an int with a string"},
	{`‹n == "1"›`, "without quotes"},
	{"‹s in [1, 2]›", "cannot compare"},
	{"n in (‹1›)", "[a, b]"},
	{"‹d in 1..2›", "low <= x <= high"},
	{"‹n› ? 1 : 2", "needs a bool"},
	{"n > 1 ? s : ‹[n]›", "one type"},
	{"lower(‹if n > 1 { 1 } else if n > 0 { 2 } else { 3 }›)", "needs a string"},
	{"lower(‹let x = l[0]; (x)›)", "needs a string"},
	{"lower(‹l | take(1)›)", "not a list(int)"},
	{"lower(‹n not in l›)", "not a bool"},
	{"year(‹s[1:]›)", "date(x)"},
	{"l[‹1.5›:]", "needs an int"},
	{"‹lower(s, s)›", "write lower(s)"},
	{"filter(‹s›, # > 1)", "needs a list"},
	{"filter(l, ‹# + 1›)", "needs a bool"},
	{"ngrams(‹l›, 2)", "list of strings"},
	{"join(‹[l]›)", "inner lists"},
	{"‹d * d * d›", "54 digits"},
	{"round(d, ‹n›)", "constant"},
	{"decimal(n, ‹39›)", "from 0 to 38"},
	{`s matches ‹"(" + "a"›`, "bad pattern"},
	{`replaceRegex(s, "(a)", ‹"$1b"›)`, "${1}"},
	{"replaceRegex(s, `(a)`, ‹`\\1`›)", "${1}"},
	{`jsonAt(s, ‹"a["›)`, "path"},
	{`date > ‹"2024-02-30"›`, "as a date"},
	{`date == ‹""›`, "== nil"},
	{`date(s, ‹"yyyy-MM-dd"›)`, "strftime"},
	{`formatTime(date, ‹"%Y %!"›)`, "strftime"},
	{`hour(date, ‹"Mars/Base"›)`, "unknown zone"},
	{`truncate(date, ‹"months"›)`, `did you mean "month"`},
	{`sort(l, ‹"down"›)`, "asc, desc"},
	{`formatSeconds(n, ‹"en"›)`, "zh"},
}

func TestMistakes(t *testing.T) {
	table := newTable(t)
	for _, c := range mistakeCases {
		e, mistakes := mistakesOf(table, strings.NewReplacer("‹", "", "›", "").Replace(c[0]))
		from, to := slices.Index([]rune(c[0]), '‹'), slices.Index([]rune(c[0]), '›')
		if e.Kind != plan.Invalid || len(mistakes) != 1 || !strings.Contains(mistakes[0].Message, c[1]) ||
			mistakes[0].Pos.Column != from+1 || mistakes[0].Pos.Width != to-from-1 {
			t.Errorf("%s: want %q, got\n%v", c[0], c[1], mistakes)
		}
	}
}

func TestSyntaxErrorsAndLimits(t *testing.T) {
	table := newTable(t)
	for source, want := range map[string]string{
		" ": "empty", "n +": "ends too early", "(n": "ends too early", `"a`: "closing quote", `s matches "\d"`: "backquotes",
		"9223372036854775808":                                            "does not fit an int",
		"n" + strings.Repeat(" + n", 1000):                               "1000 deep",
		strings.Repeat("(", 20000) + "n":                                 "1000 deep",
		"[" + strings.Repeat("1,", 100_000) + "]":                        "100000 parts",
		strings.Repeat("[", 33) + strings.Repeat("]", 33):                "32 deep",
		strings.Repeat("any(l, ", 33) + "true" + strings.Repeat(")", 33): "32 deep",
	} {
		if _, mistakes := mistakesOf(table, source); len(mistakes) != 1 || !strings.Contains(mistakes[0].Message, want) {
			t.Errorf("%s: want %q, got\n%v", diag.Shorten(source), want, mistakes)
		}
	}
}

func TestAllMistakesAreReported(t *testing.T) {
	if _, mistakes := mistakesOf(newTable(t), "lower(n) + prise + s * 2"); len(mistakes) != 3 {
		t.Errorf("got\n%v", mistakes)
	}
}

func TestAccepted(t *testing.T) {
	table := newTable(t)
	for source, want := range map[string]string{
		`count + 销售额 + $env["unit price"] + tag.x + $env["tag"].x + tag["x"]`: "24",
		"date(date)": "2024-03-01", "let n = n + 1; let n = n * 2; n": "4", "l?.[0]": "1", "2 ^ 3": "8", `"\xff"`: "ÿ",
		`"http://a" + /* a comment */ s`: "http://aa", "1 + (n ?? 0)": "2", "n > count ?? 0": "false", "(n ?? 0) + 1": "2",
		"n" + strings.Repeat(" + n", 999):                                               "1000",
		"n in [" + strings.Repeat("7, ", 50_000) + "1]":                                 "true",
		strings.Repeat("(false < ", 100) + "(n > 0)" + strings.Repeat(" <= true)", 100): "true",
	} {
		table.Expect(t, source, want)
	}
}

func TestLetIsCheckedInTheScopeOfItsUse(t *testing.T) {
	var mistakes diag.List
	rows, groups := newTable(t), typechecktest.NewTable(t, "key:int").Scope(&mistakes)
	groups.Group = func(call typecheck.GroupCall) *plan.Expr { return call.Args[0].Check(rows.Scope(&mistakes)) }
	if e := typecheck.Expression(typechecktest.Text("let twice = n * 2; sum(twice) + key"), groups, &mistakes); e.Type != column.IntType || len(mistakes) > 0 {
		t.Errorf("got %v and\n%v", e.Type, mistakes)
	}
}

func TestConstantsAreFolded(t *testing.T) {
	table := newTable(t)
	for source, folded := range map[string]bool{
		`addDays(date("2024-01-01"), 2 * 3)`: true, "[[1], [0.5]]": true, "nil ?? 1": true,
		"1 / 0": false, `repeat("a", 1000000)`: false, "n + 1": false,
	} {
		if e := table.Check(t, source); (e.Kind == plan.Literal) != folded || e.Source != source {
			t.Errorf("%s: kind %v, source %q", source, e.Kind, e.Source)
		}
	}
}

func TestUnifyAndConvert(t *testing.T) {
	table := newTable(t)
	for _, c := range [][3]string{
		{"n", "1.50", "1.00"}, {"d", "1e0", "0.5"}, {"nil", "s", "nil"}, {"date", "timestamp(date)", "2024-03-01T00:00:00Z"},
		{"[l]", "[[0.5]]", "[[1.0,2.0]]"}, {"[]", "l", "[]"}, {"n", "s", ""}, {"l", "[s]", ""},
	} {
		e := table.Check(t, c[0])
		got := ""
		if common, ok := scalar.Unify(e.Type, table.Check(t, c[1]).Type); ok {
			got = typechecktest.Rows(eval.New([]*plan.Expr{typecheck.Convert(e, common)}, table.Layout), table.Batch)[0]
		}
		if got != c[2] {
			t.Errorf("%s beside %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// FuzzExpression holds that any text gives either a mistake or an expression that runs.
func FuzzExpression(f *testing.F) {
	for _, c := range mistakeCases {
		f.Add(strings.NewReplacer("‹", "", "›", "").Replace(c[0]))
	}
	table := newTable(f)
	f.Fuzz(func(t *testing.T, source string) {
		e, mistakes := mistakesOf(table, source)
		if (e.Kind == plan.Invalid) != (len(mistakes) > 0) {
			t.Fatalf("kind %v with mistakes\n%v", e.Kind, mistakes)
		}
		if len(mistakes) == 0 {
			typechecktest.Rows(eval.New([]*plan.Expr{e}, table.Layout), table.Batch)
		}
	})
}
