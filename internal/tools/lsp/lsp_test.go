package lsp

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

var files = map[string]string{
	"sales.csv": "day,store,unit price,qty\n2024-01-01,a,1.5,2\n",
	"common.yaml": `version: 1
params: {least: 3}
inputs:
  stores: {rows: [{store: a, city: Oslo}]}
functions:
  clean: {args: [s], is: upper(trim(s))}
steps:
  cities: {map: {from: stores, value: {town: city}}}
`,
}

const start = `version: 1
include: common.yaml
inputs:
  sales: {path: sales.csv, fields: {qty: int, unit price: float}, rest: true}
steps:
  totals:
    map: {from: sales, key: store}
    reduce:
      aggregate:
        units: sum(qty)
`

func TestCompletion(t *testing.T) {
	c := newClient(t, files)
	for _, k := range []struct{ text, has, lacks string }{
		{"‸", "outputs tests", "steps map"},
		{"    ‸", "sort limit", "map reduce steps"},
		{"    so‸\n  next: {}\n", "sort", "store"},
		{"  s:\n    map:\n      - ‸", "from where", "map"},
		{"  s: {reduce: {jo‸", "join", "from"},
		{"  s: {reduce: {join: ‸}}", "inner anti", "join"},
		{"  s:\n    map:\n      from: ‸\n  later: {}\n", "totals sales stores cities", "s later"},
		{"  s:\n    map:\n      where: ‸", "store units upper clean params", "qty sum rank"},
		{"  s:\r\n    map:\r\n      where: units > 0 && len(sto‸\r\n", "store units", "qty"},
		{"  s: {map: {from: sales, where: 'store == \"😀\" && (‸", "qty day _file", "units"},
		{"  s:\n    map:\n      where: >\n        units > 0 &&\n        ‸\n      key: store\n", "units", "qty"},
		{"  s:\n    map:\n      where: store == \"a‸", "", "store upper"},
		{"  s:\n    map:\n      where: params.‸", "least", "store"},
		{"        n: ‸", "store sum count", "qty rank"},
		{"        n: round(sum(qty * ‸", "qty day", "units"},
		{"    sort: ‸", "units store", "qty"},
		{"  s:\n    map:\n      key: [store, ‸]", "units", "upper"},
		{"  s:\n    reduce:\n      window: {r: ‸", "rank sum units", "qty"},
		{"  s:\n    map:\n      where: ‸\n      let: {twice: units * 2}", "twice units", "qty"},
		{"  s:\n    map:\n      where: p.‸\n      lookup: {p: {from: stores, key: store}}", "city", "units upper"},
		{"  s:\n    map: [{from: totals, key: store}, {from: stores, key: store}]\n    reduce: {join: left, select: [‸", "units city", "qty"},
		{"  s:\n    map:\n      wher: 1\n      key:\n      where: ‸\n  t: {map: {key: [a\n", "units", "qty"},
		{"outputs:\n  o:\n    sheets:\n      A: {from: sales, chart: {x: ‸", "day qty", "units"},
		{"outputs:\n  o:\n    formats:\n      ‸", "units", "qty"},
		{"outputs:\n  o: {path: 'out/${‸", "least", "csv"},
		{"functions:\n  f:\n    args: [amount]\n    is: ‸", "amount clean round", "units"},
		{"  l:\n    loop:\n      steps:\n        a: {}\n        b: {map: {from: ‸}}\n", "a l totals", "b"},
		{"  l:\n    loop:\n      steps:\n        a: {map: {where: ‸", "store units", "qty"},
		{"    assert:\n      - ‸", "units unique min_rows", "qty"},
		{"    assert:\n      - unique: ‸", "units", "qty upper"},
		{"  # where: ‸", "", "map units"},
	} {
		var items []completionItem
		c.ask("completion", start+k.text, &items)
		offered := func(label string) bool {
			return slices.ContainsFunc(items, func(item completionItem) bool { return item.Label == label })
		}
		missing := slices.DeleteFunc(strings.Fields(k.has), offered)
		wrong := slices.DeleteFunc(strings.Fields(k.lacks), func(label string) bool { return !offered(label) })
		if len(missing)+len(wrong) > 0 {
			t.Errorf("%q: among %d items, %v are missing and %v do not belong", k.text, len(items), missing, wrong)
		}
	}
}

func TestCompletionSpellsANameWithSpaces(t *testing.T) {
	c := newClient(t, files)
	for written, want := range map[string]string{
		`where: qty > un‸`:      `where: qty > $env["unit price"]`,
		`where: "'😀' + un‸"`:    `where: "'😀' + $env[\"unit price\"]"`,
		`where: $env["unit ‸"]`: `where: $env["unit price"]`,
		`key: unit p‸`:          `key: unit price`,
	} {
		const step = "  s:\n    map:\n      from: sales\n      "
		var items []completionItem
		c.ask("completion", start+step+written, &items)
		i, text := slices.IndexFunc(items, func(item completionItem) bool { return item.Label == "unit price" }), start+step+strings.Replace(written, "‸", "", 1)
		if i < 0 {
			t.Fatalf("%s: it is not offered", written)
		}
		edit := items[i].TextEdit
		if got := text[len(start+step):offsetOf(text, edit.Range.Start)] + edit.NewText + text[offsetOf(text, edit.Range.End):]; got != want {
			t.Errorf("%s becomes %s, want %s", written, got, want)
		}
	}
}

func TestHoverAndDefinition(t *testing.T) {
	c := newClient(t, files)
	for _, k := range []struct{ text, hover, definition string }{
		{"    sort: un‸its desc", "units: int", "job.yaml:9:8"},
		{"        n‸: avg(qty)", "n: float", "job.yaml:10:8"},
		{"        n: max(q‸ty", "qty: int", "job.yaml:3:36"},
		{"        n: max($env[\"unit‸ price\"])", "unit price: float", "job.yaml:3:46"},
		{"        n: max(unit_‸price)", "unit_price: float", "job.yaml:3:46"},
		{"        n: me‸dian(qty)", "median(x)\n\nThe middle value", ""},
		{"  s: {map: {where: ‸store != nil}}", "store: string", "job.yaml:3:2"},
		{"  s: {map: {where: cle‸an(store) != nil}}", "clean(s)\n\nupper(trim(s))", "common.yaml:5:2"},
		{"  s: {map: {where: units > params.lea‸st}}", "least: int", "common.yaml:1:9"},
		{"  s: {map: {from: tot‸als}}", "totals: step\n\nstore: string\nunits: int", "job.yaml:5:2"},
		{"  s: {map: {from: cit‸ies}}", "cities: step of common.yaml\n\ntown: string", "common.yaml:7:2"},
		{"  s: {map: {from: cities, key: to‸wn}}", "town: string", "common.yaml:7:39"},
		{"  s‸: {map: {value: units}}", "s: step\n\nunits: int", "job.yaml:10:2"},
		{"    li‸mit: 3", "limit\n\nKeeps the first rows", ""},
		{"    limit: ‸3", "", ""},
	} {
		var shown hover
		var places []location
		c.ask("hover", start+k.text, &shown)
		c.ask("definition", start+k.text, &places)
		var definition string
		for _, p := range places {
			definition = fmt.Sprintf("%s:%d:%d", strings.TrimPrefix(p.URI, c.uri("")+"/"), p.Range.Start.Line, p.Range.Start.Character)
		}
		if got := shown.Contents.Value; !strings.HasPrefix(got, k.hover) || (got == "") != (k.hover == "") || definition != k.definition {
			t.Errorf("%q: got %q at %s, want %q at %s", k.text, got, definition, k.hover, k.definition)
		}
	}
	var places []location
	c.ask("definition", strings.Replace(start, "common.yaml", "com‸mon.yaml", 1), &places)
	if len(places) != 1 || places[0].URI != c.uri("common.yaml") {
		t.Errorf("an include leads to %v", places)
	}
}

func listed(all []diagnostic) string {
	var lines []string
	for _, d := range all {
		lines = append(lines, fmt.Sprintf("%d:%d-%d %d %s", d.Range.Start.Line, d.Range.Start.Character, d.Range.End.Character, d.Severity, d.Message))
	}
	return strings.Join(lines, "\n")
}

func TestDiagnostics(t *testing.T) {
	c := newClient(t, files)
	for text, want := range map[string]string{
		start: "",
		start + "  s: {map: {where: '\"😀中\" == unit'}}\r\n":               `10:29-33 1 unknown column "unit"`,
		"# a\u2028\n" + start + "    sort: x\n":                           `11:10-11 1 unknown column "x"`,
		start + "  s: {map: [\n":                                          "10:5-12 1 YAML cannot read this",
		start + "params: {given: {type: int}, day: {type: date}}":         `10:29-32 3 param "day" has no default`,
		"version: 1\ninputs:\n  t: {path: gone.csv}\nsteps: {s: {}}":      "2:2-3 1 ",
		"version: 1\nfunctions:\n  f: {args: [x], is: uper(x)}\n":         "0:0-1 3 the job has no steps",
		"version: '3'\nservices: {web: {image: a}}\nsteps: [{run: make}]": "",
	} {
		if got := listed(c.open("job.yaml", text)); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q, want %q", strings.TrimPrefix(text, start), got, want)
		}
	}
}

func TestAnIncludedFileIsCheckedAsTheEditorHasIt(t *testing.T) {
	c := newClient(t, files)
	c.open("job.yaml", start+"  s: {map: {where: clean(store) != nil}}")
	if got := listed(c.open("common.yaml", strings.Replace(files["common.yaml"], "trim", "trm", 1))); !strings.HasPrefix(got, `5:31-34 1 unknown function "trm"`) {
		t.Errorf("the included file has %q", got)
	}
	c.request("shutdown", nil)
	if got := listed(c.published["job.yaml"]); !strings.HasPrefix(got, "1:0-7 1 ") || !strings.Contains(got, "common.yaml:6:32: unknown function") {
		t.Errorf("the job has %q", got)
	}
}

func TestNothingIsOpenedStartedOrWritten(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	defer server.Close()
	for name, value := range map[string]string{"AWS_ENDPOINT_URL": server.URL, "AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b", "AWS_REGION": "r"} {
		t.Setenv(name, value)
	}
	c := newClient(t, nil)
	got := c.open("job.yaml", `version: 1
inputs:
  a: {path: "s3://bucket/a.csv"}
  b: {path: "s3://bucket/b.parquet", fields: {n: float}}
  c: {path: "-", format: csv}
  d: {database: "postgres://`+server.Listener.Addr().String()+`/shop", table: t}
  e: {database: new.db, table: t, fields: {n: int}}
steps:
  s: {map: {from: b, where: m > 0}}
  t: {map: {from: e}, pipe: {run: [touch, started], fields: {n: int}}}
outputs:
  s: {path: out/s.csv}
  t: {database: out.db, table: t}
`)
	if text := listed(got); len(got) != 4 || strings.Count(text, "opens no connection") != 3 || !strings.Contains(text, `unknown column "m"`) {
		t.Errorf("got\n%s", text)
	}
	if written, _ := os.ReadDir(c.dir); connections.Load() > 0 || len(written) > 0 {
		t.Errorf("%d connections, and the files %v", connections.Load(), written)
	}
}

func TestAnyHalfWrittenJobGetsAnAnswer(t *testing.T) {
	examples, _ := filepath.Glob("../../../examples/*.yaml")
	c := newClient(t, files)
	rapid.Check(t, func(t *rapid.T) {
		example, _ := os.ReadFile(rapid.SampledFrom(examples).Draw(t, "example"))
		text := []rune(string(example))
		from := rapid.IntRange(0, 999).Draw(t, "from") * len(text) / 1000
		to := min(from+rapid.SampledFrom([]int{0, 1, 5, 40, len(text)}).Draw(t, "cut"), len(text))
		typed := rapid.SliceOfN(rapid.SampledFrom([]string{"{", "[", "}", "]", "'", `"`, ": ", "- ", "\n", "(", ",", "#", "&a", "|", "😀", `\`, "a."}), 0, 4).Draw(t, "typed")
		at := rapid.IntRange(0, len(typed)).Draw(t, "at")
		before := string(text[:from]) + strings.Join(typed[:at], "")
		for _, d := range c.open("job.yaml", before+strings.Join(typed[at:], "")+string(text[to:])) {
			if strings.Contains(d.Message, "a bug") {
				t.Fatal(d.Message)
			}
		}
		for _, what := range []string{"completion", "hover"} {
			params := map[string]any{"textDocument": map[string]any{"uri": c.uri("job.yaml")}, "position": positionOf(before, len(before))}
			if m := c.request("textDocument/"+what, params); m.Error != nil {
				t.Fatalf("%s after %q: %s", what, before[max(len(before)-40, 0):], m.Error.Message)
			}
		}
	})
}

func TestUnknownRequestsAreRefused(t *testing.T) {
	c := newClient(t, nil)
	if m := c.request("textDocument/rename", nil); m.Error == nil || m.Error.Code != codeUnknownMethod {
		t.Errorf("got %+v", m)
	}
	c.request("shutdown", nil)
	if m := c.request("textDocument/hover", nil); m.Error == nil || m.Error.Code != codeInvalidRequest {
		t.Errorf("after shutdown: got %+v", m)
	}
}

// BenchmarkHundredSteps times the answers to a keystroke in the last of 100 steps.
func BenchmarkHundredSteps(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // as the command has it
	text := start
	for i := range 99 {
		text += fmt.Sprintf("  s%d:\n    map:\n      where: units > %[1]d && clean(store) != \"x\"\n      key: store\n    reduce:\n      aggregate:\n        units: sum(units * 2)\n        n: count()\n", i)
	}
	for name, last := range map[string]string{"whole": "    sort: units", "half-written": "  last: {map: {where: 'round(units"} {
		c, text := newClient(b, files), text+last
		b.Run(name+"/diagnostics", func(b *testing.B) {
			for b.Loop() {
				c.open("job.yaml", text)
			}
		})
		for _, what := range []string{"completion", "hover", "definition"} {
			b.Run(name+"/"+what, func(b *testing.B) {
				c.open("job.yaml", text)
				for b.Loop() {
					c.askAgain(what, positionOf(text, len(text)), new(any))
				}
			})
		}
	}
}
