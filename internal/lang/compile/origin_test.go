package compile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mrspec/internal/lang/job"
	"mrspec/spec"
)

// mistakeOver compiles a job beside one file, and returns its mistakes as text.
func mistakeOver(t *testing.T, name, content, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	parsed, err := spec.Parse(filepath.Join(dir, "job.yaml"), []byte("version: 1\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := Compile(t.Context(), job.Unseal((*job.Sealed)(parsed)), Options{}); err != nil {
		return err.Error()
	}
	return ""
}

// wantMistake takes an empty want to mean a valid job.
func wantMistake(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestOriginsAreFollowed(t *testing.T) {
	const (
		file = "name,id,n,at,log\nann,1,509,2024-03-01 00:30,Mar 5\nbo,2,99,2024-03-01 01:30,Mar 6\ncy,3,,,\n"
		head = `params: {who: ""}
inputs:
  t: {path: t.csv, rest: true, fields: {at: {type: timestamp, zone: Europe/Oslo}, log: {type: date, format: "%b %d"}}}
  w: {rows: [{name: ann, n: x}]}
steps:
  s: `
		numbers, empty, zone = `"n" holds numbers`, `is null, never ""`, "Europe/Oslo"
	)
	value := func(e string) string { return "{map: {from: t, value: {v: '" + e + "'}}}" }
	for step, want := range map[string]string{
		`{map: {from: t}, sort: n desc}`:                                                                   numbers,
		`{map: {from: t}, reduce: {aggregate: {m: 'maxBy(name, n)'}}}`:                                     numbers,
		`{map: {from: t}, reduce: {aggregate: {m: 'maxBy(n, name)'}}}`:                                     "",
		`{map: {from: t}, reduce: {aggregate: {m: sort(collect(n))}}}`:                                     numbers,
		`{map: {from: t}, reduce: {aggregate: {m: 'any(collect(n), # > "5")'}}}`:                           numbers,
		`{map: {from: t}, reduce: {window: {p: lag(n)}}, sort: p}`:                                         numbers,
		`{map: [{from: w}, {from: t}], sort: n}`:                                                           numbers,
		`{map: {from: w, lookup: {l: {from: t, key: name}}, value: l.n}, sort: n}`:                         numbers,
		`{map: [{from: w, key: name}, {from: t, key: name}], reduce: {join: inner, select: t.n}, sort: n}`: numbers,
		"{map: {from: t, key: name}, reduce: {aggregate: {f: first(n)}}}\n  u: {sort: f}":                  numbers,
		`{map: {from: t, key: n}, reduce: {aggregate: {c: count()}}}`:                                      "",
		`{map: {from: t, key: n}, reduce: {aggregate: {c: count()}}, limit: 1}`:                            numbers,
		`{map: {from: t, key: n}, reduce: {aggregate: {c: count()}}, sort: c, limit: 1}`:                   "",
		"{map: {from: t, key: [id, n]}}\n  u: {map: {key: id}, reduce: {window: {p: lag(name)}}}":          numbers,
		"{map: {from: t, key: [id, name]}}\n  u: {map: {key: id}, reduce: {window: {p: lag(name)}}}":       "",

		value(`trim(n ?? "0") > "5"`):                 numbers,
		value(`greatest(name == "a" ? n : nil, "x")`): numbers,
		value(`id + n`):                               "added as text",
		value(`name + n`):                             "",
		value(`id + "-" + n`):                         "",
		value(`n == id`):                              "",
		value(`padLeft(n, 5, "0") > "00100"`):         "",

		value(`extract(name, "x([0-9]+)") > "5"`):            "the text of a number",
		value(`sort(extractAll(name, "[0-9]+[.][0-9]+"))`):   "the text of a number",
		value(`int(extract(name, "x([0-9]+)")) > 5`):         "",
		value(`string(extract(name, "x([0-9]+)")) > "5"`):    "",
		value(`extract(name, "([0-9]{4})-[0-9]+") > "2020"`): "",
		value(`extract(name, "([0-9.]+)") > "10.0.0.1"`):     "",
		value(`extract(name, "([^ ]+)") > "m"`):              "",

		value(`"" == name`):                      empty,
		value(`lower(name) not in ["x", ""]`):    empty,
		value(`len(name) == 0`):                  empty,
		value(`trim(name) == ""`):                empty,
		value(`trim(name) != ""`):                "",
		value(`(name ?? "") == ""`):              "",
		value(`name == nil || trim(name) == ""`): "",
		value(`name == params.who`):              "",

		value(`month(at)`):        zone,
		value(`string(at)[0:10]`): zone,
		value(`string(at)`):       "",
		value(`at in ["2024-03-01T00:30:00Z", "2024-03-01 00:30"]`):                       zone,
		value(`at in ["2024-03-01T00:30:00Z"]`):                                           "",
		value(`date(truncate(at, "day", "Europe/Oslo"))`):                                 zone,
		value(`at >= "2024-03-01"`):                                                       zone,
		value(`at >= date("2024-03-01")`):                                                 zone,
		value(`at >= "2024-03-01T00:00:00Z"`):                                             "",
		value(`hour(at, "UTC") + unix(at)`):                                               "",
		value(`truncate(at, "hour")`):                                                     "",
		`{map: {from: t}, reduce: {aggregate: {d: day(max(at))}}}`:                        zone,
		`{map: {from: t}, reduce: {order: at, window: {c: 'moving(count(), 7, "day")'}}}`: zone,

		value(`weekday(log)`): "needs the year",
		value(`month(log)`):   "",
	} {
		wantMistake(t, step, mistakeOver(t, "t.csv", file, head+step+"\n"), want)
	}
}

func TestWhatAColumnHolds(t *testing.T) {
	for cells, want := range map[string]string{
		"1,234.50|99":                      "{v: float}",
		"-5|+12|NA|n/a|NA|NA":              `list "NA" under nulls`,
		"5%|12%":                           "holds numbers",
		"$5|(12.00)|12 €":                  "holds numbers",
		"9|10|pending":                     "{v: int}",
		strings.Repeat("|", 3000) + "9|10": "holds numbers",
		"007|12|100":                       "holds numbers",
		"03/05/2024|12/01/2023":            "format",
		"5 Mar 2024|March 15, 2024":        "{v: date}",
		"2024-3-5|2024-12-01|2024-4-7":     "holds dates",
		"10/Oct/2000:13:55:36 -0700":       "holds dates",
		"2024-03-05|2024-03-05T10:00:00Z":  "",
		"10:30|9:05|11:00|23:59":           "holds times",
		"02:30 PM|11:00 AM":                "holds times",
		"09:05|10:30|23:59:59":             "",
		"2024-03-05 10:30|2024-03-05 9:05|2024-03-05 11:00": "holds dates",
		"5 kg|100kg":                          "holds numbers",
		"EUR 5|EUR 12.50":                     "holds numbers",
		"12A|9C|M25|3 Main":                   "",
		"01|09|12":                            "",
		"1917|Alien|300|Heat|Up":              "",
		"1.2.10|1.2.9|10.0.0.1|A12|Mayfair 9": "",
	} {
		file := "k\tv\nx\t" + strings.ReplaceAll(cells, "|", "\nx\t") + "\n"
		got := mistakeOver(t, "t.tsv", file, "inputs: {t: {path: t.tsv}}\nsteps: {s: {sort: v}}\n")
		wantMistake(t, strings.TrimLeft(cells, "|"), got, want)
	}
}

func TestNumbersAsTextInEveryFormat(t *testing.T) {
	for _, c := range []struct{ name, content, input, want string }{
		{"t.log", "took 9\ntook 10\n", `{path: t.log, format: regex, pattern: 'took (?P<v>\d+)'}`, "holds numbers"},
		{"v=9/t.csv", "a\nx\n", `{path: "*/t.csv"}`, "holds numbers"},
		{"t.csv", "v\n9\n10\n", `{path: t.csv, fields: {v: string}}`, ""},
		{"unread", "", `{rows: [{v: 9}, {v: 10}, {v: n/a}]}`, "holds numbers"},
		{"unread", "", `{rows: [{v: "9"}, {v: "10"}]}`, ""},
	} {
		wantMistake(t, c.input, mistakeOver(t, c.name, c.content, "inputs:\n  t: "+c.input+"\nsteps: {s: {sort: v}}\n"), c.want)
	}
	got := mistakeOver(t, "d/t.jsonl", `{"v": ""}`, "inputs: {t: {path: d/, fields: {v: string}}}\nsteps: {s: {map: {where: v == \"\"}}}\n")
	wantMistake(t, "JSON has empty strings", got, "")
}
