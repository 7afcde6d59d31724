package sheet

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"mrspec/internal/base/column"
)

func TestNumbersReadAsTheirFormatMeans(t *testing.T) {
	for _, c := range []struct {
		code     string
		from1904 bool
		number   float64
		want     string
	}{
		{"General", false, 13800138000, "13800138000"},
		{"0%", false, 0.25, "0.25"},
		{"General", false, 0.30000000000000004, "0.3"},
		{"General", false, 4111111111111111, "4111111111111111"},
		{"General", false, 1.23456789012345e18, "1234567890123450000"},
		{"General", false, 12345678901234.56, "12345678901234.56"},
		{"General", false, math.MaxFloat64, "1.7976931348623157e+308"},
		{"General", false, math.Copysign(0, -1), "0"},
		{"General", false, math.NaN(), "#NUM!"},
		{`0.00E+00`, false, 45352, "45352"},
		{`#,##0" days"`, false, 45352, "45352"},
		{`[Red]\d0_s`, false, 45352, "45352"},
		{`[$USD-409] #,##0`, false, 45352, "45352"},
		{`0.0 m`, false, 45352, "45352"},
		{"yyyy-mm-dd", false, 45352, "2024-03-01"},
		{"MMM", false, 45352, "2024-03-01"},
		{`[$-804]yyyy"年"m"月"d"日";@`, false, 45352, "2024-03-01"},
		{"yyyy-mm-dd", true, 43890, "2024-03-01"},
		{"yyyy-mm-dd", true, 0, "1904-01-01"},
		{"d/m/yy", false, 45352.5, "2024-03-01T12:00:00"},
		{"d/m/yy h:mm:ss.000", false, 45352 + 1.25/86400, "2024-03-01T00:00:01.25"},
		{"d/m/yy h:mm", false, 45352.99999999999, "2024-03-02"},
		{"d/m/yy", false, 1, "1900-01-01"},
		{"d/m/yy", false, 59, "1900-02-28"},
		{"d/m/yy", false, 60, "1900-02-29"},
		{"d/m/yy", false, 61, "1900-03-01"},
		{"d/m/yy", false, -1, "1899-12-29"},
		{"d/m/yy", false, 2958465, "9999-12-31"},
		{"d/m/yy", false, 2958466, "2958466"},
		{"d/m/yy h:mm", false, 0.5, "12:00:00"},
		{"h:mm AM/PM", false, 3760.0 / 86400, "1:02:40"},
		{"mm:ss.0", true, 1.5 / 86400, "0:00:01.5"},
		{"h:mm", false, 1.5, "36:00:00"},
		{"h:mm", false, 45352.5, "2024-03-01T12:00:00"},
		{"[h]:mm:ss", false, 1000, "24000:00:00"},
		{"[mm]:ss", true, -3760.0 / 86400, "-1:02:40"},
	} {
		styles := Styles{From1904: c.from1904}
		styles.DefineFormat(164, c.code)
		styles.AddStyle(164)
		if got := string(styles.Cell(c.number, 0).AppendText(nil)); got != c.want {
			t.Errorf("%v as %s: got %s, want %s", c.number, c.code, got, c.want)
		}
	}
}

func TestBuiltinFormats(t *testing.T) {
	for id, want := range map[int]Kind{0: Number, 10: Number, 14: Date, 21: Duration, 22: Date, 31: Date, 44: Number, 46: Duration, 49: Number, 58: Date} {
		var styles Styles
		styles.AddStyle(id)
		if got := styles.Cell(100.5, 0).Kind; got != want {
			t.Errorf("format %d: got kind %d, want %d", id, got, want)
		}
	}
}

func TestExactSerialsReadBack(t *testing.T) {
	var styles Styles
	styles.AddStyle(22)
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		millis := random.Int64N((column.LastDay+epoch1900-60)*millisPerDay) - (epoch1900-61)*millisPerDay
		serial, exact := Serial(millis * 1000)
		if got := styles.Cell(serial, 0); !exact || got.Kind != Date || int64(got.Value) != millis {
			t.Fatalf("%d ms: got %v, exact %v", millis, got, exact)
		}
	}
	for _, micros := range []int64{1, -1, -(epoch1900 - 60) * millisPerDay * 1000, (column.LastDay + 1) * millisPerDay * 1000} {
		if _, exact := Serial(micros); exact {
			t.Errorf("%d µs is called exact", micros)
		}
	}
}

func TestCheckContentSaysWhatAFileIs(t *testing.T) {
	for _, c := range []struct{ content, format, want string }{
		{"\xff\xfe<\x00r\x00o\x00w\x00>\x00", "xls", "an XML document"},
		{`<?xml version="1.0"?><Workbook><Table>`, "xls", "an XML document"},
		{"a,b\n1,2\n", "xls", "format: csv"},
		{"\xff\xfea\x00\t\x00b\x00", "xlsx", "format: csv"},
		{zipMagic + "[Content_Types].xml", "xls", "format: xlsx"},
		{zipMagic + "mimetypeapplication/vnd.oasis.opendocument.spreadsheet", "xlsx", "OpenDocument"},
		{compoundMagic, "xlsx", "format: xls"},
		{"\x09\x04\x06\x00", "xls", "Excel 4"},
		{"PAR1\x00", "xlsx", "format: parquet"},
		{"\x00\x01\x02", "xls", "binary data"},
	} {
		if err := CheckContent(strings.NewReader(c.content), c.format); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q as %s: got %v, want %s", c.content, c.format, err, c.want)
		}
	}
}

func TestMergesKeepToTheirShareOfMemory(t *testing.T) {
	var m Merges
	const roomForTwo = 200
	for _, r := range [][3]int{{1, 5, 9}, {0, 1, 1}, {0, 2, 3}} {
		if err := m.Add(r[0], r[1], r[2], roomForTwo); err != nil {
			t.Fatal(err)
		}
	}
	if got := [3]int{m.Bottom(1, 5), m.Bottom(0, 2), m.Bottom(0, 5)}; got != [3]int{9, 3, 5} {
		t.Errorf("got the bottoms %v", got)
	}
	if err := m.Add(2, 1, 2, roomForTwo); err == nil || !strings.Contains(err.Error(), "raise --memory") {
		t.Errorf("got %v", err)
	}
}
