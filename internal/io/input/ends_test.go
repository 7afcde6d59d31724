package input_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

func TestRowsAroundTheTable(t *testing.T) {
	skip := func(under, bottom int) plan.Input {
		return plan.Input{Comment: "#", Skip: plan.Skip{UnderHeader: under, Bottom: bottom, HasBottom: true}}
	}
	asLines := skip(1, 1)
	asLines.Format = "lines"
	runCases(t, []readCase{
		{"both ends", skip(1, 2), csvFile("a,b\n\n,kg\nx,1\nSum,1\n,\n# c\nPrinted\n\n"), lines("a|b", "4: x|1")},
		{"rows in quotes", skip(1, 1), csvFile("a,b\n\"u\nv\",w\nx,1\n\"note\n\nmore\",\"\""), lines("a|b", "4: x|1")},
		{"more than there are", skip(2, 5), csvFile("a,b\n1,2\n3,4\n5,6\n"), lines("a|b")},
		{"lines", asLines, txtFile("a\nb\n\nc\nd\n\n"), lines("line", "2: b", "3: ", "4: c")},
		{"a JSON array", declare(plan.Input{Skip: plan.Skip{Bottom: 1}}, "a int"), files{"t.json": `[{"a":1}]`}, lines("a", "error: t.json…only drop lines at the top")},

		{"a repeated header", plain, csvFile("a,b\r\n1,2\r\n\ufeffa,b\r\na,bc\na,b"), lines("a|b", "2: 1|2", "4: a|bc")},
		{"a repeated header of words", plan.Input{Format: "whitespace"}, txtFile("a b\n1 2\na b\n3 4\n"), lines("a|b", "2: 1|2", "4: 3|4")},
		{"a repeated header of numbers", declare(plain, "n int"), csvFile("n\n1\nn\n2\n"), lines("n", "2: 1", "4: 2")},
		{"a header repeated in another spelling", plain, csvFile("Größe,\"the name\"\n1,x\n\"Größe\",\"the name\"\n\ufeff\"GRÖßE\",The Name\r\ngröße, the name\nGröße,the names\n"),
			lines("Größe|the name", "2: 1|x", "6: Größe|the names")},
		{"a header repeated with an unnamed column", plain, csvFile(",name\n1,x\n\"\",\"name\"\n"), lines("column1|name", "2: 1|x")},
		{"letters that may be data", plain, csvFile("a,b\nA,B\n\"a\",\"b\"\n"), lines("a|b", "2: A|B")},
		{"a header repeated with other spacing", plan.Input{Format: "whitespace"}, txtFile("name n\nx 1\n  NAME \tN\nnam en\n"), lines("name|n", "2: x|1", "4: nam|en")},
		{"units as a row", declare(plain, "b int"), csvFile("a,b\n,(kg)\nx,2\n"), lines("b", "error: t.csv:2…skip: {under_header: 1}")},
		{"repeated units", skip(1, 0), csvFile("a,b\nkg,m2\n1,2\na,b\nkg,m2\n3,4\n"), lines("a|b", "3: 1|2", "6: 3|4")},
		{"numbers under the header, and again", skip(1, 0), csvFile("a,b\nx,0\nx,0\n"), lines("a|b", "3: x|0")},
		{"joined totals", skip(0, 1), csvFile("a,n\nx,1\ny,4\nTotal,5\na,n\nz,7\nTotal,7\n"), lines("a|n", "error: t.csv:4: this row…joined from several")},
		{"a header on each page", skip(0, 1), csvFile("a,n\nx,1\nTotal Wine,1\na,n\nz,7\nTotal,9\n"), lines("a|n", "2: x|1", "3: Total Wine|1", "5: z|7")},
		{"a word in a list of words", plain, csvFile("word\na\nword\n\ufeffword\n"), lines("word", "2: a", "3: word")},

		{"spaces after every delimiter", plain, csvFile("a, \"b c\", d\n1 , \"x, \"\"y\" , \n"), lines("a|b c|d", `2: 1|x, "y|∅`)},
		{"spaces after some", plain, csvFile("a, b,c\n1, 2, 3\n"), lines("a|b|c", "2: 1| 2| 3")},
		{"spaces in a quoted name", plain, csvFile("\"a, b\",c\n1, 2\n"), lines("a, b|c", "2: 1| 2")},
		{"trim", plan.Input{Trim: new(true)}, csvFile("a,b\n \" x\n\" ,  y \n"), lines("a|b", "2:  x\n|y")},
		{"no trim", plan.Input{Trim: new(false)}, csvFile("a, b\n1, 2\n"), lines("a|b", "2: 1| 2")},

		{"text", plain, files{"part-r-00000": "\"a\t1\n\t\n\nb\"\t2\n"}, lines("column1|column2", `1: "a|1`, "2: ∅|∅", `4: b"|2`)},
		{"text of one column", plain, files{"000000_0": "sep=;\n\na,b\n"}, lines("column1", "1: sep=;", "2: ∅", "3: a,b")},
		{"text with a header", plan.Input{Format: "text", Header: new(true), Delimiter: "::"}, txtFile("a::b\n1::2\n"), lines("a|b", "2: 1|2")},
	})
}

// lastOf reads an input, and returns its last row or its failure.
func lastOf(t *testing.T, in plan.Input, content files) string {
	t.Helper()
	completed, columns, err := complete(t, inputOver(t, in, content))
	if err != nil {
		return err.Error()
	}
	got := transcript(t, completed, columns, input.Options{SplitSize: 100_000})
	return got[len(got)-1]
}

func TestATotalIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a,n\nx,1.5\ny,20\nTotal,21.5\n":                         `t.csv:4: this row, "Total", is the sum of the rows above it, which would count twice; drop it with skip: {bottom: 1}`,
		"a;n\nx;1.000,5\ny;2,25\nGESAMT:;1.002,75\n;\n":          "bottom: 1",
		"a,b,n\nx,p,$3\ny,q,(1)\n,合 计,$2\nPrinted today,,\nEnd":  "bottom: 3",
		"a,n\nx,33.3\ny,33.3\nz,33.3\nИтого,100.0\n":             "bottom: 1",
		"a,n\nx,1:45\ny,1:45\nTotal,3:30\n":                      "bottom: 1",
		"a,n\nx,59:30\ny,0:45\nTotal,1:00:15\n":                  "bottom: 1",
		"a,n\nx,2分\ny,40秒\nz,1分30秒\n合计,4分10秒\n":                  "bottom: 1",
		"a;n\nx;5m\ny;2,5m\nTotal;7,5m\n":                        "bottom: 1",
		"a,n\nShell,9:15\nBP,10:00\nTotal,11:30\n":               "4: Total|11:30",
		"a,n\nx,5\nGrand total,5\n":                              "bottom: 1",
		"a,n\nx,1\ny,4\nx total,5\nz,7\nz total,7\nTotal,12\n":   "there are 2 more rows labelled as a total",
		"a,n\nx,1\ny,4\nTotal,5\nAverage:,2.5\nMax,4\n":          "bottom: 3",
		"a,n\nx,1\ny,4\nAverage,2.5\nTotal,5\n":                  "bottom: 2",
		"a,n\nEva,1\nMax,4\nTotal,5\n":                           "bottom: 1",
		"a,n\nx,33\ny,33\nz,33\nTotal,100\n":                     "bottom: 1",
		"a,n\nx,33\ny,33\nz,33\nTotal Wine,100\n":                "5: Total Wine|100",
		"a,n\nShell,1.5\nTotal,20\n":                             "3: Total|20",
		"id,a\n1,Shell\n2,BP\n3,Total\n":                         "4: 3|Total",
		"year,a,n\n2024,Shell,1\n2024,Total,9\n":                 "3: 2024|Total|9",
		"a,n\nx,0\ny,0\nTotal,0\n":                               "4: Total|0",
		"a,n\nx,1\ny,4\nTotal,5\nz,2\n":                          "5: z|2",
		"a,n\nx,1\ny,4\nTotally,5\n":                             "4: Totally|5",
		"a,n\nx,1\ny,4\nthe sum of all our fears in a novel,5\n": "novel|5",
	} {
		if got := lastOf(t, plain, csvFile(text)); !strings.Contains(got, want) {
			t.Errorf("%q gives %q; want %q", text, got, want)
		}
	}
}

func TestNotesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a,n\nx,1\n,\nSource: a census,\n":                  `it ends in a note, "Source: a census", which would count as data; drop 1 row with skip: {bottom: 1}`,
		"a,n\nx,1\ny,\n\n.. not known,\n\"Notes: a, b\",\n": "bottom: 2",
		"a,n\nx,1\nNote: call back,\n":                      "3: Note: call back|∅",
		"a,n\n\"x\ny\",1\nNote: call back,\n":               "4: Note: call back|∅",
		"a,n\nx,1\n\nNote: call back,2\n":                   "4: Note: call back|2",
		"a,n\nx,1\n\nNote: call back,\ny,2\n":               "5: y|2",
		"a,n\nx,1\n\nNew York,\n":                           "4: New York|∅",
		"a\nx\n\nNote: call back\n":                         "4: Note: call back",
	} {
		if got := lastOf(t, plain, csvFile(text)); !strings.Contains(got, want) {
			t.Errorf("%q gives %q; want %q", text, got, want)
		}
	}
}

func TestATotalInEveryKindOfTable(t *testing.T) {
	const table = "a,n\nx,1\ny,4\nTotal,5\n"
	fixed := declare(plan.Input{Format: "fixed"}, "a,n int",
		func(f *plan.Field) { f.Chars = plan.Range{First: 1, Last: 5} }, func(f *plan.Field) { f.Chars = plan.Range{First: 6, Last: 7} })
	for name, c := range map[string]struct {
		in    plan.Input
		files files
		want  string
	}{
		"an unread label": {declare(plain, "n int"), csvFile(table), "t.csv:4: this row"},
		"words":           {plan.Input{Format: "whitespace"}, txtFile(strings.ReplaceAll(table, ",", " ")), "t.txt:4: this row"},
		"fixed":           {fixed, txtFile("x     1\ny     4\nTotal 5\n"), "t.txt:3: this row"},
		"kept":            {plan.Input{Skip: plan.Skip{HasBottom: true}}, csvFile(table), "4: Total|5"},
		"above a note":    {plan.Input{Skip: plan.Skip{Bottom: 1, HasBottom: true}}, csvFile(table + "note\n"), "bottom: 2"},
		"skipped as bad":  {declare(plan.Input{SkipBadRows: true}, "id int,n int"), csvFile("id,n\n7,1\n9,4\nTotal,5\n"), `4: rejected "Total,5"`},
	} {
		if got := lastOf(t, c.in, c.files); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q; want %q", name, got, c.want)
		}
	}
}

func TestTheEndOfALongFile(t *testing.T) {
	const rows = 150_000
	text := "item,n\n" + strings.Repeat("\"a bolt\",2\n", rows) + fmt.Sprintf("Total,%d\n", 2*rows) + strings.Repeat(",\n", 9000)
	for name, content := range plainAndPacked(text) {
		for bottom, want := range map[int]string{
			0: fmt.Sprintf("%s:%d: this row", name, rows+2), 2: fmt.Sprintf("%d: a bolt|2", rows), 100_000: "longer than the limit of 256 KiB",
		} {
			in := plan.Input{Skip: plan.Skip{Bottom: bottom, HasBottom: bottom > 0}}
			if got := lastOf(t, in, files{name: content}); !strings.Contains(got, want) {
				t.Errorf("%s, bottom %d: got %q; want %q", name, bottom, got, want)
			}
		}
	}
}

func plainAndPacked(text string) files {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // a buffer takes everything
	_ = w.Close()
	return files{"t.csv": text, "t.csv.gz": packed.String()}
}

func TestATailThatStartsInsideQuotes(t *testing.T) {
	const rows = 50_000
	// Each padding moves the start of the tail to another line of a row.
	for _, padding := range []string{"", "........", "................", "x", "x.......", "x..............."} {
		text := "n,item,note\n" + strings.Repeat("2,bolt,\"first\nsecond\n\"\n", rows) + fmt.Sprintf("%d,Total,\"%s\n1\n2\n3\n4\n5\n6\n\"", 2*rows, padding)
		if strings.HasPrefix(padding, "x") {
			text = strings.TrimSuffix(text, "\"") + "7\"" // both guesses then end outside quotes
		}
		for name, content := range plainAndPacked(text) {
			for bottom, want := range []string{`this row, "Total"`, fmt.Sprintf("%d: 2|bolt|", 3*rows-1)} {
				in := plan.Input{Skip: plan.Skip{Bottom: bottom, HasBottom: bottom > 0}}
				if got := lastOf(t, in, files{name: content}); !strings.Contains(got, want) {
					t.Errorf("%s, padding %d, bottom %d: got %q; want %q", name, len(padding), bottom, got, want)
				}
			}
		}
	}
}

func TestATotalAboveManyEmptyRows(t *testing.T) {
	text := "a,n\nx,1\ny,4\nTotal,5\n" + strings.Repeat(",\r\n", 300_000)
	for bottom, want := range []string{"t.csv:4: this row", "3: y|4"} {
		in := plan.Input{Skip: plan.Skip{Bottom: bottom, HasBottom: bottom > 0}}
		if got := lastOf(t, in, csvFile(text)); !strings.Contains(got, want) {
			t.Errorf("bottom %d: got %q; want %q", bottom, got, want)
		}
	}
}
