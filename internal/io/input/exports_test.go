package input_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

func TestShortRows(t *testing.T) {
	pad := plan.Input{Pad: true}
	runCases(t, []readCase{
		{"between others", pad, csvFile("a,b,c\n1\n1,2,3\n1,\"x\ny\"\r\n4\n"), lines("a|b|c", "2: 1|∅|∅", "3: 1|2|3", "4: 1|x\ny|∅", "6: 4|∅|∅")},
		{"all of them", pad, csvFile("a,b,c\n1,2\n3,4"), lines("a|b|c", "2: 1|2|∅", "3: 3|4|∅")},
		{"a long one stays bad", pad, csvFile("a,b\n1\n1,2,3\n"), lines("a|b", "2: 1|∅", "error: t.csv:3…found 3")},
		{"words", plan.Input{Pad: true, Format: "whitespace"}, csvFile("a b c\n1\n1 2 3\n1 2\n"), lines("a|b|c", "2: 1|∅|∅", "3: 1|2|3", "4: 1|2|∅")},
		{"unasked", plan.Input{}, csvFile("a,b\n1,2\n1\n"), lines("a|b", "2: 1|2", "error: t.csv:3…pad: true")},
	})
}

func TestEscapes(t *testing.T) {
	quoted, bare := plan.Input{Escape: `\`}, plan.Input{Escape: `\`, Quote: new("")}
	runCases(t, []readCase{
		{"Spark leaves bare cells alone", quoted, csvFile("a,b\nC:\\temp\\new,x\\\n\\\\srv,\"a,b\\\\\"\n"), lines("a|b", `2: C:\temp\new|x\`, `3: \\srv|a,b\`)},
		{"MySQL in quotes", quoted, csvFile("a,b\n\\N,\"x\\\ny\\0\"\n\"\\\\N\",\"\"\"\"\n"), lines("a|b", "2: ∅|x\ny\x00", `4: \N|"`)},
		{"Python", quoted, csvFile("a,b\nsay \\\"hi\\\",1\n"), lines("a|b", `2: say "hi"|1`)},
		{"MySQL without quotes", bare, csvFile("a,b\nx\\,y,1\\\n\\\n2\n\\\\,\\N\n"), lines("a|b", "2: x,y|1\n\n2", `5: \|∅`)},
		{"the end of a dump", bare, csvFile("a,b\n1,2\n\\.\n"), lines("a|b", "2: 1|2")},
		{"cut off", bare, csvFile("a,b\n1,2\\"), lines("a|b", "error: t.csv:2…ends in an escape")},
		{"the quote as its own escape", plan.Input{Escape: `"`}, csvFile("a,b\n\"x\"\"y\",\\N\n"), lines("a|b", `2: x"y|\N`)},
		{"tabs have two readings", quoted, files{"t.tsv": "a\tb\n"}, lines(`error: …quote: ""`)},
		{"an escaped delimiter, unasked", quoted, csvFile("a,b\n1,2\nx\\,y,1\n"), lines("a|b", "2: 1|2", `error: t.csv:3…quote: ""`)},
		{"Hive", plan.Input{}, files{"000000_0": "a\tb\x01\\N\n\\N\x01c\n"}, lines("column1|column2", "1: a\tb|∅", "2: ∅|c")},
	})
}

func TestEscapedCellsReadBack(t *testing.T) {
	cell := rapid.Custom(func(t *rapid.T) string {
		piece := rapid.SampledFrom([]string{`\`, `"`, ",", "\n", "N", "t", strings.Repeat(`\`, 31), strings.Repeat("x", 29)})
		return "v" + strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "")
	})
	rapid.Check(t, func(r *rapid.T) {
		in, spell := plan.Input{Escape: `\`, Quote: new("")}, strings.NewReplacer(`\`, `\\`, ",", `\,`, "\n", "\\\n").Replace
		if rapid.Bool().Draw(r, "quoted") {
			in.Quote, spell = nil, func(s string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"` }
		}
		text, want := "a,b\n", []string{}
		for range rapid.IntRange(1, 6).Draw(r, "rows") {
			a, b := cell.Draw(r, "a"), cell.Draw(r, "b")
			want = append(want, fmt.Sprintf("%d: %s|%s", strings.Count(text, "\n")+1, a, b))
			text += spell(a) + "," + spell(b) + "\n"
		}
		completed, columns, err := complete(t, inputOver(t, in, csvFile(text)))
		if err != nil {
			r.Fatal(err)
		}
		compare(t, transcript(t, completed, columns, input.Options{SplitSize: rapid.Int64Range(1, 200).Draw(r, "split")}), want)
	})
}

func TestRecordsOfSeveralLines(t *testing.T) {
	log := plan.Input{Format: "lines", Starts: `^\d`, Comment: "#"}
	matched := plan.Input{Format: "regex", Starts: `^\d`, Pattern: `^(?P<n>\d) (?P<text>.*)$`}
	runCases(t, []readCase{
		{"traces", log, csvFile("\n1 a\r\n  b\r\n# note\n\n  c\n\n2 d\n3 e\n f"), lines("line", "2: 1 a\n  b\n\n  c", "8: 2 d", "9: 3 e\n f")},
		{"a dot takes in the lines after", matched, csvFile("1 a\n b\n2 c\n"), lines("n|text", "1: 1|a\n b", "3: 2|c")},
		{"lines above the first", log, csvFile("x\ny\n1 a\n"), lines("line", "error: t.csv:1…does not match starts")},
		{"no rows", log, csvFile(""), lines("line")},
		{"a bad pattern", plan.Input{Format: "lines", Starts: "("}, csvFile(""), lines("error: …starts is not a regular expression")},
	})
}

func TestLineEndsAndCodePages(t *testing.T) {
	runCases(t, []readCase{
		{"CR, and a last LF", plan.Input{}, csvFile("a,b\r1,2\r3,4\n"), lines("a|b", "2: 1|2", "3: 3|4")},
		{"CR in a quoted cell", plan.Input{}, csvFile("a,b\r\"x\ry\",2\r3,4"), lines("a|b", "2: x\ny|2", "4: 3|4")},
		{"a stray CR in a log", plan.Input{Format: "lines"}, csvFile("1%\r2%\n"), lines("line", "1: 1%\r2%")},
		{"windows-1252 has no gaps", plan.Input{Encoding: "latin1"}, csvFile("a\n\x80\x81\x9d\xff\n"), lines("a", "2: €\u0081\u009dÿ")},
		{"gbk is gb18030", plan.Input{Encoding: "gbk"}, csvFile("a\n\x95\x32\x82\x36\xd6\xd0\n"), lines("a", "2: 𠀀中")},
	})
}

func TestBinaryFilesAreNeverText(t *testing.T) {
	noise := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
	for what, content := range map[string]string{
		"SQLite":      "SQLite format 3\x00\x10\x00\r\x01",
		"an ORC file": "ORC\x11\x00\x00\x0a\x06",
		"tar":         "t.csv" + strings.Repeat("\x00", 252) + "ustar\x0000",
		"binary data": string(noise),
	} {
		for _, encoding := range []string{"", "latin1", "utf-16le", "gbk"} {
			lenient := plan.Input{Format: "lines", Encoding: encoding, SkipBadRows: true, MaxErrors: -1}
			runCases(t, []readCase{{what + " as " + encoding, lenient, csvFile(content), lines("line", "error: t.csv…not lines text…"+what)}})
		}
	}
	runCases(t, []readCase{{"a header like a signature", plan.Input{}, csvFile("ORCID,n\n1,2\n"), lines("ORCID|n", "2: 1|2")}})
}

func TestAdviceKeepsTheAnswer(t *testing.T) {
	runCases(t, []readCase{
		{"a debit", declare(plain, "a float"), csvFile("a\n25.50 DR\n"), lines("a", `error: t.csv:2…if "DR" changes neither`)},
		{"a currency", declare(plain, "a float"), csvFile("a\n25.50 EUR\n"), lines("a", `error: t.csv:2…; give the field unit: "EUR"`)},
		{"a dump's null", declare(plain, "a int"), csvFile("a\n\\N\n"), lines("a", "error: t.csv:2…set escape")},
		{"MySQL's zero date", declare(plain, "a date"), csvFile("a\n0000-00-00\n"), lines("a", "error: t.csv:2…under nulls")},
		{"a note", plain, csvFile("a,b\n1,2\n(1 row)\n"), lines("a|b", "2: 1|2", "error: t.csv:3…skip: {bottom: 1}")},
	})
}
