package preview

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"mrspec/internal/io/format/table"
	"mrspec/internal/tools/runner"
	"mrspec/spec"
)

const inputs = `version: 1
inputs:
  up: {path: up.csv, fields: {n: int}}
  down: {path: down.csv, fields: {n: int, m: int}}
steps:
  `

// The two inputs hold the same numbers in opposite orders, so their first rows never meet.
func TestSearchFindsRowsBeyondTheHead(t *testing.T) {
	const rows = 2 * maxRows
	dir := t.TempDir()
	up, down := []byte("n\n"), []byte("n,m\n")
	for n := range rows {
		up, down = fmt.Appendf(up, "%d\n", n), fmt.Appendf(down, "%d,%d\n", rows-1-n, n)
	}
	for name, text := range map[string][]byte{"up.csv": up, "down.csv": down} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const both = "s: {map: [{from: up, key: n}, {from: down, key: n}], reduce: "
	for _, c := range []struct {
		name, steps string
		search      time.Duration
		want        string // the result: its number of rows, and the first
	}{
		{"head", "s: {map: {from: up}}", time.Minute, "1,000 rows in the sample 0"},
		{"no search", "s: {map: {from: up, where: n == 31234}}", 0, "0 rows in the sample"},
		{"filter", "s: {map: {from: up, where: n == 31234}}", time.Minute, "1 row in the sample 31234"},
		{"row of the head is not taken twice", "s: {map: {from: up, where: n % 30000 == 5}}", time.Minute, "2 rows in the sample 5"},
		{"later step", "s: {map: {from: up, key: {d: n * 2}}}\n  t: {map: {where: d == 70000}}", time.Minute, "1 row in the sample 70000 35000"},
		{"union", "s: {map: [{from: up}, {from: down}]}\n  t: {map: {where: m == 25000}}", time.Minute, "1 row in the sample 14999 25000"},
		{"join", both + "{join: inner}}", time.Minute, "1,000 rows in the sample 0 39999"},
		{"anti join", both + "{join: anti}}", time.Minute, "0 rows in the sample"},
		{"filter, then join", "s: {map: [{from: up, where: n == 20000, key: n}, {from: down, key: n}], reduce: {join: inner}}", time.Minute, "1 row in the sample 20000 19999"},
		{"lookup", "s: {map: {from: up, lookup: {l: {from: down, key: {n: n}}}, value: [n, l.m]}}", time.Minute, "1,000 rows in the sample 0 39999"},
		{"cross join is cut off", "s: {map: [{from: up}, {from: down, value: [m]}], reduce: {join: inner}}", 0, "200,000 rows in the sample 0 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			parsed, err := spec.Parse(filepath.Join(dir, "job.yaml"), []byte(inputs+c.steps))
			if err != nil {
				t.Fatal(err)
			}
			p, err := runner.Compile(t.Context(), parsed, runner.CompileOptions{})
			if err != nil {
				t.Fatal(err)
			}
			preview, err := Run(t.Context(), p, Options{Search: c.search})
			if err != nil {
				t.Fatal(err)
			}
			text := preview.Append(nil, 1, table.Options{NoHeader: true})
			last := regexp.MustCompile(`the result \((.*)\)\n(.*)\n?$`).FindSubmatch(text)
			if got := regexp.MustCompile(` +`).ReplaceAllString(fmt.Sprintf("%s %s ", last[1], last[2]), " "); got != c.want+" " {
				t.Errorf("got %s, want %s, in\n%s", got, c.want, text)
			}
		})
	}
}
