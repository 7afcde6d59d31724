package spec

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"mrspec/internal/base/column"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

const everyKey = `version: 1
name: all
description: Uses every key.
params:
  rates: [1, 0.5]
  day: {type: date}
inputs:
  a: &a
    path: [a.csv, "-"]
    format: csv
    header: false
    skip: 2
    comment: "#"
    delimiter: ;
    quote: ""
    sheet: "2024"
    pattern: ^a # a comment
    encoding: gbk
    decimal_mark: ","
    at: data
    nulls: ["-", "NULL", -999]
    on_error: skip
    max_errors: 0
    rejects: bad.csv
    rest: true
    fields:
      n: decimal(2)
      when: {type: timestamp, column: 2, format: "%s", zone: UTC}
      x: {chars: 3-4, greedy: true}
      y: {bytes: 7}
      z: {at: a.b}
  b: {skip: 5, <<: *a, sheet: 3}
  c: {rows: [{name: O'Brien}]}
steps:
  s:
    map:
      - from: a
        tag: t
        let: {one: 1}
        lookup: {p: {from: c, key: {name: x}}}
        explode: {w: words(x)}
        where: n > 0
        key: x
        value: ["*", unit price, {u: n, v: n}]
      - {from: b, key: x, value: []}
    reduce: {join: left, match: u < v, distinct: true, order: [u DESC, v asc, desc, u + desc], keep: 1, aggregate: {}, where: true, select: x}
    sort: x
    limit: 0
    assert: x != nil
    drop: x
  w: {reduce: {window: {r: rank()}}}
  copy: {}
outputs:
  o: {from: s, path: out/, format: csv, header: true, delimiter: "|", parts: 2, partition_by: x, replace: partitions, for_excel: true}
tests:
  t:
    params: {day: 2024-03-01}
    given: {a: "1;2", b: {path: b.csv}, c: []}
    expect: {s: [{x: 1}]}
`

func mustLoad(t *testing.T, text string) *job.Job {
	t.Helper()
	j, err := loadText(text)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestEveryKey(t *testing.T) {
	j := mustLoad(t, everyKey)
	equal(t, "a default's type", j.Params[0].Type, column.ListOf(column.FloatType))
	equal(t, "a required param", j.Params[1].Default, nil)

	a, b, c := j.Inputs[0], j.Inputs[1], j.Inputs[2]
	equal(t, "texts", []string{a.Paths[1].Text, a.Format, a.Comment, a.Delimiter, *a.Quote, a.Sheet, a.Pattern, a.Encoding, a.DecimalMark, a.At, a.Rejects.Path.Text},
		[]string{"-", "csv", "#", ";", "", "2024", "^a", "gbk", ",", "data", "bad.csv"})
	equal(t, "nulls", a.Nulls, []string{"-", "NULL", "-999"})
	equal(t, "flags", []bool{*a.Header, a.SkipBadRows, a.Rest, a.Declared, a.Inline, c.Inline}, []bool{false, true, true, true, false, true})
	equal(t, "max_errors", []int64{a.MaxErrors, c.MaxErrors}, []int64{0, -1})
	equal(t, "a field", a.Fields[1], plan.Field{
		Column: plan.Column{Name: "when", Type: column.TimestampType}, Pos: a.Fields[1].Pos, Declared: true, Number: 2, Format: "%s", Zone: "UTC",
		Keys: []string{"type", "column", "format", "zone"},
	})
	equal(t, "ranges", []plan.Range{a.Fields[2].Chars, a.Fields[3].Bytes}, []plan.Range{{First: 3, Last: 4}, {First: 7, Last: 7}})
	equal(t, "own keys beat merged ones", []int{b.Skip.Top, b.SheetNumber, len(b.Sheet), len(b.Fields)}, []int{5, 3, 0, 5})

	s := j.Steps[0]
	value := s.Maps[0].Value
	equal(t, "columns", []bool{value[0].Star, value[1].Star, value[1].Expr == nil, value[3].Name.Text == "v"}, []bool{true, false, true, true})
	equal(t, "empty is not left out", []bool{s.Maps[1].Value != nil, s.Reduce.Aggregate != nil, s.Reduce.Window == nil, s.Limit.Value == 0}, []bool{true, true, true, true})
	for i, want := range []string{"u", "v", "desc", "u + desc"} {
		equal(t, "ordering", s.Reduce.Order[i].Expr.Text, want)
		equal(t, "direction of "+want, s.Reduce.Order[i].Descending, i == 0)
	}
	equal(t, "maps of an empty step", len(j.Steps[2].Maps), 1)
	equal(t, "partitions", j.Outputs[0].PartitionBy, []string{"x"})
	given := j.Tests[0].Given
	equal(t, "fixtures", []job.FixtureKind{given[0].Kind, given[1].Kind, given[2].Kind}, []job.FixtureKind{job.ContentFixture, job.PathFixture, job.RowsFixture})
}

func TestValuesKeepWhatIsWritten(t *testing.T) {
	for written, want := range map[string]job.Value{
		"-7":                             {Kind: column.Int},
		"1.50":                           {Kind: column.Float},
		"1e3":                            {Kind: column.Float},
		"007":                            {Kind: column.String},
		"089":                            {Kind: column.String},
		"0x1F":                           {Kind: column.String},
		"+4912345":                       {Kind: column.String},
		".inf":                           {Kind: column.String},
		"123456789012345678901":          {Kind: column.String},
		"no":                             {Kind: column.String},
		"true":                           {Kind: column.Bool},
		"~":                              {Kind: column.Null},
		"2024-03-01":                     {Kind: column.Date},
		"2024-03-01T08:00:00Z":           {Kind: column.Timestamp},
		`"7"`:                            {Kind: column.String, Text: "7"},
		"!!str 7":                        {Kind: column.String, Text: "7"},
		"{b: [1.50, a<b, ~, []], a: {}}": {Kind: column.String, Text: `{"b":[1.50,"a<b",null,[]],"a":{}}`},
	} {
		got := mustLoad(t, "version: 1\nsteps: {s: {}}\ninputs:\n  t:\n    rows:\n      - x: "+written).Inputs[0].Rows[0].Cells[0].Value
		want.Pos = got.Pos
		if want.Text == "" {
			want.Text = written
		}
		equal(t, written, got, want)
	}
}

func TestPlacesInExpressions(t *testing.T) {
	for _, written := range []string{
		`名前 + target`,
		"a +\n        b +\n\n        target",
		`&anchor  a + target`,
		`'s == ''it'' || target'`,
		`"s == \"\u00e9\t\\\" ||\n target"`,
		"\"a + \\\n        \\ target\"",
		"| # target? no\n        a +\n          target\n",
		">-\n        a +\n        b +\n\n        target",
	} {
		text := "version: 1\nsteps:\n  s:\n    map:\n      where: " + written
		e := mustLoad(t, text).Steps[0].Maps[0].Where
		pos := e.At(len([]rune(e.Text))-len("target"), len("target"))
		lines := strings.Split(strings.TrimSpace(text), "\n")
		equal(t, "line in "+written, pos.Line, len(lines))
		equal(t, written, string([]rune(lines[pos.Line-1])[pos.Column-1:][:pos.Width]), "target")
		equal(t, "end of "+written, e.At(len(e.Text), 1).Column, pos.Column+pos.Width)
	}
}

func TestWaysToSaveAJob(t *testing.T) {
	const plain = "version: 1\nsteps:\n  s:\n    map:\n      where: 名 > 1\n"
	windows := strings.ReplaceAll(plain, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for way, text := range map[string]string{
		"byte order mark": "\ufeff" + plain,
		"CRLF":            windows,
		"UTF-16":          utf16,
		"final ---":       plain + "---\n",
		"JSON with tabs":  "{\"version\":1,\n\t\"steps\": {\n\t\t\"s\": {\n\t\t\t\"map\": {\n\t\t\t\"where\": \"名 > 1\"}}}}",
	} {
		where := mustLoad(t, text).Steps[0].Maps[0].Where
		equal(t, way, where.Text, "名 > 1")
		equal(t, way, where.Pos.String(), "job.yaml:5:14")
	}
}

func TestIncludesAreReadOnceAndKeepTheirFolder(t *testing.T) {
	j, err := loadFiles(map[string]string{
		"job.yaml":   "version: 1\ninclude: [lib/a.yaml, lib/b.yaml]\ninputs: {own: {path: own.csv}}\nsteps: {s: {}}",
		"lib/a.yaml": "version: 1\ninclude: [b.yaml, ../job.yaml]\nparams: {p: 1}\nsteps: {other: {}}",
		"lib/b.yaml": "version: 1\ninputs: {b: {path: b.csv}}",
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "counts", []int{len(j.Params), len(j.Inputs), len(j.Steps)}, []int{1, 2, 1})
	equal(t, "folders", []string{j.Inputs[0].Paths[0].Dir, j.Inputs[1].Paths[0].Dir}, []string{"lib", "."})
}

func TestSchema(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("job.json", document) != nil {
		t.Fatal("the schema is not JSON: ", err)
	}
	validator := compiler.MustCompile("job.json")
	validate := func(text string) error {
		var data any
		if err := yaml.Unmarshal([]byte(text), &data); err != nil {
			t.Fatal(err)
		}
		return validator.Validate(data)
	}
	equal(t, "every key", validate(everyKey), nil)
	for _, wrong := range []string{"steps: {}", "version: 2", "{version: 1, steps: {s: {limt: 1}}}", "{version: 1, steps: {s: {reduce: {join: outer}}}}"} {
		equal(t, "refuses "+wrong, validate(wrong) != nil, true)
	}

	examples, _ := filepath.Glob("../examples/*.yaml")
	equal(t, "there are examples", len(examples) > 0, true)
	for _, example := range examples {
		text, err := os.ReadFile(example)
		equal(t, example, err, nil)
		equal(t, example, validate(string(text)), nil)
		_, err = Load(example)
		equal(t, example, err, nil)
	}
}
