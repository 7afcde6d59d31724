package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io/fs"
	"math"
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

// chartOf returns the XML of a chart of the second of two columns by the first.
func chartOf(kind plan.ChartType, rows *column.Batch) (string, error) {
	var out bytes.Buffer
	b, _ := openReport(&out, &plan.Report{Sheets: []*plan.Sheet{{Name: "s", Chart: &plan.Chart{}}}})
	w, _ := b.Sheet(&format.Sheet{
		Layout:  format.Layout{Names: []string{"x", "y"}, Types: rows.Types(), Header: true},
		Formats: make([]*numfmt.Format, 2), Chart: &format.Chart{Type: kind, Y: []int{1}},
	})
	if err := errors.Join(w.Write(rows), w.Close(), b.Close(nil)); err != nil {
		return "", err
	}
	archive, _ := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	chart, err := fs.ReadFile(archive, "xl/charts/chart1.xml")
	return string(chart), err
}

func TestBarsLeaveRoomForTheirNames(t *testing.T) {
	for want, names := range map[string][]string{
		`barDir val="col"`: {"tea", "mug"}, `barDir val="bar"`: slices.Repeat([]string{"tea"}, 70), "<c:manualLayout>": {strings.Repeat("茶", 40)},
	} {
		rows := column.NewBatch([]column.Type{column.StringType, column.IntType})
		for _, name := range names {
			rows.Columns[0].AppendString(name)
			rows.Columns[1].AppendInt(1)
			rows.Len++
		}
		if got, err := chartOf(plan.BarChart, rows); err != nil || !strings.Contains(got, want) {
			t.Errorf("want %s in %s: %v", want, got, err)
		}
	}
}

func TestAChartDoesNotMislead(t *testing.T) {
	const in1850, apart = -43829, `<a:ln w="19050"><a:noFill/>`
	const null = math.MinInt64
	var many []int64
	for i := range int64(70) {
		many = append(many, i)
	}
	whole, fine := column.IntType, column.DecimalOf(12)
	for name, k := range map[string]struct {
		kind       plan.ChartType
		x, y       column.Type
		xs, ys     []int64
		has, lacks string
	}{
		"close bars":             {plan.BarChart, whole, whole, []int64{1, 2}, []int64{100, 101}, `<c:min val="0"/>`, "<c:max"},
		"close negative bars":    {plan.BarChart, whole, whole, []int64{1, 2}, []int64{-100, -101}, `<c:max val="0"/>`, "<c:min "},
		"bars of both signs":     {plan.BarChart, whole, whole, []int64{1, 2}, []int64{-100, 101}, "<c:barChart>", "<c:min "},
		"a falling x":            {plan.LineChart, whole, whole, []int64{3, 2, 1}, []int64{1, 2, 3}, "<c:scatterChart>", apart},
		"an unsorted x":          {plan.LineChart, whole, whole, []int64{3, 1, 2}, []int64{1, 2, 3}, apart, "<c:lineChart>"},
		"a repeated day":         {plan.LineChart, column.DateType, whole, []int64{1, 2, 1}, []int64{1, 2, 3}, apart, "<c:catAx>"},
		"a last row without x":   {plan.LineChart, column.DateType, whole, []int64{1, 2, null}, []int64{1, 2, 3}, "leaves out 1 row without x", "$4"},
		"a value between gaps":   {plan.LineChart, whole, whole, many, slices.Concat(many[:60], []int64{null, 1, null}, many[63:]), `"circle"`, `symbol val="none"`},
		"a long line with a gap": {plan.LineChart, whole, whole, many, slices.Concat(many[:60], []int64{null}, many[61:]), `symbol val="none"`, `"circle"`},
		"a few years":            {plan.LineChart, whole, whole, []int64{2020, 2022}, []int64{1, 200}, `<c:majorUnit val="1"/></c:valAx><c:valAx>`, `<c:majorUnit val="1"/></c:valAx></c:plotArea>`},
		"days before Excel's":    {plan.LineChart, column.DateType, whole, []int64{in1850, 0}, []int64{1, 2}, "<c:catAx>", "<c:dateAx>"},
		"a scatter of those":     {plan.ScatterChart, column.DateType, whole, []int64{in1850}, []int64{1}, `cannot draw 1850-01-01 of column "x"`, "<c:"},
		"many zeros":             {plan.BarChart, whole, fine, []int64{1}, []int64{12345_500000000000}, "<c:v>12345.500000000000</c:v>", "cannot"},
		"many digits":            {plan.BarChart, whole, fine, []int64{1}, []int64{12345_500000000001}, "at most 15 digits", "<c:"},
	} {
		rows := column.NewBatch([]column.Type{k.x, k.y})
		for ; rows.Len < len(k.xs); rows.Len++ {
			rows.Columns[0].AppendInt(k.xs[rows.Len])
			if k.y == fine {
				rows.Columns[1].AppendDecimal(column.Int128Of(k.ys[rows.Len]))
			} else {
				rows.Columns[1].AppendInt(k.ys[rows.Len])
			}
			for i, values := range [][]int64{k.xs, k.ys} {
				if values[rows.Len] == null {
					rows.Columns[i].SetNull(rows.Len)
				}
			}
		}
		got, err := chartOf(k.kind, rows)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, k.has) || strings.Contains(got, k.lacks) {
			t.Errorf("%s: want %s and no %s in %s", name, k.has, k.lacks, got)
		}
	}
}
