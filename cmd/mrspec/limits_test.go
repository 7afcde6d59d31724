package main

import (
	"fmt"
	"strings"
	"testing"

	"mrspec/internal/io/storage/disk/disktest"
)

func TestLimits(t *testing.T) {
	const numbers = "k,n\na,1\na,2\na,2\n"
	job := func(steps string) string { return "version: 1\ninputs: {t: {path: t.csv}}\nsteps: {" + steps + "}\n" }
	computing := func(e string) string { return job("s: {map: {value: {x: '" + e + "'}}}") }
	wide := numbered(5000, "c%d", ",") + "\n" + numbered(5000, "%d", ",") + "\n"
	tests := []struct {
		name, job, data string
		status          int
		want            string // in the result, or else in the message
	}{
		{"a row within a quarter of the memory", computing("len(k)"), "k\n" + strings.Repeat("x", 15<<20), 0, "15728640"},
		{"a row past it", computing("len(k)"), "k\n" + strings.Repeat("x", 17<<20), 1, "16 MiB, a quarter of --memory"},
		{"many columns", job("s: {sort: int(c7)}"), wide, 0, wide},
		{"too many columns", job("s: {}"), strings.Repeat("c,", 100_000) + "c\n", 1, "the limit is 100000"},
		{"too many blank rows", job("s: {}"), strings.Repeat("\n", 100_001) + numbers, 1, "100000"},
		{"many steps", job(numbered(1000, "s%d: {}", ", ")), numbers, 0, numbers},
		{"too many steps", job(numbered(1001, "s%d: {}", ", ")), numbers, 2, "at most 1000 steps"},
		{
			"more counted aggregates than a byte can tag",
			job("s: {map: {key: k}, reduce: {aggregate: {" + numbered(300, "m%[1]d: median(int(n) + %[1]d) - 2", ", ") + "}}}"),
			numbers, 0, "\na," + numbered(300, "%d", ",") + "\n",
		},
		{
			"a wide map, which takes few rows at a time",
			job("s: {map: {value: {x: '" + numbered(900, "(int(n) - %[1]d + %[1]d)", " + ") + "'}}}"),
			"n\n" + numbered(2000, "%d", "\n"), 0, "x\n0\n900\n" + multiples(900, 2, 2000),
		},
		{
			"a long collected list", job("s: {reduce: {aggregate: {x: 'len(collect(repeat(n, 400)))'}}}"),
			"n\n" + numbered(20_000, "%05d", "\n"), 1, "a quarter of --memory",
		},
		{"repeat", computing("repeat(k, 1000000000000)"), numbers, 1, "at most 64 MiB"},
		{"a range", computing("1..10000000000"), numbers, 1, "at most 64 MiB"},
		{"a range that is only tested", computing("int(n) in 1..10000000000"), numbers, 0, "true"},
		{"too many parts", job("s: {map: {key: k}}") + "outputs: {s: {path: out/, parts: 100001}}", numbers, 2, "at most 100000"},
		{"a long folder name", job("s: {}") + "outputs: {s: {path: out/, partition_by: k}}", "k,n\n" + strings.Repeat("x", 254) + ",1", 1, "255 bytes"},
		{"a deep type", job("s: {}") + "params: {p: {type: " + strings.Repeat("list(", 17) + "int" + strings.Repeat(")", 17) + "}}", numbers, 2, "list("},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir := disktest.New(t, disktest.Tree{"job.yaml": test.job, "t.csv": test.data})
			p := newProcess(t, dir, "run", "job.yaml", "--memory", "64MiB").start(t)
			if test.status != 0 {
				p.expect(t, test.status, test.want)
				if p.stderr.Len() > 1000 {
					t.Errorf("the message has %d bytes", p.stderr.Len())
				}
				return
			}
			p.expect(t, 0, "")
			if !strings.Contains(p.stdout.String(), test.want) {
				t.Errorf("got %.500s", &p.stdout)
			}
		})
	}
}

// multiples has a line for each of factor*from up to factor*to.
func multiples(factor, from, to int) string {
	var lines strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintln(&lines, factor*i)
	}
	return lines.String()
}
