package compile

import (
	"testing"

	"mrspec/internal/plan"
)

func wideJob(step string) string {
	return `version: 1
params: {by: Region, day: 2024-03-05}
inputs:
  t: {path: t.csv, fields: {Region: string, Unit Price: int, "2020": int, "2021": int, "60": int, "2024-03-05": int, since: date}}
steps:
  s: ` + step + "\n"
}

func valueJob(expression string) string { return wideJob(`{map: {value: {v: '` + expression + `'}}}`) }

func TestConstantThatSpellsAColumn(t *testing.T) {
	const price = `"Unit Price"|$env["Unit Price"]`
	for _, c := range [][2]string{
		{`{reduce: {aggregate: {n: countDistinct("Unit Price")}}}`, price},
		{`{reduce: {aggregate: {n: countDistinct("unit_price")}}}`, `"unit|$env["Unit Price"]`},
		{`{reduce: {aggregate: {n: sum(2020)}}}`, `2020|$env["2020"]`},
		{`{reduce: {aggregate: {n: 'maxBy(Region, "Unit Price")'}}}`, price},
		{`{reduce: {aggregate: {n: sum(int("Unit Price"))}}}`, price},
		{`{reduce: {aggregate: {n: countDistinct(params.by)}}}`, `countDistinct|a param can choose`},
		{`{map: {value: Region}, reduce: {aggregate: {n: count("Unit Price")}}}`, price},
		{`{reduce: {window: {n: lag("Region")}}}`, `"Region"|Region without quotes`},
		{`{reduce: {window: {n: running(max(2020))}}}`, `2020|$env["2020"]`},
		{`{map: {key: {p: '"Unit Price"'}}}`, price},
		{`{map: {key: {p: params.by}}}`, `p:|a param can choose`},
		{`{map: [{key: {p: '"Region"'}}, {key: {p: Region}}]}`, `"Region"|without quotes`},
		{`{map: {lookup: {o: {from: t, key: {Region: '"Unit Price"'}}}}}`, price},
		{`{sort: '"Unit Price" desc'}`, price},
		{`{sort: params.by}`, `params|a param can choose`},
		{`{reduce: {order: '"nothing"'}}`, `"nothing"|orders nothing`},
	} {
		t.Run(c[0], func(t *testing.T) { wantMistakes(t, wideJob(c[0]), Options{}, c[1]) })
	}
	for _, expression := range []string{
		`"Unit Price" == "5"`, `"5" != "Unit Price"`, `"Unit Price" > 5`, `"Unit Price" == nil`, `"Unit Price" == params.by`,
		`"Unit Price" in ["1", "2"]`, `"Unit Price" contains "1"`, `upper("Unit Price")`, `"Unit Price" * $env["2020"]`,
		`"Unit Price" ?? Region`, `"a" + " " + "Unit Price"`,
	} {
		t.Run(expression, func(t *testing.T) { wantMistakes(t, valueJob(expression), Options{}, price) })
	}
	wantMistakes(t, valueJob(`2021 - 2020`), Options{}, `2021|$env["2021"]`, `2020|$env["2020"]`)
	wantMistakes(t, valueJob(`60 > 5`), Options{}, `60|$env["60"]`)
}

func TestConstantThatIsMeant(t *testing.T) {
	for _, expression := range []string{
		`"Region"`, `Region == "Region"`, `"Region" + ": " + Region`, `Region ?? "Region"`, `Region in ["Region"]`,
		`params.by == "Region" ? Region : "Region"`, `year(since) == 2020`, `2021 - year(since)`, `60 * 60`, `date("2024-03-05")`,
		`2024 - 3 - 5`, `$env["2020"]/3/2000`, `"2024-3-5"`, `$env["2024-03-05"]`, `"$" + "{day}"`, `"${other}"`,
	} {
		t.Run(expression, func(t *testing.T) { mustCompile(t, valueJob(expression), Options{}) })
	}
	for _, step := range []string{
		`{map: [{key: {k: '"Region"'}}, {key: {k: '"Unit Price"'}}]}`,
		`{map: {let: {label: '"Region"'}, key: [label, {big: upper(label)}]}}`,
		`{map: {lookup: {o: {from: t, key: {Region: '"Region"'}}}}}`,
		`{reduce: {window: {n: 'lag(Region, 60)', m: 'moving(count(), 60)'}}}`,
		`{sort: 2020 desc}`,
	} {
		t.Run(step, func(t *testing.T) { mustCompile(t, wideJob(step), Options{}) })
	}
}

func TestSpellingsThatNobodyMeans(t *testing.T) {
	for expression, want := range map[string]string{
		`string(2024-3-5)`:            `2024-3-5|date("2024-03-05")`,
		`$env["2020"] > 2024-12-31`:   `2024-12-31|is arithmetic`,
		`len("é") + 3/5/2024`:         `3/5/2024|is arithmetic`,
		`string(5-3-2024)`:            `5-3-2024|is arithmetic`,
		`$env["2020"] == 2024-03`:     `2024-03|is arithmetic`,
		`Region == "${day}"`:          `"${day}"|write params.day`,
		`Region + "on ${day:%Y-%m}."`: `"on|write params.day`,
	} {
		t.Run(expression, func(t *testing.T) { wantMistakes(t, valueJob(expression), Options{}, want) })
	}
	wantMistakes(t, "params: {a: x, b: 'out/${a}'}\n"+inputJob(`{rows: [{n: 1}]}`), Options{}, `'out|not in a default`)
}

func TestNumberStaysAsWrittenInAPath(t *testing.T) {
	pathWith := func(param string, options Options) string {
		text := "params: {p: " + param + "}\n" + inputJob(`{path: "${p}.csv", fields: {x: int}}`)
		return mustCompile(t, text, options).Inputs[0].Node.Op.(*plan.Scan).Input.Paths[0].Text
	}
	for _, written := range []string{"2025.10", "007", "1e3", "0x10", "1_000", "1.0", "+5", "12345678901234567890"} {
		if got := pathWith(written, Options{}); got != written+".csv" {
			t.Errorf("the default %s gives %s", written, got)
		}
	}
	if got := pathWith("{type: float, default: 2025.10}", Options{}); got != "2025.10.csv" {
		t.Errorf("a declared float gives %s", got)
	}
	if got := pathWith("11", Options{Params: map[string]string{"p": "03"}}); got != "03.csv" {
		t.Errorf("-D p=03 gives %s", got)
	}
}

func TestUnionOfColumnsThatAreSpelledDifferently(t *testing.T) {
	wantMistakes(t, stepJob(`{map: [{from: a, value: {amount: x}}, {from: b, value: {Amount: x}}]}`), Options{}, `b,|give them one name`)
	mustCompile(t, stepJob(`{map: [{from: a, value: {amount: x}}, {from: b, value: {Amount: x, amount: nil}}]}`), Options{})
}
