package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mrspec/internal/exec/flow"
	"mrspec/internal/plan/physical"
	"mrspec/internal/tools/runner"
	"mrspec/spec"
)

// In both files n is the number of the line.
var files = map[string]string{
	"a.csv": "n,k,x,tags\n2,1,10,p q\n3,2,20,q\n4,1,30,\n5,,40,r r\n6,1,10,p\n7,3,50,s\n8,1,70,t\n",
	"b.csv": "n,k,y\n2,1,15\n3,1,35\n4,2,5\n5,,1\n6,4,1\n",
}

const inputs = `version: 1
inputs:
  a: {path: a.csv, fields: {n: int, k: int, x: int, tags: string}}
  b: {path: b.csv, fields: {n: int, k: int, y: int}}
steps:
`

func TestTraceGivesExactlyTheSourceLines(t *testing.T) {
	const byKey = "map: {from: a, key: k}, reduce: "
	const both = "map: [{from: a, key: k}, {from: b, key: k, value: {m: n, y: y}}], reduce: "
	window := func(entries string) string { return "s: {" + byKey + "{order: n, window: {" + entries + "}}}" }
	selfJoins := "s0: {map: {from: a, where: n < 4, value: [n]}}"
	for i := range 40 {
		selfJoins += fmt.Sprintf("\n  s%d: {map: [{from: s%d, tag: l, key: n}, {from: s%[2]d, tag: r, key: n}], reduce: {join: inner}}", i+1, i)
	}
	for _, c := range []struct{ name, steps, where, want string }{
		{"filter", "s: {map: {from: a, where: x > 10}}", "k == 1", "a 4 8"},
		{"no match", "s: {map: {from: a}}", "false", "a"},
		{"explode", `s: {map: {from: a, explode: {t: words(tags)}, key: t}, reduce: {aggregate: {c: count()}}}`, `t in ["q", "r"]`, "a 2 3 5"},
		{"null key", "s: {" + byKey + "{aggregate: {c: count()}}}", "k == nil", "a 5"},
		{"no key", "s: {map: {from: a, where: x > 40}, reduce: {aggregate: {c: count()}}}", "true", "a 7 8"},
		{"total of nothing", "s: {map: {from: a, where: x > 99}, reduce: {aggregate: {c: count()}}}", "true", "a"},
		{"two aggregates", "s: {" + byKey + "{aggregate: {c: count()}}}\n  t: {map: {key: c}, reduce: {aggregate: {d: count()}}}", "c == 1", "a 3 5 7"},
		{"distinct", "s: {map: {from: a, value: [k, x]}, reduce: {distinct: true}}", "x == 10", "a 2 6"},
		{"keep among equal rows", "s: {map: {from: a, key: k, value: [x]}, reduce: {order: x, keep: 1}}", "k == 1", "a 2"},
		{"limit before an aggregate", "s: {map: {from: a}, sort: x desc, limit: 2}\n  t: {reduce: {aggregate: {c: count()}}}", "true", "a 7 8"},
		{"failing assert", "s: {map: {from: a}, assert: [x < 70]}", "x == 70", "a 8"},
		{"union", "s: {" + both + "{aggregate: {c: count()}}}", "k == 2 || k == 4", "a 3; b 4 6"},
		{"union with itself", "s: {map: [{from: a, where: x > 40}, {from: a, where: k == 3 || k == 2}]}", "true", "a 3 7 8"},
		{"lookup", "s: {map: {from: a, lookup: {l: {from: b, key: {n: n}}}, value: [n, l.y]}}", "n > 5", "a 6 7 8; b 6"},
		{"lookup of a total", "s: {map: {from: b, where: y > 9}, reduce: {aggregate: {c: count()}}}\n  t: {map: {from: a, lookup: {l: {from: s}}}}", "n == 5", "a 5; b 2 3"},
		{"inner", "s: {" + both + "{join: inner}}", "n == 4 && m == 3", "a 4; b 3"},
		{"match", "s: {" + both + "{join: inner, match: x > y, aggregate: {c: count()}}}", "k == 1", "a 4 8; b 2 3"},
		{"left", "s: {" + both + "{join: left}}", "m == nil", "a 5 7; b"},
		{"right", "s: {" + both + "{join: right}}", "n == nil", "a; b 5 6"},
		{"full", "s: {" + both + "{join: full}}", "k == nil", "a 5; b 5"},
		{"absent group is not the null group", "s: {map: {from: b, key: k}, reduce: {aggregate: {c: count()}}}\n  t: {map: [{from: a, key: k}, {from: s, key: k}], reduce: {join: left}}", "c == nil", "a 5 7; b"},
		{"semi", "s: {" + both + "{join: semi}}", "n == 4", "a 4; b 2 3"},
		{"semi with match", "s: {" + both + "{join: semi, match: x > y + k}}", "n < 5", "a 3 4; b 2 4"},
		{"semi without key", "s: {map: [{from: a}, {from: b, value: [y]}], reduce: {join: semi, match: y > x}}", "n == 3", "a 3; b 3"},
		{"anti", "s: {" + both + "{join: anti, match: x > y}}", "k == 1", "a 2 6; b"},
		{"cross", "s: {map: [{from: a}, {from: b, value: [y]}], reduce: {join: inner}}", "n == 3 && y == 1", "a 3; b 5 6"},
		{"many self-joins", selfJoins, "n == 3", "a 3"},
		{"rank", window("w: rank()"), "n == 6", "a 6"},
		{"lag", window(`w: "lag(x, 2)"`), "n == 8", "a 4 8"},
		{"lag before the first row", window("w: lag(x)"), "n == 2", "a 2"},
		{"lead", window("w: lead(x)"), "n == 4", "a 4 6"},
		{"running", window("w: running(sum(x))"), "n == 6 || n == 5", "a 2 4 5 6"},
		{"moving", window(`w: "moving(sum(x), 2)"`), "n == 8 || n == 2", "a 2 6 8"},
		{"moving by days", `s: {map: {from: a, key: k, value: [n, {d: "fromUnix(n * 86400)"}]}, reduce: {order: d, window: {w: 'moving(count(), 3, "day")'}}}`, "n == 8", "a 6 8"},
		{"two windows", window(`v: lag(x), w: "moving(sum(x), 2)"`), "n == 8", "a 6 8"},
		{"window of a window", window("v: lag(x), w: lag(v)"), "n == 8", "a 4 6 8"},
		{"whole key", window("w: x / sum(x)"), "n == 4", "a 2 4 6 8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, engine := range []flow.Options{{}, {Workers: 3, SplitSize: 8, Memory: 64 << 10, Join: physical.JoinMerge}} {
				var got []string
				for _, in := range traceJob(t, c.steps, c.where, engine).Inputs {
					text := in.Name
					for _, f := range in.Files {
						for _, line := range f.Lines {
							text += fmt.Sprint(" ", line.Number)
							if !strings.HasPrefix(line.Text, fmt.Sprint(line.Number, ",")) {
								t.Errorf("line %d has the text %q", line.Number, line.Text)
							}
						}
					}
					got = append(got, text)
					if int64(strings.Count(text, " ")) != in.Rows {
						t.Errorf("%s is counted as %d rows", text, in.Rows)
					}
				}
				if got := strings.Join(got, "; "); got != c.want {
					t.Errorf("with %+v: got %s, want %s", engine, got, c.want)
				}
			}
		})
	}
}

func TestLongLinesAreShortened(t *testing.T) {
	if got, want := shorten([]byte("x"+strings.Repeat("é", maxTextBytes))), "x"+strings.Repeat("é", maxTextBytes/2-1)+"…"; got != want {
		t.Errorf("got %q", got)
	}
}

func traceJob(t *testing.T, steps, where string, engine flow.Options) *Result {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	parsed, err := spec.Parse(filepath.Join(dir, "job.yaml"), []byte(inputs+"  "+steps))
	if err != nil {
		t.Fatal(err)
	}
	p, err := runner.Compile(t.Context(), parsed, runner.CompileOptions{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := runOn(t.Context(), engine, p, Options{Where: where, Lines: 10, Files: 1})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
