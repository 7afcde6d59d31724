package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/numfmt"
	"mrspec/internal/plan"
)

func TestAnotherReaderOpensAReport(t *testing.T) {
	const code = `0.0% "<&>"`
	rows := column.NewBatch([]column.Type{column.DateType, column.FloatType})
	for ; rows.Len < 3; rows.Len++ {
		rows.Columns[0].AppendInt(int64(rows.Len))
		rows.Columns[1].AppendFloat(0.125)
	}
	percent, _ := numfmt.Parse(code, column.FloatType)
	names, kinds := []string{"a/b", "A?B", "图 & <x>"}, []plan.ChartType{plan.LineChart, plan.BarChart, plan.ScatterChart}
	r := &plan.Report{Title: "R&D"}
	for _, name := range names {
		r.Sheets = append(r.Sheets, &plan.Sheet{Name: name, Chart: &plan.Chart{}, Formats: []plan.CellFormat{{Code: plan.Word{Text: code}}}})
	}
	var out bytes.Buffer
	b, err := openReport(&out, r)
	for i, name := range names {
		w, _ := b.Sheet(&format.Sheet{
			Layout:  format.Layout{Title: name, Names: []string{"day", "<share>"}, Types: rows.Types(), Header: true},
			Formats: []*numfmt.Format{nil, percent}, Chart: &format.Chart{Type: kinds[i], Y: []int{1}},
		})
		err = errors.Join(err, w.Write(rows), w.Close())
	}
	if err := errors.Join(err, b.Close(nil)); err != nil {
		t.Fatal(err)
	}

	book, err := excelize.OpenReader(bytes.NewReader(out.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := book.GetSheetList(), []string{"a_b", "A_B (2)", names[2]}; !slices.Equal(got, want) {
		t.Errorf("the sheets are %q, want %q", got, want)
	}
	if got, _ := book.GetCellValue(names[2], "B4"); got != "12.5% <&>" {
		t.Errorf("the cell shows %q", got)
	}
	archive, _ := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	for _, file := range archive.File {
		content, _ := fs.ReadFile(archive, file.Name)
		if err := xml.Unmarshal(content, &struct{}{}); err != nil {
			t.Errorf("%s: %v", file.Name, err)
		}
	}
	chart, _ := fs.ReadFile(archive, "xl/charts/chart2.xml")
	for _, want := range []string{"<c:barChart>", "'A_B (2)'!$B$2:$B$4", `<c:pt idx="2"><c:v>0.125</c:v>`, `formatCode="yyyy\-mm\-dd" sourceLinked="0"`} {
		if !strings.Contains(string(chart), want) {
			t.Errorf("the chart lacks %s", want)
		}
	}
}
