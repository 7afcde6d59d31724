package compile

import (
	"errors"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/storage"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

func rowsOf(table *plan.Table) string {
	batch := table.Node.Op.(*plan.Values).Rows
	var lines []string
	for row := range batch.Len {
		lines = append(lines, strings.Join(collect(table.Columns, func(c plan.Column) string {
			return string(column.AppendJSON(nil, batch.Columns[table.Node.Columns.Index(c.ID)], row))
		}), ","))
	}
	return schema(table.Columns) + " = " + strings.Join(lines, " ")
}

func inputJob(input string) string {
	return "version: 1\ninputs:\n  t: " + input + "\nsteps: {s: {}}\n"
}

func TestInlineRows(t *testing.T) {
	for input, want := range map[string]string{
		`{rows: [{n: 1, code: 007}, {n: 2.5, code: 12, on: 2024-03-01}]}`:          `n:float code:string on:date = 1,"007",null 2.5,"12","2024-03-01"`,
		`{rows: [{l: [1, null], e: []}, {none: null}]}`:                            `l:list(int) e:list(string) none:string = [1,null],[],null null,null,null`,
		`{rows: [{p: 1.5, n: 2}], fields: {p: decimal(2)}}`:                        `p:decimal(2) n:int = 1.50,2`,
		`{rows: [{p: 1.5, n: 2}], fields: {p: string}, rest: true}`:                `p:string n:string = "1.5","2"`,
		`{rows: [{d: 03/05/2024}], fields: {d: {type: date, format: "%d/%m/%Y"}}}`: `d:date = "2024-05-03"`,
	} {
		if got := rowsOf(mustCompile(t, inputJob(input), Options{}).Inputs[0]); got != want {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
	wantMistakes(t, inputJob(`{rows: [{n: 2.6}, {n: [1]}], fields: {n: int}}`), Options{}, `2.6|of type int`, `[1]|found a list`)
}

func TestMissingFileIsNoMistakeInTheJob(t *testing.T) {
	if _, _, err := compileText(t, inputJob(`{path: absent.csv}`), Options{}); !errors.Is(err, storage.ErrNoMatch) {
		t.Errorf("got %v", err)
	}
}

func TestParamsInPaths(t *testing.T) {
	const text = `version: 1
params: {dir: "a*b", day: {type: date}}
inputs:
  t: {path: "${dir}/${day}-*.csv", fields: {x: int}, on_error: skip, rejects: "${dir}/bad.csv"}
steps: {s: {}}
outputs:
  s: {path: "${dir}/out.csv"}
`
	p := mustCompile(t, text, Options{Params: map[string]string{"day": "5 Mar 2024"}})
	in := p.Inputs[0].Node.Op.(*plan.Scan).Input
	got := strings.Join([]string{in.Paths[0].Text, p.Outputs[0].Path.Text, in.Rejects.Path.Text, schema(in.Rejects.Table.Columns)}, " ")
	if want := `a\*b/2024-03-05-*.csv a*b/out.csv a*b/bad.csv file:string line:int field:string reason:string text:string`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantMistakes(t, text, Options{}, `day:|-D day=`)
	wantMistakes(t, text, Options{Params: map[string]string{"day": "", "dri": "x"}}, `|no param "dri"`, `|cannot be empty`)
	wantMistakes(t, text, Options{Params: map[string]string{"day": "soon"}}, `|"soon"`)
	wantMistakes(t, inputJob(`{path: "${nope}.csv"}`), Options{}, `|unknown param "nope"`)
}

func TestOutputs(t *testing.T) {
	const two = "outputs: {s: {path: s.csv}, other: {path: '-'}}\n"
	steps := stepJob("{map: {from: a}}\n  last: {}")
	for _, c := range []struct {
		outputs string
		options Options
		want    string
	}{
		{"", Options{}, "last>-:"},
		{"", Options{Outputs: map[string]string{"": "x.txt"}, Format: "jsonl"}, "last>x.txt:jsonl"},
		{two, Options{Format: "json"}, "s>s.csv: last>-:json"},
		{two, Options{Outputs: map[string]string{"s": "s.tsv"}}, "s>s.tsv: last>-:"},
		{"outputs: {s: {from: b, path: b.csv}}\n", Options{}, "b>b.csv:"},
	} {
		got := strings.Join(collect(mustCompile(t, steps+c.outputs, c.options).Outputs, func(o *plan.Output) string {
			return o.Table.Name + ">" + o.Path.Text + ":" + o.Format
		}), " ")
		if got != c.want {
			t.Errorf("%s%+v: got %s, want %s", c.outputs, c.options, got, c.want)
		}
	}
	wantMistakes(t, steps+two, Options{Outputs: map[string]string{"": "x.csv", "othre": "y.csv"}}, `|several outputs`, `|did you mean "other"?`)
	wantMistakes(t, steps+"outputs: {s: {path: s.csv}}", Options{Format: "json"}, `|add -o`)
	wantMistakes(t, steps+"outputs: {s: {path: out/, parts: 2}}", Options{}, `|give its map a key`)
	wantMistakes(t, steps+"outputs: {s: {path: out/, partition_by: dey}}", Options{}, `dey|did you mean "day"?`)
	wantMistakes(t, steps, Options{Inputs: map[string][]string{"rew": {"x.csv"}}}, `|did you mean "raw"?`)
}

func TestGiven(t *testing.T) {
	forTest := Options{Given: &job.Test{}}
	text := func(test string) string {
		return stepJob("{map: {from: raw, key: name}, reduce: {aggregate: {n: count(delay)}}}\n  t: {map: {where: n >= params.least}}") +
			"tests:\n  one: {" + test + ", expect: {t: []}}\n"
	}
	p := mustCompile(t, text(`given: {raw: [{name: 7}]}`), forTest)
	if got, want := rowsOf(p.Inputs[2]), `name:string = "7"`; got != want || len(p.Outputs) > 0 {
		t.Errorf("got %s and %d outputs, want %s and none", got, len(p.Outputs), want)
	}
	p = mustCompile(t, text(`params: {least: 5}, given: {s: [{n: 2}]}`), forTest)
	if got, want := rowsOf(p.Steps[0]), `name:string n:int = null,2`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if least := plan.Walk(p.Steps[1].Node)[1].Op.(*plan.Filter).Condition.Args[1].Value.Ints[0]; least != 5 {
		t.Errorf("the test's param is %d, want 5", least)
	}
	p = mustCompile(t, text(`given: {raw: "delay,name\n1,a\n"}`), forTest)
	if got, want := schema(p.Inputs[2].Columns), "delay:string name:string"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantMistakes(t, text(`given: {a: []}`), forTest, `t: []|needs input "raw"`)
	wantMistakes(t, text(`given: {s: [{n: many}]}`), forTest, `many|of type int`)
	wantMistakes(t, text(`params: {lest: 1}, given: {rew: []}`), Options{}, `lest|"least"`, `rew|"raw"`)
}
