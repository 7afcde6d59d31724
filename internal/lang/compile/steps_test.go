package compile

import (
	"fmt"
	"strings"
	"testing"
)

const twoSides = "map: [{from: a, key: k}, {from: b, key: k}]"

func TestStepsAreLowered(t *testing.T) {
	const all = "k:string x:int day:date"
	for _, c := range []struct{ step, columns, shape string }{
		{`{map: {from: a}}`, all, "a"},
		{`{map: {from: a, key: x}}`, "x:int k:string day:date", "a Sort[x]"},
		{`{map: {from: a, value: [_line, "*", {x: x / 2}, _tag]}}`, "_line:int k:string x:float day:date _tag:string", "a"},
		{`{map: {from: a, key: k, value: [k, x]}}`, "k:string x:int", "a Sort[k]"},
		{`{map: {from: raw, value: [unit price, a.b, raw.name]}, sort: unit price desc}`, "unit price:string a.b:string name:string", "raw Sort[unit price]"},
		{`{map: {from: a, let: {z: x + 1, x: x / 2}, where: z > params.least, value: [x, z]}}`, "x:float z:float", "a Filter"},
		{`{map: {from: a, let: {x: x / 2}}}`, "k:string x:float day:date", "a"},
		{`{map: {from: a, let: {parts: words(k)}, explode: {k: parts}, where: k != "x"}}`, all, "a Explode Filter"},
		{`{map: {from: a, lookup: {p: {from: a, key: {k: k}}}, where: x > 1, value: [k, p.day]}}`, "k:string day:date", "a Filter Lookup(a)"},
		{`{map: {from: a, lookup: {p: {from: b, key: {y: q.x}}, q: {from: a}}, where: p.y > 1}}`, all, "a Lookup(a) Lookup(b) Filter"},
		{`{map: {from: a, lookup: {p: {from: b, key: {k: w}}}, explode: {w: words(k)}}, reduce: {select: [p.y, _file]}}`, "y:float _file:string", "a Explode Lookup(b)"},
		{`{map: {from: a, key: k}, reduce: {aggregate: {n: count(), r: sum(x) / count(), u: upper(k)}, where: n > 1}}`,
			"k:string n:int r:float u:string", "a Aggregate[count sum] Filter"},
		{`{map: {from: a}, reduce: {aggregate: {p: let v = x + 1; sum(v), q: let v = x + 2; sum(v)}}}`, "p:int q:int", "a Aggregate[sum sum]"},
		{`{map: {from: a, key: k}, reduce: {aggregate: {}}}`, "k:string", "a Aggregate[]"},
		{`{map: {from: a, key: k}, reduce: {order: day, keep: 2, aggregate: {x: sum(x)}}}`, "k:string x:int", "a Sort[k day] Aggregate[sum]"},
		{`{map: {from: a, value: x}, reduce: {distinct: true}, sort: x desc, limit: 3, assert: [x > 0]}`,
			"x:int", "a Number Aggregate[min minBy] Sort[position] Sort[x] Limit Assert"},
		{`{map: {from: a, key: k, value: x}, reduce: {distinct: true, order: x, window: {r: rank()}}}`,
			"k:string x:int r:int", "a Number Aggregate[min minBy] Sort[k x position] Sort[k x]+rank"},
		{`{map: {from: a, key: k}, reduce: {window: {share: x / sum(x)}}}`, all + " share:float", "a Lookup(a Aggregate[sum]) Sort[k]"},
		{`{map: {from: a}, reduce: {order: day, window: {gap: x - lag(x), n: running(countIf(gap > 3)), w: 'moving(sum(x), 7, "day")'}, select: [n, w]}}`,
			"n:int w:int", "a Sort[day]+lag+running+moving"},
		{`{map: {from: a, key: k}, reduce: {window: {n: rowNumber(), m: lag(n - max(n))}, select: m}}`,
			"m:int", "a Sort[k]+rowNumber Lookup(a Sort[k]+rowNumber Aggregate[max]) Sort[k]+lag"},
		{`{map: {from: a}, reduce: {window: {x: float(lag(x))}, select: ["*", x]}}`, "k:string x:float day:date", "a Sort[]+lag"},
		{`{` + twoSides + `, reduce: {select: ["*", _tag]}}`, all + " y:float _tag:string", "a Union(b) Sort[k]"},
		{`{map: [{from: a, value: x}, {from: b, value: {x: y}}, {from: a, value: k}]}`, "x:float k:string", "a Union(b)(a)"},
		{`{` + twoSides + `, reduce: {join: left, match: a.x < y, select: [k, a.x, {theirs: b.k}]}}`, "k:string x:int theirs:string", "a left(b)"},
		{`{` + twoSides + `, reduce: {join: full}, drop: [a.x]}`, "k:string day:date x:int y:float", "a full(b)"},
		{`{` + twoSides + `, reduce: {join: inner, select: ["*", {x: a.x + b.x}]}}`, all + " y:float", "a inner(b)"},
		{`{` + twoSides + `, reduce: {join: anti, match: y > 1}, sort: x}`, all, "a anti(b) Sort[x]"},
		{`{` + twoSides + `, reduce: {join: inner, aggregate: {n: count(b.x)}}}`, "k:string n:int", "a inner(b) Aggregate[count]"},
		{`{map: [{from: a, key: [k, x]}, {from: b, key: [x, k]}, {from: a, tag: c, key: [k, x], value: []}], reduce: {join: right}}`,
			all + " y:float", "a full(b) right(a)"},
		{`{map: {from: a, key: k}, reduce: {select: x}, sort: x}`, "x:int", "a Sort[k] Sort[x]"},
	} {
		t.Run(c.step, func(t *testing.T) {
			step := mustCompile(t, stepJob(c.step), Options{}).Steps[0]
			if got := schema(step.Columns); got != c.columns {
				t.Errorf("columns: got %s, want %s", got, c.columns)
			}
			if got := shape(step.Node); got != c.shape {
				t.Errorf("shape: got %s, want %s", got, c.shape)
			}
		})
	}
}

func TestMistakesInSteps(t *testing.T) {
	for step, want := range map[string][]string{
		`{}`:                                  {`|needs from; the choices are a, b, raw`},
		`{map: {from: rew}}`:                  {`rew|did you mean "raw"?`},
		`{map: {from: s}}`:                    {`s}|cannot read itself`},
		"{map: {from: t}}\n  t: {}":           {`t}|comes later`},
		`{map: {from: a, where: dey > 1}}`:    {`dey|did you mean "day"?`},
		`{map: {from: a, where: x}}`:          {`x}|needs a condition`},
		`{map: {from: a, where: x > least}}`:  {`least|"params.least"`},
		`{map: {from: a, where: params.les}}`: {`|unknown param "les"`},
		`{map: {from: a, where: x == null}}`:  {`null|written nil`},
		`{map: {from: a, key: lower(k)}}`:     {`lower|needs a name`},
		`{map: {from: a, value: {t: "hi"}}}`:  {`hi|as in '"hi"'`},
		`{map: {from: a, value: []}}`:         {`s:|no columns`},
		`{map: {from: a, explode: {w: k}}}`:   {`k}|needs a list`},
		`{map: {from: a}, sort: 2 desc}`:      {`2|orders nothing`},
		`{map: {from: a}, drop: [dy]}`:        {`dy|did you mean "day"?`},

		`{map: {from: raw, where: delay > 5}}`:                       {`|give input "raw" fields: {delay: float} and rest: true`},
		`{map: {from: raw}, reduce: {aggregate: {t: sum(delay)}}}`:   {`sum|"delay" is a string until`},
		`{map: {from: raw, value: {c: a.b}}}`:                        {`|$env["a.b"]`},
		`{map: {from: a, value: {m: 'max(x, 1)'}}}`:                  {`max|use greatest`},
		`{map: {from: a, where: rank() > 1}}`:                        {`rank|window function`},
		`{map: {from: a, let: {p: q + 1, q: p + 1}, value: [p, q]}}`: {`p + 1}|p uses q uses p`},
		`{map: {from: a, let: {unused: nope}}}`:                      {`nope|unknown column`},
		`{map: {from: a, value: k}, reduce: {order: x}}`:             {`x}|add it to the map's value`},
		`{map: {from: a, key: {k: lower(k)}, value: [k]}}`:           {`k]|two columns`},
		`{map: {from: a}, reduce: {select: k}, sort: x}`:             {`x}|not among the columns of select`},

		`{map: {from: a, lookup: {p: {from: b, key: {k: x}}}}}`:            {`k: x|cannot equal`},
		`{map: {from: a, lookup: {p: {from: b, key: {k: p.k}}}}}`:          {`|defined by itself`},
		`{map: {from: a, lookup: {p: {from: c}}, value: [p.y, {z: p.z}]}}`: {`c}|unknown input or step`},
		`{map: {from: a, lookup: {p: {from: b}, q: {from: b}}, value: y}}`: {`y}|write p.y or q.y`},
		`{map: {from: a, lookup: {a: {from: b}}}}`:                         {`a: {from: b|another name`},

		`{map: {from: a}, reduce: {aggregate: {n: x}}}`:                     {`x}|is not a key`},
		`{map: {from: a}, reduce: {aggregate: {m: n + 1, n: count()}}}`:     {`n + 1|not defined yet`},
		`{map: {from: a}, reduce: {aggregate: {n: sum(count())}}}`:          {`count|inside another`},
		`{map: {from: a}, reduce: {aggregate: {n: count()}, where: x > 1}}`: {`x >|gone after aggregate`},
		`{map: {from: a, key: k}, reduce: {aggregate: {k: count()}}}`:       {`k: count|select`},
		`{map: {from: a}, reduce: {window: {n: m, m: rank()}, order: x}}`:   {`m,|only the ones before it`},
		`{map: {from: a}, reduce: {window: {n: running(sum(x) + 1)}}}`:      {`running|must be one aggregate`},

		`{map: [{from: a, key: k}, {from: b, key: y}]}`:                                  {`y}|keys of the same names`},
		`{map: [{from: a, key: x}, {from: b, key: {x: y}}]}`:                             {`x: y|float here, but int`},
		`{map: [{from: a, value: x}, {from: b, value: {x: k}}]}`:                         {`x: k|string here, but int`},
		`{map: [{from: a}, {from: a}], reduce: {join: inner}}`:                           {`a}]|its own tag`},
		`{map: {from: a}, reduce: {join: inner}}`:                                        {`join|two`},
		`{map: [{from: a}, {from: b}, {from: raw}], reduce: {join: semi, match: y > 1}}`: {`|two`},
		`{` + twoSides + `, reduce: {join: inner}}`:                                      {`join|use reduce's select`},
		`{` + twoSides + `, reduce: {join: inner, select: x}}`:                           {`x}|a.x or b.x`},
		`{` + twoSides + `, reduce: {join: semi, select: [b.y]}}`:                        {`b.y|only the first side's`},

		// One mistake gives one message, and does not hide another.
		"{map: {from: a, key: {g: nope}, value: {v: x + k}}, reduce: {distinct: true, aggregate: {t: sum(v)}}, sort: g}\n  t: {map: {where: t > g && z}}": {
			`nope|unknown column`, `|string`, `z}|unknown column`},
		"{mop: {}}\n  t: {map: {where: any_name}}\n  u: {map: {from: a, key: z}}": {`mop|map`, `z}|unknown column`},
	} {
		t.Run(step, func(t *testing.T) { wantMistakes(t, stepJob(step), Options{}, want...) })
	}
}

func TestDefinitionDepthIsLimited(t *testing.T) {
	chain := func(length int) string {
		var lets strings.Builder
		for i := range length - 1 {
			fmt.Fprintf(&lets, "v%d: v%d + v%[2]d, ", i, i+1)
		}
		return stepJob(fmt.Sprintf("{map: {from: a, let: {%sv%d: x}, value: v0}}", &lets, length-1))
	}
	mustCompile(t, chain(maxDefinitionDepth), Options{})
	wantMistakes(t, chain(maxDefinitionDepth+1), Options{}, "|wait for each other", "|wait for each other")
}
