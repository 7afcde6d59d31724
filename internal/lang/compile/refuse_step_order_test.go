package compile

import "testing"

// byKey gives a step over input a, keyed by k, with this reduce.
func byKey(reduce string) string { return "{map: {from: a, key: k}, reduce: {" + reduce + "}}" }

func TestKeysThatReadOneWayAndRunAnother(t *testing.T) {
	for _, c := range [][2]string{
		{byKey(`aggregate: {x: sum(x)}, order: x desc, keep: 3`), `keep|sort and limit`},
		{byKey(`aggregate: {t: sum(x)}, order: t desc, keep: 3`), `t desc|limit for the top rows`},
		{byKey(`order: x, window: {share: x / sum(x)}, keep: 3`), `keep|move keep above window`},
		{byKey(`order: x, window: {next: lead(x)}, keep: 3`), `keep|move keep above window`},

		{byKey(`order: x desc, aggregate: {t: sum(x)}`), `order|none of these aggregates`},
		{byKey(`order: k desc`), `order|all have the same "k"`},
		{byKey(`order: k, window: {r: rank()}`), `order|all have the same "k"`},
		{byKey(`aggregate: {x: sum(x), d: first(day)}, order: x desc`), `order|by the new "x"`},
		{byKey(`window: {r: denseRank()}`), `denseRank|write order under reduce`},

		{byKey(`where: x > 1, window: {r: rowNumber()}`), `where|move where below window`},
		{byKey(`where: x > 1, aggregate: {x: sum(x)}`), `where|move where below aggregate`},
		{byKey(`where: x > 1, order: day, keep: 1`), `where|move where below keep`},
		{byKey(`window: {r: rowNumber()}, where: r > 1, keep: 2`), `where|put keep in a later step`},
		{byKey(`where: _line > 2, distinct: true`), `where|move where below distinct`},
		{`{` + twoSides + `, reduce: {where: y > 1, join: left, select: y}}`, `where|under its map`},

		{byKey(`distinct: true, select: [k, x]`), `distinct|also compares "day"`},
		{byKey(`distinct: true, select: [k, x, {day: year(day)}]`), `distinct|also compares "day"`},
		{byKey(`aggregate: {t: sum(x)}, distinct: true`), `distinct|move distinct above aggregate`},
		{byKey(`window: {r: rowNumber()}, distinct: true`), `distinct|move distinct above window`},
		{byKey(`keep: 2, distinct: true`), `distinct|move distinct above keep`},
		{byKey(`order: _line desc, distinct: true`), `distinct|move distinct above order`},

		{byKey(`select: {x: x * 10}, where: x > 15`), `where|the new "x"`},
		{byKey(`select: {x: -x}, order: x`), `order|the new "x"`},
		{byKey(`select: ["*", {x: x * 10}], window: {t: sum(x)}`), `window|the new "x"`},

		{`{map: {from: a}, limit: 3, sort: x}`, `limit|move limit below sort`},
		{`{map: {from: a}, limit: 3, reduce: {aggregate: {n: count()}}}`, `limit|move limit below reduce`},
		{`{limit: 3, map: {from: a, where: x > 1}}`, `limit|move limit below map`},
		{`{map: {from: a, key: k}, sort: day desc, reduce: {keep: 1}}`, `sort|write order under reduce`},
		{`{map: {from: a}, sort: day, reduce: {window: {t: running(sum(x))}}}`, `sort|write order under reduce`},
		{`{map: {from: a}, assert: [x > 0], limit: 3}`, `assert|to check all rows`},
		{`{map: {from: a}, assert: [x > 0], reduce: {aggregate: {x: sum(x)}}}`, `assert|move assert below reduce`},
		{`{assert: [x > 0], map: {from: a, where: k == "a"}}`, `assert|move assert below map`},
		{`{map: {from: a}, drop: day, reduce: {distinct: true}}`, `drop|compare fewer columns`},

		{`{map: {from: a, value: {x: x * 10}, where: x > 15}}`, `where|define it under let`},
		{`{map: {from: a, key: {k: lower(k)}, where: k == "a"}}`, `where|move where above key`},
		{`{map: {from: a, where: len(k) > 3, explode: {k: words(k)}}}`, `where|another name`},
		{`{map: {from: a, let: {n: len(k)}, explode: {k: words(k)}}}`, `let|another name`},
		{`{map: {from: a, explode: {w: words(k)}, let: {w: lower(w)}}}`, `w: words|also a let`},
	} {
		t.Run(c[0], func(t *testing.T) { wantMistakes(t, stepJob(c[0]), Options{}, c[1]) })
	}
}

func TestKeysOutOfOrderWithOneMeaning(t *testing.T) {
	for _, step := range []string{
		byKey(`order: x desc, keep: 3, aggregate: {x: sum(x)}`),
		byKey(`keep: 1, order: x desc`),
		byKey(`window: {r: rank(), t: running(sum(x))}, order: x, keep: 3`),
		byKey(`aggregate: {d: last(day)}, order: x`),
		byKey(`window: {n: rowNumber(), before: lag(x)}`),
		byKey(`where: t > 1, aggregate: {t: sum(x)}`),
		byKey(`where: r == 1 && x > 0, order: x, window: {r: rank()}`),
		byKey(`where: k != "a", window: {t: sum(x)}`),
		byKey(`where: x > 1, distinct: true, order: x`),
		byKey(`window: {t: sum(x)}, where: x > 1`),
		byKey(`distinct: true, select: [day, {n: x}, k, {twice: x * 2}]`),
		byKey(`distinct: true, order: x, keep: 1, select: [k, x]`),
		byKey(`distinct: true, aggregate: {n: count()}, select: n`),
		byKey(`aggregate: {m: max(x)}, distinct: true`),
		byKey(`select: [k, x], where: x > 1`),
		`{` + twoSides + `, reduce: {where: a.x > 1, join: left, select: y}}`,
		`{` + twoSides + `, reduce: {where: y > 1, join: inner, select: y}}`,
		`{map: {from: a}, reduce: {distinct: true}, drop: day}`,
		`{limit: 3, map: {from: a, value: x}}`,
		`{sort: t desc, assert: [t > 0], reduce: {aggregate: {t: last(x)}}, map: {from: a, key: k}}`,
		`{map: {from: a}, drop: day, sort: day}`,
		`{map: {from: a, key: {k: len(k)}, where: k != "a"}}`,
		`{map: {from: a, value: {y: x * 10}, where: x > 15}}`,
		`{map: {from: a, where: len(w) > 3, explode: {w: words(k)}}}`,
		`{map: {from: a, let: {k: words(k)}, explode: {k: k}, where: len(k) > 3}}`,
	} {
		t.Run(step, func(t *testing.T) { mustCompile(t, stepJob(step), Options{}) })
	}
}

func TestOrderThatCannotMatterIsOnlyWarnedOf(t *testing.T) {
	for _, step := range []string{byKey(`order: k, aggregate: {t: sum(x)}`), `{map: {from: a}, reduce: {order: x, aggregate: {t: sum(x)}}}`} {
		_, warnings, err := compileText(t, stepJob(step), Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantMessages(t, warnings, `order|changes nothing`)
	}
}

func TestOutputThatFallsBackToTheLastStep(t *testing.T) {
	const chain = preamble + "steps:\n  by_day: {map: {from: a}}\n  totals: {}\n  final: {}\n"
	const fork = preamble + "steps:\n  west: {map: {from: a}}\n  east: {map: {from: a}}\n"
	wantMistakes(t, chain+"outputs: {total: {}}", Options{}, `total|from: totals, or from: final`)
	wantMistakes(t, chain+"outputs: {By-Day: {}}", Options{}, `By-Day|from: by_day`)
	wantMistakes(t, chain+"outputs: {day: {}}", Options{}, `day|from: by_day`)
	wantMistakes(t, fork+"outputs: {report: {}}", Options{}, `report|nothing reads "west"`)
	for _, text := range []string{
		fork,
		chain + "outputs: {report: {}}",
		chain + "outputs: {finals: {}}",
		chain + "outputs: {total: {from: final}}",
		fork + "outputs: {report: {}, west: {path: w.csv}}",
		preamble + "steps:\n  checked: {map: {from: a}, assert: [x > 0]}\n  east: {map: {from: a}}\noutputs: {report: {}}",
	} {
		mustCompile(t, text, Options{})
	}
}
