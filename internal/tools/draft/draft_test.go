package draft

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parquet-go/parquet-go"

	"mrspec/internal/plan"
	"mrspec/interpreter"
	"mrspec/spec"
)

func write(t *testing.T, name, content string) {
	t.Helper()
	data := []byte(content)
	if strings.HasSuffix(name, ".gz") {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(data) // a buffer takes everything
		_ = w.Close()
		data = packed.Bytes()
	}
	if err := os.WriteFile(name, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

// draftAndRun returns the job for the paths, and what it prints.
func draftAndRun(t *testing.T, paths ...string) (text, result string) {
	t.Helper()
	text, err := Job(t.Context(), paths, plan.Input{})
	if err != nil {
		t.Fatal(err)
	}
	j, err := spec.Parse("job.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	var out strings.Builder
	program, err := interpreter.Compile(t.Context(), j, interpreter.CompileOptions{})
	if err == nil {
		_, err = program.Run(t.Context(), interpreter.RunOptions{Stdout: &out})
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return text, out.String()
}

func sheetOf(name string, column ...string) string {
	text := `<Worksheet Name="` + name + `"><Table>`
	for _, cell := range column {
		text += `<Row><Cell><Data Type="String">` + cell + `</Data></Cell></Row>`
	}
	return text + `</Table></Worksheet>`
}

func TestJobReadsItsFile(t *testing.T) {
	for _, c := range []struct{ name, content, inJob, result string }{
		{"title.csv", "Shop\n\nzip;qty\n00501;7\n", "qty: int", "zip,qty\n00501,7\n"},
		{"wide title.csv", "Report;2024\nBy;me\n\nid;sum;day\n1;1.234,50;03/05/2024\n2;7,5;13/05/2024\n", `format: "%d/%m/%Y"`,
			"id,sum,day\n1,1234.50,2024-05-03\n2,7.50,2024-05-13\n"},
		{"padded title.csv", "From,May,\nid,n,s\n1,2,x\n", "n: int", "id,n,s\n1,2,x\n"},
		{"open day.csv", "day\n03/05/2024\n", "two readings", "day\n03/05/2024\n"},
		{"open day beside others.csv", "Shop\n\nday,n\n03/05/2024,1\n", "rest: true", "day,n\n03/05/2024,1\n"},
		{"open mark.csv", "id;n\n1;1.234\n", `# n: "1.234" has two readings`, "id,n\n1,1.234\n"},
		{"settled mark.csv", "a;b\n1.234;0,5\n", `decimal_mark: ","`, "a,b\n1234,0.5\n"},
		{"both marks.csv", "a,b\n1.234,\"0,5\"\n", "two readings", "a,b\n1.234,0.5\n"},
		{"headless.csv", "1,5;2,5;a\n3,5;4,25;b\n", `delimiter: ";"`, "column1,column2,column3\n1.5,2.50,a\n3.5,4.25,b\n"},
		{"headless title.csv", "Title\n\n1,1,a\n2,3,b\n", "skip: 1", "column1,column2,column3\n1,1,a\n2,3,b\n"},
		{"years.csv.gz", "land,2019,2020\nDE,NA,2\nFR,3,4\n", `nulls: ["NA"]`, "land,2019,2020\nDE,,2\nFR,3,4\n"},
		{"namibia.csv", "land,n\nNA,1\nDE,2\n", "land: string", "land,n\nNA,1\nDE,2\n"},
		{"answers.csv", "who,1,2\nAda,up,down\n", `"2": string`, "who,1,2\nAda,up,down\n"},
		{"mixed.csv", "1,2\nx,y\n", "header: false", "column1,column2\n1,2\nx,y\n"},
		{"times.csv", "12:30\n13:30\n", "column1: string", "column1\n12:30\n13:30\n"},
		{"footer.csv", "n\n1\n2\ntotal\n", `"total" is none`, "n\n1\n2\ntotal\n"},
		{"total.csv", "day,n\n2024-01-01,1\n2024-01-02,2\nTotal,3\n\nPrinted today\n", "bottom: 2", "day,n\n2024-01-01,1\n2024-01-02,2\n"},
		{"source.csv", "n,v\na,1\nb,2\nTotal,3\nSource: x\n", "bottom: 2", "n,v\na,1\nb,2\n"},
		{"total.txt", "n;v\na;1\nb;2\nTotal;3\n", "bottom: 1", "n,v\na,1\nb,2\n"},
		{"two rows.csv", "town,sales,\n,2023,2024\nOslo,1,2\n", "under_header: 1", "town,sales,column3\nOslo,1,2\n"},
		{"part-00000", "\"a\t1\nb\t2\n", "column2: int", "column1,column2\n\"\"\"a\",1\nb,2\n"},
		{"000000_0", "a\x011\nb\x012\n", "column2: int", "column1,column2\na,1\nb,2\n"},
		{"codes.tsv", "a\tb\tc\td\n1234567890123456\t+4912345678\t192.168.100.200\t0.12345678901234567890123\n", "too many digits",
			"a,b,c,d\n1234567890123456,+4912345678,192.168.100.200,0.12345678901234567890123\n"},
		{"types.csv", "b,f,t,e\nyes,1e3,2024-01-01 00:00:00,\n", "t: timestamp", "b,f,t,e\ntrue,1000,2024-01-01T00:00:00Z,\n"},
		{"a${b}[1] #.csv", "a\n1\n", "a: int", "a\n1\n"},
		{"hive", "a\x01b\n1\x01x\n", `delimiter: "\x01"`, "a,b\n1,x\n"},
		{"words.txt", "name id\nOld Mill 1\nNew Paper Mill 2\n", "greedy: true", "name,id\nOld Mill,1\nNew Paper Mill,2\n"},
		{"numbers.txt", "5\n-3\n", "column1: int", "column1\n5\n-3\n"},
		{"prose.txt", "To be, or not\nto be: that is\nthe question\n", "format: lines", "line\n\"To be, or not\"\nto be: that is\nthe question\n"},
		{"nested.log", `{"user":{"id":"007"},"user_id":3,"m":[[1],[2.5]]}` + "\n" + `{"t":"2024-01-02"}`, "m: list(list(float))",
			"user_id_2,user_id,m,t\n007,3,\"[[1],[2.5]]\",\n,,,2024-01-02\n"},
		{"wrapped.json", `{"n":2,"data":{"a.b":[{"a":1},{"a":"x"}]}}`, "a: string", "a\n1\nx\n"},
		{"one.json", `[{"a":1,"l":[{"b":1}]}]`, "jsonAt", "a,l\n1,\"[\"\"{\\\"\"b\\\"\":1}\"\"]\"\n"},
		{"tables.json", `{"people":[{"a":1}],"orders":[{"b":1},{"b":2}]}`, "at: people", "b\n1\n2\n"},
		{"long.json", `[{"a":1.10},{"a":12345678901234567}]`, "lose digits", "a\n1.10\n12345678901234567\n"},
		{"long items.json", `[{"a":[1.10]},{"a":[12345678901234567]}]`, "a: list(string)", "a\n\"[\"\"1.10\"\"]\"\n\"[\"\"12345678901234567\"\"]\"\n"},
		{"long.csv", "a,b\n1e3,1.1234567\n-12345678901234567,-12345678901234567\n", "lose digits", "a,b\n1e3,1.1234567\n-12345678901234567,-12345678901234567\n"},
		{"array.jsonl", "[\n{\"a\":1},\n{\"a\":2}\n]\n", "format: json", "a\n1\n2\n"},
		{"flat array.jsonl", `[{"a":1},{"a":2}]`, "format: json", "a\n1\n2\n"},
		{"points.tsv", "a\tb\tc\n2.500\t7,25\t0.5\n3\t1,50\t1.234\n", `"2.500" has two readings`, "a,b,c\n2.500,7.25,0.5\n3,1.50,1.234\n"},
		{"no unit.csv", "name,n,w\n,-,kg\nAnn,5,2\n", "under_header: 1", "name,n,w\nAnn,5,2\n"},
		{"wide.jsonl", `{"a":12345678901234567890.25,"b":0.30000000000000004}` + "\n" + `{"a":1.50,"b":1.5}`, "b: float", "a,b\n12345678901234567890.25,0.30000000000000004\n1.50,1.5\n"},
		{"money.csv", "a,b\n\"$1,200.50\",12.5%\n($7.25),3 %\n$ -,0\n", `unit: "$", format: accounting`, "a,b\n1200.50,12.5\n-7.25,3\n0.00,0\n"},
		{"euros.csv", "a;b\n1.200,50 €;1,00-\n7,25 €;-\n", `decimal_mark: ","`, "a,b\n1200.50,-1.00\n7.25,0.00\n"},
		{"no money.csv", "a,b,c,d,e\nA12,50%,(1),$1,2020-\nA13,0.5,2,€1,2019\n", "e: string", "a,b,c,d,e\nA12,50%,(1),$1,2020-\nA13,0.5,2,€1,2019\n"},
		{"noise.csv", "a,b\n17.899999999999999,0.33333333333333331\n0.25,0.25\n", "round: true", "a,b\n17.90,0.3333333333333333\n0.25,0.25\n"},
		{"wide.csv", "a\n12345678901234567890.25\n", "decimal(2)", "a\n12345678901234567890.25\n"},
		{"short.csv", "a,b,c\n1,2\n3,4\n5,6\n7,8,9\n", "pad: true", "a,b,c\n1,2,\n3,4,\n5,6,\n7,8,9\n"},
		{"spark.csv", "id,s\n1,\"a \\\"b, c\\\"\"\n", "escape:", "id,s\n1,\"a \"\"b, c\"\"\"\n"},
		{"copy.tsv", "1\tt\ta\\nb\n2\tf\t\\N\n", "escape:", "column1,column2,column3\n1,true,\"a\nb\"\n2,false,\n"},
		{"mysql.csv", "1,\"say \\\"hi\\\"\",\\N\n2,\"b\",3\n", "header: false", "column1,column2,column3\n1,\"say \"\"hi\"\"\",\n2,b,3\n"},
		{"mysql null.csv", "id,s\n1,\\N\n2,\"a\\\\b\"\n", "escape:", "id,s\n1,\n2,a\\b\n"},
		{"quotes.tsv", "1\t\"a\" b\t\\N\n2\t\"c\"\t5\n", "header: false", "column1,column2,column3\n1,\"\"\"a\"\" b\",\n2,\"\"\"c\"\"\",5\n"},
		{"all quoted.csv", "\"1\",\"a \\\"b\\\"\"\n\"2\",\"c\\\nd\"\n", "header: false", "column1,column2\n1,\"a \"\"b\"\"\"\n2,\"c\nd\"\n"},
		{"inches.csv", "id,s\n1,\"5\\\"\"\n2,b\n", "escape:", "id,s\n1,\"5\"\"\"\n2,b\n"},
		{"commas.csv", "1,a\\,b,5\n2,c,6\n3,d,7\n", `quote: ""`, "column1,column2,column3\n1,\"a,b\",5\n2,c,6\n3,d,7\n"},
		{"outfile.txt", "1\ta\t2024-03-01\n2\tb\\\nc\t\\N\n3\td\\\te\t0000-00-00\n", "column3: date", "column1,column2,column3\n1,a,2024-03-01\n2,\"b\nc\",\n3,d\te,\n"},
		{"bucket-00000", "1\x01\"a\"\n2\x01\\N\n", "format: text", "column1,column2\n1,\"\"\"a\"\"\"\n2,\n"},
		{"french.csv", "item;amount\na;234,50 €\nb;7,25 €\n", `unit: "€"`, "item,amount\na,234.50\nb,7.25\n"},
		{"headless money.csv", "Ann,$1.50\nBob,$2.00\n", "header: false", "column1,column2\nAnn,1.50\nBob,2.00\n"},
		{"headless debt.csv", "Ann,(1.50)\nBob,2.00\n", "header: false", "column1,column2\nAnn,-1.50\nBob,2.00\n"},
		{"headless bools.csv", "Ann,t\nBob,f\nCy,t\n", "header: false", "column1,column2\nAnn,true\nBob,false\nCy,true\n"},
		{"prices.csv", "item,$10,$20\na,1,2\n", `"$10": int`, "item,$10,$20\na,1,2\n"},
		{"quartiles.csv", "of,25%,t\na,1.5,true\n", "t: bool", "of,25%,t\na,1.5,true\n"},
		{"rule.csv", "id,name\n--,----\n1,Ann\n", "under_header: 1", "id,name\n1,Ann\n"},
		{"units.csv", "name,w,h\n,kg,(m)\nAnn,50,2\n", "under_header: 1", "name,w,h\nAnn,50,2\n"},
		{"labelled units.csv", "name,u,p\nUnits,V,W\nAnn,5,2\n", "under_header: 1", "name,u,p\nAnn,5,2\n"},
		{"three rows.csv", "n,a,b,c,d\nUnit,V,W,W,V\nid,va,wb,wc,vd\nAnn,1,2,3,4\n", "under_header: 2", "n,a,b,c,d\nAnn,1,2,3,4\n"},
		{"remarks.csv", "name,a,b\nAnn,ill,away\nBob,2,3\nCy,4,5\n", `# a: holds numbers, but "ill" is none`, "name,a,b\nAnn,ill,away\nBob,2,3\nCy,4,5\n"},
		{"notes.csv", "town,n\nOslo,1\nRome,..\nBern,3\n,\n.. not known,\nSource: a census,\n", "bottom: 2 # taken for notes", "town,n\nOslo,1\nRome,\nBern,3\n"},
		{"source.csv", "town,n\nOslo,1\nNew York,\nSource: a census,\n", "bottom: 1", "town,n\nOslo,1\nNew York,\n"},
		{"no notes.csv", "town,n\nOslo,1\nNew York,\n", "n: int", "town,n\nOslo,1\nNew York,\n"},
		{"long row.csv", "town,n\n\"Oslo\nNorway\",1\nNew York,\n", "n: int", "town,n\n\"Oslo\nNorway\",1\nNew York,\n"},
		{"from r.txt", "\"name\" \"n\"\n\"New York\" 1\n\"Oslo\" 2\n", `delimiter: " "`, "name,n\nNew York,1\nOslo,2\n"},
		{"quoted.json", `[{"a":"1,200,000","b":"$1.50","c":"7"},{"a":"98,000","b":"$2.00","c":8}]`, "c: int", "a,b,c\n1200000,1.50,7\n98000,2.00,8\n"},
		{"codes.json", `[{"id":"12","v":"1.9"},{"id":"3","v":"1.10"}]`, "id: string", "id,v\n12,1.9\n3,1.10\n"},
		{"no units.csv", "name,w\nAnn,m\nBob,2\n", "w: string", "name,w\nAnn,m\nBob,2\n"},
		{"counts.csv", "state,2022\nAlder,1175\nBirch,338\n", `"2022": int`, "state,2022\nAlder,1175\nBirch,338\n"},
		{"bill.html", "<!DOCTYPE html><table><tr><th>n</th></tr><tr><td>1</td></tr></table>", "format: xls", "n\n1\n"},
		{"book.xml", `<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">` + sheetOf("S", "a", "1") + `</Workbook>`, "format: xls", "a\n1\n"},
		{"table.xml", `<table><row a="1"/><row a="2"/></table>`, "at: row", "a\n1\n2\n"},
		{"thousands.csv", "n,price\na,€1.500\nb,€950\n", "two readings", "n,price\na,€1.500\nb,€950\n"},
		{"fuel.csv", "a,b\n$1.509,$1.50\n$1.499,$2\n", "decimal(3)", "a,b\n1.509,1.50\n1.499,2.00\n"},
		{"days.xml", "<l><r><d>2024-03-05+01:00</d></r><r><d>2024-03-06Z</d></r></l>", "d: date", "d\n2024-03-05\n2024-03-06\n"},
		{"paths.tsv", "n\tp\n\\N\tC:\\temp\\x\n1\ty\n", "nulls:", "n,p\n,C:\\temp\\x\n1,y\n"},
		{"spaced.csv", "39, State-gov, 7\n50, Private, 8\n", "trim: true", "column1,column2,column3\n39,State-gov,7\n50,Private,8\n"},
		{"women.csv", "sex,land\nF,NO\nF,NO\n", "sex: string", "sex,land\nF,NO\nF,NO\n"},
		{"lean.csv", "state,2022\nAlder,-29.5\nBirch,14.62\n", `"2022": decimal(2)`, "state,2022\nAlder,-29.50\nBirch,14.62\n"},
		{"founded.csv", "Alder,2022\nBirch,1987\n", "header: false", "column1,column2\nAlder,2022\nBirch,1987\n"},
		{"posts.xml", `<posts><row Id="1" Day="2024-01-02"/><row Id="2" Score="-1"/></posts>`, "at: row", "Id,Day,Score\n1,2024-01-02,\n2,,-1\n"},
		{"feed.rss", `<f xmlns:d="u"><item id="a"><id>1</id><d:by><name>A &amp; B</name></d:by><tag>x</tag><tag>y</tag></item><item/></f>`, "list(string)",
			"id,id_2,by_name,tag\na,1,A & B,\"[\"\"x\"\",\"\"y\"\"]\"\n,,,[]\n"},
		{"rivals.xml", `<f><item><title>a</title><m:title>b</m:title><d:by>c</d:by></item><item><m:title>d</m:title></item></f>`, " by: string", "title,title_2,by\na,b,c\n,d,\n"},
		{"lines.xml", `<f><o><l><n>1</n></l><l><n>2</n><off>5</off></l></o><o/></f>`, "l_off: {type: list(", "l_n,l_off\n\"[\"\"1\"\",\"\"2\"\"]\",\"[\"\"5\"\"]\"\n[],[]\n"},
		{"map.xml", `<osm><node id="1"/><node id="2"/><way w="3"><nd r="1"/><nd r="2"/></way><way/></osm>`, "at: way", "id\n1\n2\n"},
		{"regions.xml", `<f><east><o n="1"/><o n="2"/></east><west><o n="3"/></west></f>`, "at: west.o", "n\n1\n2\n"},
		{"rates.xml", `<e><c><c day="2024-03-05"><c r="1"/></c><c day="2024-03-04"><c r="2"/></c></c></e>`, "at: e.c.c", "day,c_r\n2024-03-05,1\n2024-03-04,2\n"},
		{"dataset.xml", `<d><xs:schema><xs:element name="a"/><xs:element name="b"/></xs:schema><t><a>1</a><b>2</b></t></d>`, "at: t\n", "a,b\n1,2\n"},
		{"tabs.xls", `<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">` + sheetOf("Q 1", "a", "1") + sheetOf("Empty") + sheetOf("2024", "b", "2") + `</Workbook>`,
			"tabs_2024:", "a\n1\n"},
		{"arrays.json", `[[1,"a"],[2,"b"]]`, `at: "[1]"`, "column1,column2\n1,a\n2,b\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, c.name, c.content)
			if text, result := draftAndRun(t, c.name); !strings.Contains(text, c.inJob) || result != c.result {
				t.Errorf("expected %q in the job, and the result %q; got %q from\n%s", c.inJob, c.result, result, text)
			}
		})
	}
}

func TestBadRowsAreNamedAndNotSkipped(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		"a,b,c\n1,2\n3,4\n5,6\n7,8,\n":          "3 bad rows, the first at t.csv:2", // this writer does end rows in an empty cell
		"a,b,c\nAnn,Oslo,3\nBob,5\nCy,Rome,9\n": "1 bad row, the first at t.csv:3",
		"a,b,c\n1,2,3\n4,5,6\n7,8":              "1 bad row, the first at t.csv:4",
		"a,b\n1,2\nSource: x\nBy y\n3,4\n":      "2 bad rows, the first at t.csv:3",
	} {
		write(t, "t.csv", content)
		text, err := Job(t.Context(), []string{"t.csv"}, plan.Input{})
		if err != nil || !strings.Contains(text, want) || strings.Contains(text, "on_error:") || strings.Contains(text, "  pad:") {
			t.Errorf("got %v and\n%s", err, text)
		}
	}
}

func TestFilesThatLookAlikeAreOneInput(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "other.csv", "x\n1\n")
	write(t, "a.csv", "id,n\n1,2\n")
	write(t, "b.csv", "n;id\n2,5;007\n")
	text, result := draftAndRun(t, "other.csv", "a.csv", "b.csv")
	if want := "id,n\n1,2\n007,2.5\n"; result != want || !strings.Contains(text, "x: int") {
		t.Errorf("expected %q, got %q from\n%s", want, result, text)
	}
}

func TestTablesOfAnArchiveAreInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	members := fstest.MapFS{"orders.csv": {Data: []byte("a\n1\n")}, "people.csv": {Data: []byte("x,y\n2,3\n")}}
	for _, wanted := range []string{"path: t.zip/orders.csv", "Left out: t.zip/README.txt"} {
		var content strings.Builder
		w := zip.NewWriter(&content)
		if err := errors.Join(w.AddFS(members), w.Close()); err != nil {
			t.Fatal(err)
		}
		write(t, "t.zip", content.String())
		if text, result := draftAndRun(t, "t.zip"); result != "x,y\n2,3\n" || !strings.Contains(text, wanted) {
			t.Errorf("got %q from\n%s", result, text)
		}
		members["README.txt"] = &fstest.MapFile{Data: []byte("Two tables\n")}
	}
}

func TestColumnsThatLaterFilesGainAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "1.csv", "a,b\n1,2\n")
	write(t, "2.csv", "B,c,a\n4,5,3\n")
	if text, result := draftAndRun(t, "*.csv"); result != "a,b,c\n1,2,\n3,4,5\n" || !strings.Contains(text, "c: {type: int, optional: true}") {
		t.Errorf("got %q from\n%s", result, text)
	}

	type point struct{ X int32 }
	type widerPoint struct{ X, Y float64 }
	writeParquet(t, "1.parquet", struct{ P point }{point{1}})
	writeParquet(t, "2.parquet", struct {
		N int64
		P widerPoint
	}{7, widerPoint{1.5, 2}})
	if text, result := draftAndRun(t, "*.parquet"); result != "P_X,P_Y,N\n1,,\n1.5,2,7\n" {
		t.Errorf("got %q from\n%s", result, text)
	}
}

func writeParquet[Row any](t *testing.T, name string, rows ...Row) {
	t.Helper()
	if err := parquet.WriteFile(name, rows); err != nil {
		t.Fatal(err)
	}
}

func TestStoredValuesThatNoTypeHolds(t *testing.T) {
	t.Chdir(t.TempDir())
	type row struct {
		Hash []byte
		X    float64
		At   time.Time
	}
	writeParquet(t, "t.parquet", row{[]byte{0xff}, 1, time.Unix(0, 0)}, row{nil, math.NaN(), time.Unix(0, 1500)})
	text, result := draftAndRun(t, "t.parquet")
	if result != "X,At\n1,1970-01-01T00:00:00Z\n,1970-01-01T00:00:00.000002Z\n" || !strings.Contains(text, `Left out: column "Hash"`) {
		t.Errorf("got %q from\n%s", result, text)
	}
}

func TestSampleOfALongFileClaimsNoScale(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "long.csv", "x\n"+strings.Repeat("1.5\n1.25\n", 20_000)+"1.125\n")
	samples, err := sampler{ctx: t.Context(), budget: leastSampleBytes}.path("long.csv", plan.Input{})
	if err != nil {
		t.Fatal(err)
	}
	s := samples[0]
	s.declare()
	if text := jobText([]*sample{s}); s.rows > 20_000 || !strings.Contains(text, "x: float") || !strings.Contains(text, "a sample of") {
		t.Errorf("after %d rows, got\n%s", s.rows, text)
	}
}

func TestAnyColumnNameSurvives(t *testing.T) {
	t.Chdir(t.TempDir())
	pieces := append(strings.Split("a é 销 : # - ? * & ! | > ' \" % @ ` { } [ ] , \\ $ ~ << true null 007 \n \x1b \u2028 \u0085", " "), " ", strings.Repeat("long", 300))
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		names := []string{"id"}
		for len(names) < 10 {
			name := strings.TrimSpace(fmt.Sprint(pieces[random.IntN(len(pieces))], pieces[random.IntN(len(pieces))]))
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		var content strings.Builder
		if err := csv.NewWriter(&content).WriteAll([][]string{names, slices.Repeat([]string{"1"}, len(names))}); err != nil {
			t.Fatal(err)
		}
		write(t, "names.csv", content.String())
		text, result := draftAndRun(t, "names.csv")
		if got, err := csv.NewReader(strings.NewReader(result)).Read(); err != nil || !slices.Equal(got, names) {
			t.Fatalf("expected %q, got %q (%v) from\n%s", names, got, err, text)
		}
	}
}
