package numfmt

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
)

func valueOf(t *testing.T, typ column.Type, text string) *column.Vector {
	t.Helper()
	parser, err := cell.NewParser(typ, cell.Options{DecimalMark: "."})
	v := column.NewVector(typ)
	if err != nil || parser.Append(v, []byte(text)) != nil {
		t.Fatalf("cannot read %s as %s", text, typ)
	}
	return v
}

func TestShow(t *testing.T) {
	float, whole, stamp := column.FloatType, column.IntType, column.TimestampType
	for _, c := range []struct {
		typ               column.Type
		code, value, want string
	}{
		{float, "#,##0.00", "-1234567.891", "-1,234,567.89"},
		{float, "0.00", "1.005", "1.01"},
		{float, "0.00", "-0.001", "0.00"},
		{float, "0.0%", "0.12345", "12.3%"},
		{float, "#.##", "0.5", ".5"},
		{float, "0.0#", "2", "2.0"},
		{float, "0.00E+00", "99990", "1.00E+05"},
		{float, "0.0E+0", "0.00012", "1.2E-4"},
		{float, "##0.0E+0", "12345", "12.3E+3"},
		{whole, "00000", "501", "00501"},
		{whole, `0.0,,"M"`, "2550000", "2.6M"},
		{whole, "#,##0", "9223372036854775807", "9,223,372,036,854,775,807"},
		{whole, "$#,##0", "-5", "-$5"},
		{whole, `#,##0;[Red](#,##0);"-"`, "-1500", "(1,500)"},
		{whole, `#,##0;[Red](#,##0);"-"`, "0", "-"},
		{whole, `_($* #,##0.00_);_($* \(#,##0.00\);_($* "-"??_);_(@_)`, "12", "$ 12.00"},
		{column.DecimalOf(3), "#,##0.00 [$€-407]", "1234.565", "1,234.57 €"},
		{column.DateType, "mmm yyyy", "2024-03-05", "Mar 2024"},
		{column.DateType, "yyyy年m月d日", "2024-03-05", "2024年3月5日"},
		{column.DateType, "dddd, DD.MM.YY", "2024-03-05", "Tuesday, 05.03.24"},
		{stamp, "yyyy-mm-dd hh:mm:ss.000", "2024-03-05T08:07:06.25Z", "2024-03-05 08:07:06.250"},
		{stamp, "h:mm AM/PM", "2024-03-05T00:07:00Z", "12:07 AM"},
	} {
		f, err := Parse(c.code, c.typ)
		if err != nil {
			t.Errorf("%s: %v", c.code, err)
		} else if got, _ := f.Show(valueOf(t, c.typ, c.value), 0); got != c.want {
			t.Errorf("%s shows %s as %q, want %q", c.code, c.value, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for code, want := range map[string]string{
		"%.2f": "f has no meaning", "yyyy": "y has no meaning", `0 "kg`: "not closed", "[>5]0": "a colour",
		"# ?/?": "stand together", "#.##0,00": "stand together", `"x"`: "shows no value", `0\`: "must follow",
	} {
		if _, err := Parse(code, column.FloatType); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", code, err, want)
		}
	}
}

func TestWhatParsesCanBeShown(t *testing.T) {
	values := []*column.Vector{valueOf(t, column.FloatType, "-1234.5"), valueOf(t, column.FloatType, "0"), valueOf(t, column.DateType, "2024-03-05")}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"0", "#", "?", ",", ".", "%", "E+0", ";", `"`, "m", "d", "s", "AM/PM", "[Red]", "_", "元"})
		code, v := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "code"), ""), rapid.SampledFrom(values).Draw(t, "value")
		if f, err := Parse(code, v.Type); err == nil {
			if text, _ := f.Show(v, 0); strings.ContainsAny(text, "\ufffd") {
				t.Errorf("%s shows %q", code, text)
			}
		}
	})
}
