package input

import (
	"bytes"
	"math"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"mrspec/internal/plan"
)

func TestParquet(t *testing.T) {
	type record struct {
		N      int64
		X      float64
		Text   string
		Big    uint64
		Wall   int64 `parquet:",timestamp(nanosecond:local)"`
		List   []int32
		Nested struct{ A int32 }
	}
	var content bytes.Buffer
	records := []record{
		{N: 20240301, X: 1.5, Text: "7", Big: 1, List: []int32{1, 2}},
		{N: -999, X: math.NaN(), Big: math.MaxUint64, Wall: 1},
		{N: 3, X: 1.234, Text: "1,5"},
	}
	if err := pq.Write(&content, records, pq.MaxRowsPerRowGroup(2)); err != nil {
		t.Fatal(err)
	}
	skip := plan.Input{SkipBadRows: true}
	for _, c := range []binaryCase{
		{name: "the file's types", use: "N Text List _line", want: "N,Text,List,_line\n20240301,\"7\",[1,2],1\n-999,\"\",[],2\n3,\"1,5\",[],3"},
		{name: "no column", use: "_line", want: "_line\n1\n2\n3"},
		{name: "a struct", use: "Nested", want: "Nested" + strings.Repeat("\n"+`"{\"A\":0}"`, 3)},
		{name: "a struct's member", fields: "a:int", field: at("nested.a"), want: "a\n0\n0\n0"},
		{name: "a member that is not there", fields: "a:int", field: at("Nested.B"), want: `field "a": "Nested" has no "B"`},
		{name: "a list's element", fields: "a:int", field: at("List[1]"), want: "a\n2\nnull\nnull"},
		{name: "a key of a list", fields: "a:int", field: at("List.x"), want: `"List" is a list, so give an index`},
		{name: "a missing column", fields: "m:int", want: `Nested (give the field a column, or optional`},
		{name: "NaN", use: "X", want: `t.parquet:2: field "X": cannot read "NaN"`},
		{name: "NaN skipped", in: skip, use: "N X", want: "N,X\n20240301,1.5\nbad 2 -999\tNaN\n3,1.234"},
		{name: "nulls", in: plan.Input{Nulls: []string{"NaN", "-999"}}, use: "N X", want: "N,X\n20240301,1.5\nnull,null\n3,1.234"},
		{name: "wider types", fields: "big:string text:float list:list(float) wall:string",
			want: "big,text,list,wall\n\"1\",7,[1,2],\"1970-01-01T00:00:00Z\"\n" +
				"\"18446744073709551615\",null,[],\"1970-01-01T00:00:00.000000001Z\"\n\"0\",1.5,[],\"1970-01-01T00:00:00Z\""},
		{name: "nothing is rounded", in: plan.Input{SkipBadRows: true, DecimalMark: ","}, fields: "x:decimal(2)", want: "x\n1.50\nbad 2 NaN\nbad 3 1.234"},
		{name: "a date in an int", in: skip, fields: "n:date", field: func(f []plan.Field) { f[0].Format = "%Y%m%d" }, want: "n\n\"2024-03-01\"\nbad 2 -999\nbad 3 3"},
		{name: "a zone", in: skip, fields: "wall:timestamp", field: func(f []plan.Field) { f[0].Zone = "+01:00" },
			want: "wall\n\"1969-12-31T23:00:00Z\"\nbad 2 1970-01-01T00:00:00.000000001Z\n\"1969-12-31T23:00:00Z\""},
		{name: "rest", in: plan.Input{Rest: true}, fields: "text:string", use: "N text", want: "N,text\n\"20240301\",\"7\"\n\"-999\",\"\"\n\"3\",\"1,5\""},
		{name: "cut off", content: content.Bytes()[:100], want: "t.parquet: the Parquet file is damaged or cut off"},
		{name: "an empty file", content: []byte{}, fields: "n:int", want: "n"},
	} {
		c.file = "t.parquet"
		if c.content == nil {
			c.content = content.Bytes()
		}
		c.run(t)
	}
}

func at(path string) func([]plan.Field) { return func(fields []plan.Field) { fields[0].At = path } }
