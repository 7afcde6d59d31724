package input_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// readCase is an input and its transcript, after a line of column names.
// A last line that starts with "error: " holds parts of the message, joined by "…".
type readCase struct {
	name  string
	in    plan.Input
	files files
	want  []string
}

func runCases(t *testing.T, cases []readCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			in, columns, err := complete(t, inputOver(t, c.in, c.files))
			if err != nil {
				compare(t, []string{"error: " + err.Error()}, c.want)
				return
			}
			for _, size := range []int64{0, 1, 2, 3, 7, 20} {
				got := transcript(t, in, columns, input.Options{SplitSize: size})
				compare(t, append([]string{strings.Join(columns.Names(), "|")}, got...), c.want)
			}
		})
	}
}

func compare(t *testing.T, got, want []string) {
	t.Helper()
	matches := func(got, want string) bool {
		if !strings.HasPrefix(want, "error: ") {
			return got == want
		}
		return !slices.ContainsFunc(strings.Split(want[len("error: "):], "…"), func(part string) bool {
			return !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)
		})
	}
	if !slices.EqualFunc(got, want, matches) {
		t.Fatalf("got  %.2000q\nwant %.2000q", got, want)
	}
}

func csvFile(text string) files  { return files{"t.csv": text} }
func txtFile(text string) files  { return files{"t.txt": text} }
func lines(l ...string) []string { return l }

func number(n int) func(*plan.Field)      { return func(f *plan.Field) { f.Number = n } }
func named(name string) func(*plan.Field) { return func(f *plan.Field) { f.Header = name } }
func greedy(f *plan.Field)                { f.Greedy = true }
func charRange(first, last int) func(*plan.Field) {
	return func(f *plan.Field) { f.Chars = plan.Range{First: first, Last: last} }
}
func byteRange(first, last int) func(*plan.Field) {
	return func(f *plan.Field) { f.Bytes = plan.Range{First: first, Last: last} }
}

var (
	plain      = plan.Input{}
	skipping   = plan.Input{SkipBadRows: true}
	headerless = plan.Input{Header: new(false)}
)

func encoded(e encoding.Encoding, text string) string {
	out, _ := e.NewEncoder().String(text)
	return out
}

func TestCells(t *testing.T) {
	runCases(t, []readCase{
		{"quotes", plain, csvFile("a,b\n\"x,\"\"y\"\"\n z\",3\" nail\n\"\"\"\",\"q\" \n1,\n"), lines("a|b", "2: x,\"y\"\n z|3\" nail", `4: "|q`, "5: 1|∅")},
		{"tabs as padding", declare(plan.Input{Nulls: []string{"-"}}, "a float,b int"), csvFile("a,b\n\"1,250.5\"\t,-\t\n"), lines("a|b", "2: 1250.5|∅")},
		{"line ends", plain, csvFile("a,b\r\n1,\"2\"\r\n3,4\r\r\n5,6"), lines("a|b", "2: 1|2", "3: 3|4", "4: 5|6")},
		{"blank rows", plain, csvFile("\na,b\n\n,\n , ,,\n\"\",\"\"\n,1\n  \n"), lines("a|b", "7: ∅|1")},
		{"one null", plain, csvFile("a\n\"\"\n\n \nx\n"), lines("a", "2: ∅", "4:  ", "5: x")},
		{"only nulls", declare(headerless, "a int"), csvFile("\"\"\n \n\"\"\n"), lines("a", "1: ∅", "3: ∅")},
		{"comments", plan.Input{Comment: "//"}, csvFile("// a,\"b\na,b\n//,\"\n/1,\"x\n//y\"\n"), lines("a|b", "4: /1|x\n//y")},
		{"skip", plan.Input{Skip: plan.Skip{Top: 2}}, csvFile("\"x,y\nq,r\na,b\n1,2\n"), lines("a|b", "4: 1|2")},
		{"no quote", plan.Input{Quote: new("")}, csvFile("a,b\n\"1,\"\"\n"), lines("a|b", `2: "1|""`)},
		{"other quote", plan.Input{Quote: new("'")}, csvFile("a,b\n'it''s,',\"\n"), lines("a|b", `2: it's,|"`)},
		{"long delimiter", plan.Input{Delimiter: "::"}, csvFile("a::b::c\n1:2::\"x::y\":::z\n::::3\n"), lines("a|b|c", "2: 1:2|x::y|:z", "3: ∅|∅|3")},
		{"nulls", declare(plan.Input{Nulls: []string{"NA"}}, "a,b int"), csvFile("a,b\nNA, NA\nNAB,1\n"), lines("a|b", "2: ∅|∅", "3: NAB|1")},
		{"padded rows", plain, csvFile("a,b\n1,2,\n3,4\n5,6,7\n"), lines("a|b", "2: 1|2", "3: 3|4", "error: t.csv:4…expected 2 cells, found 3")},
		{"shifted row", plain, csvFile("a,b\n1,2\nSmith, J,\n"), lines("a|b", "2: 1|2", "error: t.csv:3…found 3…quotes")},
		{"padded header", declare(plain, "a,b"), csvFile("a,b,,\n1,2\n3,4,,\n"), lines("a|b", "2: 1|2", "3: 3|4")},
		{"semicolons", declare(plain, "x float"), csvFile("n;x\na;1,5\nb;1.234\n"), lines("x", "2: 1.5", "error: t.csv:3…\"x\"…1.234…decimal_mark")},
	})
}

func TestHeaders(t *testing.T) {
	runCases(t, []readCase{
		{"title", declare(plain, "qty int,city"), csvFile("Sales, Q1\nqty\n\n City ;QTY;x\nOslo;1;\n"), lines("qty|city", "5: 1|Oslo")},
		{"title without fields", plain, csvFile("Sales;;\nFriday\n\na;b;c\n1;2;3\n"), lines("a|b|c", "5: 1|2|3")},
		{"one column is no title", plain, csvFile("name\nAnn\nx;y\nBob\nSmith, J\nCy\n"), lines("name", "2: Ann", "3: x;y", "4: Bob", "error: t.csv:5")},
		{"names", plain, csvFile("a,a,,a_2,\"x\ny\",column3\n"), lines("a|a_3|column3_2|a_2|x\ny|column3")},
		{"names that look alike", declare(plain, "id,a-b,café", nil, named("unit price"), nil),
			csvFile("\uFEFF\uFEFFid,\"Unit\u00a0\nprice\",Cafe\u0301\n1,2,3\n"), lines("id|a-b|café", "3: 1|2|3")},
		{"one cell", declare(plain, "a,b"), csvFile("a:b\n1:2\n"), lines("error: a:b…check delimiter")},
		{"exact name wins", declare(plain, "a"), csvFile("A,a\n1,2\n"), lines("a", "2: 2")},
		{"two near names", declare(plain, "ab"), csvFile("AB,Ab\n1,2\n"), lines("error: both…column")},
		{"missing", declare(plain, "a,amount"), csvFile("Title\nx,y\na;total\n"), lines(`error: t.csv…"amount"…a, total`)},
		{"too far down", declare(plain, "a,b"), csvFile(strings.Repeat("x\n", 100) + "a,b\n"), lines(`error: no column "a"`)},
		{"sep line", plain, csvFile("sep=;\r\na,b,c;d\r\n1;2\r\n"), lines("a,b,c|d", "3: 1|2")},
		{"tsv wins a tie", plain, files{"t.tsv": "a,b\tc\n1\t2\n"}, lines("a,b|c", "2: 1|2")},
		{"by number and name", declare(plain, "x,y", number(3), named("A")), csvFile("a,b,c\n1,2,3\n"), lines("x|y", "2: 3|1")},
		{"rest", declare(plan.Input{Rest: true}, "c int,b", nil, named("a")), csvFile("a,b,c\n1,2,03\n"), lines("b|b_2|c", "2: 1|2|3")},
		{"no header", headerless, csvFile("\n1,2\n3\n"), lines("column1|column2", "2: 1|2", "error: t.csv:3…expected 2 cells, found 1")},
		{"no header, exact", declare(headerless, "a,b"), csvFile("1,2\n3,4,5\n"), lines("a|b", "1: 1|2", "error: t.csv:2")},
		{"no header, enough", declare(headerless, "a,b", nil, number(3)), csvFile("1,2,3\n4,5,6,7\n8,9\n"), lines("a|b", "1: 1|3", "2: 4|6", "error: t.csv:3…at least 3")},
		{"no header, rest", declare(plan.Input{Header: new(false), Rest: true}, "a,c", nil, number(3)), csvFile("1,2,3,4\n"), lines("a|column2|c|column4", "1: 1|2|3|4")},
		{"each file", plain, files{"0.csv": "", "1.csv": "a,b\n1,2\n", "2.tsv": "T\nB\ta\n3\t4\n"}, lines("a|b", "2: 1|2", "3: 4|3")},
		{"later file lacks one", plain, files{"1.csv": "a,b\n1,2\n", "2.csv": "a,c\n"}, lines("a|b", "2: 1|2", `error: 2.csv…"b"…first file`)},
		{"later file has more", plain, files{"1.csv": "a,b\n1,2\n", "2.csv": "a,b,c\n"}, lines("a|b", "2: 1|2", `error: 2.csv…"c"…fields`)},
		{"folders", plain, files{"d=1/e=x%2Fy/t.csv": "a\n5\n", "d=__HIVE_DEFAULT_PARTITION__/e=z/t.csv": "a\n6\n"}, lines("a|d|e", "2: 5|1|x/y", "2: 6|∅|z")},
		{"typed folders", declare(plain, "d int,a"), files{"d=01/t.csv": "a\n5\n", "d=x/t.csv": "a\n6\n"}, lines("d|a", "2: 1|5", `error: "d=x"`)},
	})
}

func TestBadRows(t *testing.T) {
	runCases(t, []readCase{
		{"first", declare(plain, "a int,b int"), csvFile("a,b\n1,2\n3,2.6\nx,4\n"), lines("a|b", "2: 1|2", `error: t.csv:3: field "b"…"2.6"`)},
		{"skipped", declare(skipping, "a,b int"), csvFile("a,b\nx,y\r\nc\n\"d\ne\",4\n\"a\"b,1\n\xff,1\ne,5,6\n\"\"\nz,9\n"), lines("a|b",
			`2: rejected "x,y" for "b"`, `3: rejected "c" for ""`, "4: d\ne|4", `6: rejected "\"a\"b,1" for ""`,
			"7: rejected \"\uFFFD,1\" for \"\"", `8: rejected "e,5,6" for ""`, `9: rejected "\"\"" for ""`, "10: z|9")},
		{"a word for nothing", declare(plain, "a float"), csvFile("a\nn/a\n"), lines("a", `error: t.csv:2…"n/a"…nulls`)},
		{"an error cell", declare(plain, "a float"), csvFile("a\n#DIV/0!\n"), lines("a", `error: t.csv:2…nulls`)},
		{"a unit", declare(plain, "a float"), csvFile("a\n5%\n"), lines("a", `error: t.csv:2…"5%"…unit: "%"`)},
		{"a sign behind", declare(plain, "a float"), csvFile("a\n7.25-\n"), lines("a", `error: t.csv:2…format: accounting`)},
		{"a day number", declare(plain, "a date"), csvFile("a\n45356.5\n"), lines("a", `error: t.csv:2…day number`)},
		{"unclosed quote", skipping, csvFile("a,b\n1,2\n3,\"4\n5,6\n"), lines("a|b", "2: 1|2", "error: t.csv:3…never closed")},
		{"unclosed in the header", plain, csvFile("a,\"b\n1,2\n"), lines("error: t.csv:1…never closed")},
		{"CR alone", plain, csvFile("a,b\r1,2\r"), lines("a|b", "2: 1|2")},
		{"CR alone, LF in a cell", plain, csvFile("a,b\r1,\"2\n3\"\r"), lines("a|b", "2: 1|2\n3")},
		{"workbook", plain, csvFile("PK\x03\x04abc"), lines("error: t.csv…xlsx")},
		{"web page", plain, csvFile("\n<!DOCTYPE HTML>\n<p>Sign in"), lines("error: t.csv…web page")},
		{"gzip by another name", plain, csvFile(gzipped("a\n")), lines("error: t.csv….gz")},
	})
}

func TestEncodingAndCompression(t *testing.T) {
	const table = "城市,n\n北京,1\n"
	want := lines("城市|n", "2: 北京|1")
	gbk := encoded(simplifiedchinese.GBK, table)
	packer, _ := zstd.NewWriter(nil)
	cut := gzipped("a\n1\n2")
	runCases(t, []readCase{
		{"UTF-8 mark", plan.Input{Encoding: "gbk"}, csvFile("\uFEFF" + table), want},
		{"UTF-16 mark", plain, csvFile(encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), table)), want},
		{"UTF-16 without", plain, csvFile(encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "ab\n")), lines("error: encoding: utf-16le")},
		{"GBK", plan.Input{Encoding: "GBK"}, files{"t.csv.gz": gzipped(gbk)}, want},
		{"GBK header", declare(plain, "城市"), csvFile(gbk), lines("城市", "error: t.csv…encoding")},
		{"not GBK", plan.Input{Encoding: "gbk"}, csvFile(gbk + "\xff,2\n"), append(want, "error: t.csv:3…encoding")},
		{"gzip members", plain, files{"t.CSV.GZ": gzipped(table[:4]) + gzipped(table[4:]), "u.csv.gz": ""}, want},
		{"zstd", plain, files{"t.csv.zst": string(packer.EncodeAll([]byte(table), nil))}, want},
		{"bzip2", plain, files{"t.csv.bz2": "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x1f\x79\xe9\x9e\x00\x00\x01\xc9\x00\x00\x10\x20\x00\x20\x00\x20\x00\x30\xcc\x0c\x7a\x82\x71\x77\x24\x53\x85\x09\x01\xf7\x9e\x99\xe0"}, lines("a", "2: 1")},
		{"cut off", skipping, files{"t.csv.gz": cut[:len(cut)-4]}, lines("a", "2: 1", "error: t.csv.gz…cut off")},
		{"not gzip", plain, files{"t.csv.gz": table}, lines("error: t.csv.gz…not the .gz")},
	})
}

func TestLineFormats(t *testing.T) {
	words := plan.Input{Format: "whitespace", Comment: "#"}
	bare := plan.Input{Format: "whitespace", Header: new(false)}
	fixed := plan.Input{Format: "fixed"}
	regex := plan.Input{Format: "regex", Pattern: `^(?P<k>\w+)(?:=(?P<v>\d+)|:(?P<v>\d+))?$`, SkipBadRows: true}
	runCases(t, []readCase{
		{"lines", plan.Input{Format: "lines", Comment: "#"}, txtFile("a \"b\r\n\n#c\n d"), lines("line", `1: a "b`, "2: ", "4:  d")},
		{"typed lines", declare(plan.Input{Format: "lines", Header: new(true)}, "n int"), txtFile("n\n1\n\n"), lines("n", "2: 1", "3: ∅")},
		{"whitespace", words, txtFile("\n a\tb\r\n1   2 \r\n# x y z\n \n3 4\n5 6 7\n"), lines("a|b", "3: 1|2", "6: 3|4", "error: t.txt:7…greedy")},
		{"greedy", declare(words, "c int,b,a", nil, greedy), txtFile("a b c\n1 x  y z 2\n3 w 4\n5 6\n"), lines("c|b|a", "2: 2|x  y z|1", "3: 4|w|3", "error: t.txt:4…at least 3")},
		{"some words", declare(bare, "b", number(2)), txtFile("1 2 3\n4 5\n6\n"), lines("b", "1: 2", "2: 5", "error: t.txt:3")},
		{"keyvalue", plan.Input{Format: "keyvalue"}, txtFile("a\tb\tc\n\nd\n\te\n"), lines("key|value", "1: a|b\tc", "3: d|∅", "4: ∅|e")},
		{"keyvalue by place", declare(plan.Input{Format: "keyvalue", Delimiter: "=>"}, "word,n int"), txtFile("a=>1\n"), lines("word|n", "1: a|1")},
		{"fixed", declare(fixed, "a,n int", charRange(1, 3), charRange(4, 6)), txtFile(" x +12\né 北  7\n\ny\n"), lines("a|n", "1: x|12", "2: é 北|7", "4: y|∅")},
		{"fixed bytes", declare(fixed, "a", byteRange(2, 4)), txtFile("x北y\nxy北\n"), lines("a", "1: 北", "error: t.txt:2…cut a character")},
		{"fixed GBK bytes", declare(plan.Input{Format: "fixed", Encoding: "gbk"}, "a,b", byteRange(1, 4), byteRange(5, 5)),
			txtFile(encoded(simplifiedchinese.GBK, "北京1\n北  2\nabc北\n")), lines("a|b", "1: 北京|1", "2: 北|2", "error: t.txt:3…cut a character")},
		{"regex", regex, txtFile("a=1\nb:2\n?\nc\n"), lines("k|v", "1: a|1", "2: b|2", `3: rejected "?" for ""`, "4: c|∅")},
	})
}

func TestMistakes(t *testing.T) {
	runCases(t, []readCase{
		{"extension", plain, txtFile("a"), lines("error: t.txt…format")},
		{"format", plan.Input{Format: "cvs"}, txtFile("a"), lines(`error: did you mean "csv"`)},
		{"all at once", declare(plan.Input{Format: "csv", Sheet: "x", Encoding: "klingon", Quote: new("ab")}, "a,t timestamp", greedy,
			func(f *plan.Field) { f.Zone = "Mars/Base" }), nil, lines("error: klingon…quote must…Mars/Base")},
		{"does not fit", declare(plan.Input{Format: "csv", Keys: []string{"pattern", "nulls"}}, "a", func(f *plan.Field) { f.Keys = []string{"greedy"} }), csvFile("a"), lines("error: pattern does not apply…greedy does not apply")},
		{"name without header", declare(headerless, "a", named("b")), csvFile("a"), lines("error: header is false")},
		{"pattern", plan.Input{Format: "regex", Pattern: "(?P<a>"}, txtFile("a"), lines("error: pattern is not")},
		{"no groups", plan.Input{Format: "regex", Pattern: "(a)"}, txtFile("a"), lines("error: named group")},
		{"unknown group", declare(plan.Input{Format: "regex", Pattern: "(?P<level>a)"}, "levl"), txtFile("a"), lines(`error: did you mean "level"`)},
		{"two greedy", declare(plan.Input{Format: "whitespace"}, "a,b", greedy, greedy), txtFile("a b"), lines("error: only one")},
		{"no range", declare(plan.Input{Format: "fixed"}, "a"), txtFile("a"), lines("error: chars or bytes")},
		{"no fields", plan.Input{Format: "fixed"}, txtFile("a"), lines("error: needs fields")},
	})
}
