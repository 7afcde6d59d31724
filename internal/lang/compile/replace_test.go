package compile

import (
	"strings"
	"testing"

	"mrspec/internal/base/column"
)

func TestWhatReplaceFixes(t *testing.T) {
	const (
		day     = "s: {map: {where: day == params.day}}"
		other   = `{from: t, tag: b, where: day == date("2020-01-01")}`
		byDay   = "day, replace: partitions"
		byBoth  = "[day, shop], replace: partitions"
		theDay  = "day=2024-03-01"
		joining = "s: {map: [{from: t, key: day, value: n, where: day == params.day}, {from: t, tag: b, key: day, value: shop}], reduce: {join: "
	)
	for _, c := range []struct{ steps, partitionBy, want string }{
		{day, byDay, theDay},
		{day, "day", theDay},
		{day, "day, replace: written", ""},
		{"s: {map: {where: n > 0 && params.day == day}}", byDay, theDay},
		{"s: {map: {where: 'day in [params.day]'}}", byDay, theDay},
		{"s: {map: {where: day == nil}}", byDay, "day="},
		{"s: {map: {where: n > 0 || day == params.day}}", byDay, ""},
		{"s: {map: {where: day >= params.day}}", byDay, ""},
		{"s: {map: {where: day != params.day}}", byDay, ""},
		{"s: {map: {value: [n, {day: params.day}]}}", byDay, theDay},
		{"s: {map: {where: day == params.day, value: [n, {day: date(at)}]}}", byDay, ""},
		{"s: {map: {where: date(at) == params.day, key: {day: date(at)}}, reduce: {aggregate: {total: sum(n)}}}", byDay, theDay},
		{day + ", renamed: {map: {value: [n, {on: day}]}, sort: n}", "on, replace: partitions", "on=2024-03-01"},
		{"s: {map: [{from: t, where: day == params.day}, {from: t, tag: b, where: day == params.day}]}", byDay, theDay},
		{"s: {map: [{from: t, where: day == params.day}, " + other + "]}", byDay, ""},
		{joining + "inner}}", byDay, theDay},
		{joining + "left}}", byDay, theDay},
		{joining + "right}}", byDay, ""},
		{joining + "full}}", byDay, ""},
		{day + ", r: {map: {key: [day, shop]}, reduce: {aggregate: {n: sum(n)}, rollup: true}}", byDay, theDay},
		{day + ", r: {map: {key: [day, shop]}, reduce: {aggregate: {n: sum(n)}, rollup: true}}", "day", ""},
		{day + ", r: {map: {key: [day, shop]}, reduce: {aggregate: {n: sum(n)}, rollup: true}}", "shop, replace: partitions", ""},
		{day + `, l: {loop: {steps: {r: {map: {value: ["*", {n: n + 1}]}}}}}`, byDay, theDay},
		{day + `, l: {loop: {steps: {r: {map: {value: ["*", {day: 'addDays(day, 1)'}]}}}}}`, byDay, ""},
		{day + ", l: {loop: {steps: {r: {map: [{from: l}, {from: s}]}}}}", byDay, theDay},
		{day + ", l: {loop: {steps: {r: {map: [{from: l}, {from: t}]}}}}", byDay, ""},
		{`s: {map: {value: [{a: params.day}, {day: params.day}]}}, l: {loop: {steps: {r: {map: {value: [{a: 'addDays(a, 1)'}, {day: a}]}}}}}`, byDay, ""},
		{day + ", p: {pipe: {run: [cat], fields: {day: date, n: int}}}", byDay, ""},

		{day, byBoth, theDay},
		{`l: {loop: {steps: {r: {map: {where: shop == "a"}}}}}, ` + day, byBoth, theDay + " doubtful"},
		{"p: {pipe: {run: [grep, a], fields: {day: date, shop: string, n: int}}}, " + day, byBoth, theDay + " doubtful"},
		{day, "[shop, day], replace: partitions", theDay},
		{`s: {map: {where: day == params.day && shop == "a"}}`, byBoth, theDay + " shop=a"},
		{`s: {map: {where: day == params.day && shop != "a"}}`, byBoth, theDay + " doubtful"},
		{`s: {map: {where: day == date("2020-01-01")}}`, byBoth, "day=2020-01-01 doubtful"},
		{`s: {map: {where: shop == "a"}}`, byBoth, ""},
		{`s: {map: {where: shop == "a"}}`, "[shop, day], replace: partitions", ""},
		{`s: {map: {where: shop == "a"}}`, "[shop, n], replace: partitions", "shop=a doubtful"},

		{"s: {}", "[day, n], replace: {day: params.day, n: '[1, 2]'}", theDay + " n=1 n=2"},
		{"s: {}", `day, replace: {day: '"2024-03-01"'}`, theDay},
		{"s: {}", "day, replace: {dya: params.day}", `error: not in partition_by; did you mean "day"`},
		{"s: {}", "day, replace: {day: at}", "error: replace takes a constant"},
		{"s: {}", "day, replace: {day: 5}", `error: column "day" is of type date`},
		{"s: {}", "day, replace: {}", "error: is empty"},
		{"s: {}", "[], replace: {day: params.day}", "error: needs partition_by"},
	} {
		text := "version: 1\nparams: {day: {type: date, default: 2024-03-01}}\n" +
			"inputs: {t: {rows: [], fields: {day: date, at: timestamp, shop: string, n: int}}}\n" +
			"steps: {" + c.steps + "}\noutputs: {out: {path: out/, partition_by: " + c.partitionBy + "}}\n"
		got, err := fixedIn(t, text)
		if want, fails := strings.CutPrefix(c.want, "error: "); fails != (err != nil) || fails && !strings.Contains(err.Error(), want) || !fails && got != want {
			t.Errorf("%s, by %s: got %q, %v; want %q", c.steps, c.partitionBy, got, err, c.want)
		}
	}
}

func fixedIn(t *testing.T, text string) (string, error) {
	p, _, err := compileText(t, text, Options{})
	if err != nil {
		return "", err
	}
	var words []string
	replace := p.Outputs[0].Replace
	for _, f := range replace.Fixed {
		for row := range f.Values.Len() {
			words = append(words, f.Column+"="+column.Text(f.Values, row))
		}
	}
	if replace.Doubtful {
		words = append(words, "doubtful")
	}
	return strings.Join(words, " "), nil
}
