package input

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format/xlsx"
	"mrspec/internal/plan"
)

type sheetRows = [][]any

// workbookOf returns an xlsx workbook whose sheets are called Sheet1, Sheet2 and so on.
func workbookOf(t *testing.T, sheets ...sheetRows) []byte {
	f := excelize.NewFile()
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		_, err := f.NewSheet(name)
		for row := 0; row < len(rows) && err == nil; row++ {
			err = f.SetSheetRow(name, fmt.Sprint("A", row+1), &rows[row])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	content, err := f.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func TestWorkbookTables(t *testing.T) {
	headerless := plan.Input{Header: new(false)}
	titled := workbookOf(t, sheetRows{{"Sales"}, {}, {" Qty ", "name"}, {1}, {}, {2, "b", "note"}})
	long, longWant := sheetRows{{"n"}}, "n"
	for i := range 5000 {
		long, longWant = append(long, []any{i}), longWant+fmt.Sprintf("\n\"%d\"", i)
	}
	for _, c := range []binaryCase{
		{name: "a title", content: titled, want: "Qty,name,column3\n\"1\",null,null\n\"2\",\"b\",\"note\""},
		{name: "declared", content: titled, fields: "name:string qty:int", use: "name qty _line", want: "name,qty,_line\nnull,1,4\n\"b\",2,6"},
		{name: "a missing column", content: titled, fields: "price:int", want: `there is no column "price"; the columns found are Qty, name, column3 (give the field a column, or optional: true if only some files have it, or choose another sheet`},
		{name: "an indented table", content: workbookOf(t, sheetRows{{nil, "Sales"}, {nil, "a", "b"}, {nil, 1, 2}}), want: "column1,a,b\nnull,\"1\",\"2\""},
		{name: "skip and comment", content: workbookOf(t, sheetRows{{"x", "y"}, {"a"}, {"# no"}, {1}}), in: plan.Input{Skip: plan.Skip{Top: 1}, Comment: "#"}, want: "a\n\"1\""},
		{name: "no header", content: workbookOf(t, sheetRows{{1}, {2, 3}}), in: headerless, want: "column1,column2\n\"1\",null\n\"2\",\"3\""},
		{name: "too many cells", content: workbookOf(t, sheetRows{{1}, {2, 3}}), in: headerless, fields: "a:int", want: "t.xlsx:2: expected 1 column, but column 2 is filled"},
		{name: "a stray note", content: workbookOf(t, sheetRows{{"a"}, {1}, {2, "note"}, {3}}), want: "t.xlsx:3: expected 1 column"},
		{name: "many batches", content: workbookOf(t, long), want: longWant},
		{name: "a late cell", content: workbookOf(t, append(long, []any{1, 2})), want: "t.xlsx:5002: expected 1 column"},
		{name: "an empty sheet", content: workbookOf(t), fields: "a:int", want: "a"},
		{name: "an empty file", fields: "a:int", want: "a"},
	} {
		c.file = "t.xlsx"
		c.run(t)
	}
}

func TestWorkbookCellsMeetTheirTypes(t *testing.T) {
	morning := time.Date(2024, 3, 1, 8, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		cell       any
		typ, mark  string
		field      plan.Field
		want, fail string
	}{
		{cell: 13800138000, typ: "string", want: `"13800138000"`},
		{cell: " 12 ", typ: "int", want: "12"},
		{cell: 1.234, typ: "decimal(3)", mark: ",", want: "1.234"},
		{cell: "1.234", typ: "decimal(3)", mark: ",", want: "1234.000"},
		{cell: "1,234", typ: "float", fail: "decimal_mark"},
		{cell: 1.234, typ: "int", fail: `t.xlsx:2: field "a": cannot read "1.234": expected an int, which has no fraction`},
		{cell: -999, typ: "float", want: "null"},
		{cell: 1, typ: "bool", want: "true"},
		{cell: morning, typ: "int", fail: "expected an int"},
		{cell: morning, typ: "date", fail: "2024-03-01T08:00:00"},
		{cell: 45352, typ: "date", fail: "expected a date"},
		{cell: 20240301, typ: "date", field: plan.Field{Format: "%Y%m%d"}, want: `"2024-03-01"`},
		{cell: morning, typ: "timestamp", field: plan.Field{Format: "%d/%m/%Y", Zone: "Asia/Shanghai"}, want: `"2024-03-01T00:00:00Z"`},
		{cell: "[1,2]", typ: "list(int)", want: "[1,2]"},
	} {
		if c.fail == "" {
			c.want = "a\n" + c.want
		}
		binaryCase{
			name: fmt.Sprint(c.cell, " as ", c.typ), file: "t.xlsx", content: workbookOf(t, sheetRows{{"a"}, {c.cell}}),
			in: plan.Input{DecimalMark: c.mark, Nulls: []string{"-999"}}, fields: "a:" + c.typ, want: c.want + c.fail,
			field: func(fields []plan.Field) { fields[0].Format, fields[0].Zone = c.field.Format, c.field.Zone },
		}.run(t)
	}
}

func TestOnlyAFloatGetsMoreThan15Digits(t *testing.T) {
	var content bytes.Buffer
	b := column.NewBatch([]column.Type{column.FloatType})
	b.Columns[0].AppendFloat(0.30000000000000004)
	b.Len++
	w, err := xlsx.NewWriter(&content, "", []string{"a"}, true)
	if err != nil || w.Write(b) != nil || w.Close() != nil {
		t.Fatal("cannot write the workbook")
	}
	for typ, want := range map[string]string{"float": "0.30000000000000004", "decimal(2)": "0.30", "string": `"0.3"`} {
		binaryCase{name: typ, file: "t.xlsx", content: content.Bytes(), fields: "a:" + typ, want: "a\n" + want}.run(t)
	}
}

func TestWorkbookSheets(t *testing.T) {
	content := workbookOf(t, sheetRows{{"a", "b"}, {1, 2}}, nil, sheetRows{{"title"}, {"B", "A"}, {3, 4}, {5, "x"}})
	for _, c := range []binaryCase{
		{name: "the first", want: "a,_sheet\n1,\"Sheet1\""},
		{name: "by number", in: plan.Input{SheetNumber: 2}, want: "a,_sheet"},
		{name: "by name", in: plan.Input{Sheet: "sheet3", SkipBadRows: true}, want: "a,_sheet\n4,\"Sheet3\"\nbad 4 5\tx"},
		{name: "all", in: plan.Input{Sheet: "*", SkipBadRows: true}, want: "a,_sheet\n1,\"Sheet1\"\n4,\"Sheet3\"\nbad 4 5\tx"},
		{name: "a bad row's sheet", in: plan.Input{Sheet: "*"}, want: `no value (sheet "Sheet3")`},
		{name: "a wrong name", in: plan.Input{Sheet: "Shet1"}, want: `there is no sheet "Shet1"; did you mean "Sheet1"?`},
		{name: "a wrong number", in: plan.Input{SheetNumber: 4}, want: "the sheets are Sheet1, Sheet2, Sheet3"},
		{name: "a sheet without the column", in: plan.Input{Sheet: "*"}, fields: "title:string", want: `t.xlsx, sheet "Sheet1": there is no column`},
	} {
		c.file, c.content, c.use = "t.xlsx", content, "a _sheet"
		if c.fields == "" {
			c.fields = "a:int"
		}
		c.run(t)
	}
}

func TestWorkbookFiles(t *testing.T) {
	old, err := os.ReadFile("../format/xls/testdata/gaps.xls")
	if err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(old)
	_ = w.Close()
	const rows = "b,_line\nnull,2\nnull,5\n\"y\",6\n\"2\",8"
	for _, c := range []binaryCase{
		{file: "t.XLS", content: old, want: rows},
		{file: "t.xls.gz", content: packed.Bytes(), want: rows},
		{file: "t.xlsx", content: old, want: "t.xlsx: the file is not an xlsx workbook but an xls workbook"},
		{file: "t.xls", content: workbookOf(t), want: "set format: xlsx"},
		{file: "t.xls", content: []byte("<html><table>"), want: "a web page that ends inside a table"},
	} {
		c.name, c.use = c.file, "b _line"
		c.run(t)
	}
}

// edited returns a workbook after changes, each of which returns an error.
func edited(t *testing.T, content []byte, edit func(f *excelize.File) []error) []byte {
	f, err := excelize.OpenReader(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	failure := errors.Join(edit(f)...)
	changed, err := f.WriteToBuffer()
	if failure != nil || err != nil {
		t.Fatal(failure, err)
	}
	return changed.Bytes()
}

func TestHiddenSheetsAreReadOnlyByName(t *testing.T) {
	content := edited(t, workbookOf(t, sheetRows{{"a"}, {1}}, sheetRows{{"a"}, {2}}, sheetRows{{"a"}, {3}}), func(f *excelize.File) []error {
		f.SetActiveSheet(1)
		return []error{f.SetSheetVisible("Sheet1", false)}
	})
	for _, c := range []binaryCase{
		{name: "the default", want: "a\n2"},
		{name: "all", in: plan.Input{Sheet: "*"}, want: "a\n2\n3"},
		{name: "by name", in: plan.Input{Sheet: "Sheet1"}, want: "a\n1"},
		{name: "by number", in: plan.Input{SheetNumber: 1}, want: `sheet 1 is "Sheet1" if hidden sheets count, and "Sheet2" if not`},
	} {
		c.file, c.content, c.fields = "t.xlsx", content, "a:int"
		c.run(t)
	}
}

func TestMergedCellsAndFormulas(t *testing.T) {
	rows := sheetRows{{"region", "qty", "id", "sum"}, {"East", 5, 1}, {nil, nil, 2}, {nil, 7, 4111111111111111}}
	content := edited(t, workbookOf(t, rows), func(f *excelize.File) []error {
		return []error{f.MergeCell("Sheet1", "A2", "A3"), f.MergeCell("Sheet1", "B2", "B3"), f.SetCellFormula("Sheet1", "D2", "B2+1")}
	})
	for _, c := range []binaryCase{
		{name: "declared", fields: "region:string qty:int id:int", want: "region,qty,id\n\"East\",5,1\n\"East\",null,2\nnull,7,4111111111111111"},
		{name: "undeclared", use: "region qty", want: "region,qty\n\"East\",\"5\"\n\"East\",null\nnull,\"7\""},
		{name: "a number as a label", fields: "qty:string", want: "qty\n\"5\"\n\"5\"\n\"7\""},
		{name: "no result", fields: "sum:int", want: `t.xlsx:2: field "sum": the cell's formula has no stored result`},
		{name: "optional", fields: "fee:int qty:int", field: func(f []plan.Field) { f[0].Optional = true }, want: "fee,qty\nnull,5\nnull,null\nnull,7"},
	} {
		c.file, c.content = "t.xlsx", content
		c.run(t)
	}
}
