package html

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/numfmt"
	"mrspec/internal/plan"
)

// pageOf charts the other columns against the first.
func pageOf(t rapid.TB, kind plan.ChartType, name string, rows *column.Batch) string {
	sheet := &format.Sheet{
		Layout:  format.Layout{Title: name, Names: slices.Repeat([]string{name}, len(rows.Columns)), Types: rows.Types()},
		Formats: make([]*numfmt.Format, len(rows.Columns)), Chart: &format.Chart{Type: kind, Title: name},
	}
	for place := 1; place < len(rows.Columns); place++ {
		sheet.Chart.Y = append(sheet.Chart.Y, place)
	}
	var out bytes.Buffer
	p, _ := open(&out, &plan.Report{Title: name, Job: name, Params: []plan.Param{{Name: name, Value: name}}})
	w, _ := p.Sheet(sheet)
	if err := errors.Join(w.Write(rows), w.Close(), p.Close([]format.InputCount{{Name: name}})); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var awkwardText = rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"<script>", `"><img src=x>`, "</svg>", "%s%d", "&amp;", "中文"}))

func appendAwkward(t *rapid.T, v *column.Vector) {
	const firstDay, lastDay = -719_162, 2_932_896
	switch {
	case rapid.IntRange(0, 5).Draw(t, "null") == 0:
		v.AppendNull()
	case v.Type == column.StringType:
		v.AppendString(strings.Map(func(c rune) rune { return min(c, '\ufffd') }, awkwardText.Draw(t, "text")))
	case v.Type == column.FloatType:
		v.AppendFloat(rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.MaxFloat64, -math.MaxFloat64, 5e-324, 1, 1 + 1e-15})).Draw(t, "float") + 0)
	case v.Type == column.DateType:
		v.AppendInt(rapid.Int64Range(firstDay, lastDay).Draw(t, "day"))
	case v.Type == column.TimestampType:
		v.AppendInt(rapid.Int64Range(firstDay*column.MicrosPerDay, lastDay*column.MicrosPerDay).Draw(t, "time"))
	default:
		v.AppendInt(rapid.Int64().Draw(t, "int"))
	}
}

func TestAnyValuesAreDrawnWithinThePictureAndAsText(t *testing.T) {
	known := strings.Fields("html head meta title style body h1 h2 section figure figcaption svg g rect path text div table thead tbody tr th td p footer dl dt dd code")
	coordinate := regexp.MustCompile(`[^ MLh]+`)
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.SampledFrom([]column.Type{column.StringType, column.IntType, column.FloatType, column.DateType, column.TimestampType}).Draw(t, "x")
		rows := column.NewBatch([]column.Type{x, rapid.SampledFrom([]column.Type{column.IntType, column.FloatType}).Draw(t, "y")})
		rows.Len = rapid.IntRange(0, 6).Draw(t, "rows")
		for range rows.Len {
			appendAwkward(t, rows.Columns[0])
			appendAwkward(t, rows.Columns[1])
		}
		kind := rapid.SampledFrom([]plan.ChartType{plan.LineChart, plan.BarChart}).Draw(t, "type")
		page := pageOf(t, kind, strings.Map(func(c rune) rune { return min(c, '\ufffd') }, awkwardText.Draw(t, "name")), rows)
		decoder := xml.NewDecoder(strings.NewReader(page))
		decoder.Strict, decoder.AutoClose = false, []string{"meta"}
		for {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			element, _ := token.(xml.StartElement)
			if element.Name.Local != "" && !slices.Contains(known, element.Name.Local) {
				t.Fatalf("text became the element %s", element.Name.Local)
			}
			for _, a := range element.Attr {
				for _, text := range coordinate.FindAllString(a.Value, -1) {
					n, err := strconv.ParseFloat(text, 64)
					if slices.Contains([]string{"x", "y", "width", "height", "d"}, a.Name.Local) && (err != nil || !(n >= -1 && n <= 761)) {
						t.Fatalf("%s has %s=%q", element.Name.Local, a.Name.Local, a.Value)
					}
				}
			}
		}
	})
}

func TestALargeSheetIsCutAndSaysSo(t *testing.T) {
	rows := column.NewBatch(slices.Repeat([]column.Type{column.IntType}, mostColumns+1))
	for ; rows.Len < mostPoints+1; rows.Len++ {
		for _, v := range rows.Columns {
			v.AppendInt(int64(rows.Len))
		}
	}
	page := pageOf(t, plan.LineChart, "n", rows)
	for _, want := range []string{"first 1,000 of 5,001 rows", "first 100 of 101 columns", "first 5,000 of 5,001 rows", "first 10 of 100 series"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page does not say %q", want)
		}
	}
	if got := strings.Count(page, "<td"); got != mostRows*mostColumns {
		t.Errorf("the page has %d cells", got)
	}
}

func TestALineDoesNotJoinRowsOfOneX(t *testing.T) {
	for last, joined := range map[int64]bool{1: false, 3: true} {
		rows := column.NewBatch([]column.Type{column.IntType, column.IntType})
		for _, x := range []int64{1, 2, last} {
			rows.Columns[0].AppendInt(x)
			rows.Columns[1].AppendInt(int64(rows.Len))
			rows.Len++
		}
		page := pageOf(t, plan.LineChart, "n", rows)
		if strings.Contains(page, `class="line"`) != joined || strings.Contains(page, "are not joined") == joined {
			t.Errorf("with a last x of %d, got %s", last, page)
		}
	}
}

func TestTwoDatesUnderAnAxisDoNotOverlap(t *testing.T) {
	rows := column.NewBatch([]column.Type{column.TimestampType, column.IntType})
	for ; rows.Len < 30; rows.Len++ {
		rows.Columns[0].AppendInt(time.Date(2024, 3, 30, 20+rows.Len, 0, 0, 0, time.UTC).UnixMicro())
		rows.Columns[1].AppendInt(1)
	}
	if page := pageOf(t, plan.LineChart, "n", rows); strings.Contains(page, "30 Mar 2024") || !strings.Contains(page, "31 Mar 2024") {
		t.Errorf("got %s", page)
	}
}

func labels(a axis) string {
	var texts []string
	for _, t := range a.ticks {
		texts = append(texts, strings.TrimSpace(t.label+" "+t.under))
	}
	return strings.Join(texts, " | ")
}

func TestAxesHaveRoundLabels(t *testing.T) {
	times := func(texts ...string) axis {
		var xs []float64
		for _, text := range texts {
			at, _ := time.Parse(time.DateTime, (text + " 00:00:00")[:len(time.DateTime)])
			xs = append(xs, secondsOf(at))
		}
		return timeAxis(xs[0], xs[len(xs)-1], 5, grainOf(xs))
	}
	percent, _ := numfmt.Parse("0%", column.FloatType)
	for want, a := range map[string]axis{
		"-10,000 | 0 | 10,000 | 20,000":               numberAxis(-3000, 19_000, 2, false, nil),
		"0 | 0.1 | 0.2 | 0.3":                         numberAxis(0, 0.3, 3, false, nil),
		"2020 | 2021 | 2022":                          numberAxis(2020, 2022, 8, true, nil),
		"0% | 50% | 100%":                             numberAxis(0, 1, 2, false, percent),
		"0 | 0.005 | 0.010":                           numberAxis(0, 0.01, 2, false, percent),
		"Nov 2023 | Dec | Jan 2024":                   times("2023-11-01", "2024-01-01"),
		"2000 | 2005 | 2010":                          times("1998-01-01", "2011-01-01"),
		"4 Mar 2024 | 11 Mar | 18 Mar | 25 Mar":       times("2024-03-02", "2024-03-30"),
		"23:00 1 Mar 2024 | 00:00 2 Mar 2024 | 01:00": times("2024-03-01 22:10:00", "2024-03-02 01:30:00"),
	} {
		if got := labels(a); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
