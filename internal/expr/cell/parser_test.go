package cell

import (
	"strings"
	"testing"
	"time"

	"mrspec/internal/base/column"
)

// read parses text by both entry points, which must agree, and returns the value as printed or the error after a "!".
func read(t testing.TB, typ column.Type, options Options, text string) string {
	t.Helper()
	p, err := NewParser(typ, options)
	if err != nil {
		return "!" + err.Error()
	}
	show := func(v *column.Vector, err error) string {
		switch {
		case err != nil:
			return "!" + err.Error()
		case v.IsNull(0):
			return "null"
		}
		return column.Text(v, 0)
	}
	one := column.NewVector(typ)
	err = p.Append(one, []byte(text))
	if err != nil && one.Len() != 0 {
		t.Fatalf("%q failed, but left a row", text)
	}
	got := show(one, err)
	for _, following := range []string{"", "999999999999", ".5,-.5,-.5,-"} {
		texts, all := column.NewVector(column.StringType), column.NewVector(typ)
		texts.AppendString(text)
		texts.Data = append(texts.Data, following...)
		err = nil
		if failures := p.Column(all, texts); len(failures) > 0 {
			err = failures[0].Err
		}
		if other := show(all, err); other != got {
			t.Fatalf("%q before %q: Append gives %s, Column %s", text, following, got, other)
		}
	}
	return got
}

func TestSpellings(t *testing.T) {
	oslo := Options{Zone: "Europe/Oslo"}
	for _, group := range []struct {
		typ     string
		options Options
		want    map[string]string // after a "!", a part of the error
	}{
		{"string", Options{}, map[string]string{"  a  ": "  a  ", "": ""}},
		{"bool", Options{}, map[string]string{"TRUE": "true", "  no": "false", "Yes": "true", "0": "false", "1": "true", "y": "!bool", "": "null"}},
		{"int", Options{}, map[string]string{
			"": "null", " \u00a0": "null", " +7 ": "7", "007": "7", "-0": "0", "1e3": "1000", "3.0": "3", "3.": "3", "\u221212": "-12",
			"1,234,567": "1234567", "1.234.567": "1234567", "1\u202f234": "1234", "1'234": "1234", "12,34,567": "1234567", "1,234.00": "1234",
			"1.234E+03": "1234", "9223372036854775807": "9223372036854775807", "-9223372036854775808": "-9223372036854775808", "0e999999": "0",
			"9223372036854775808": "!64 bits", "99999999999999999999": "!64 bits", "1e19": "!64 bits", "2.6": "!fraction", "1e-1": "!fraction",
			"1,234": "!decimal_mark", "1.000": "!decimal_mark", "-": "!an int", "-.": "!an int", "1-2": "!an int", ".": "!an int", "1e": "!an int", "--1": "!an int", "1 2": "!an int",
			"1,23,4": "!an int", "0x10": "!an int", "1_000": "!an int", "1.2.3": "!an int", "192.168.1.1": "!an int",
		}},
		{"float", Options{}, map[string]string{
			".5": "0.5", "-.5": "-0.5", "12,5": "12.5", "1,234.50": "1234.5", "1.234,50": "1234.5", "1.234": "1.234", "0,234": "0.234",
			"1234,567": "1234.567", "1 234,567": "1234.567", "-0.0": "0", "-1e-999": "0", "9007199254740993": "9007199254740992",
			"-1,234": "!decimal_mark", "1e999": "!1.8e308", "NaN": "!a float", "Inf": "!a float", "1,2.3": "!a float", "5%": "!a float",
			"-0x1.8000p1": "!a float", "1_000_000.5": "!a float", "-Infinity": "!a float", "-0.0000000000000000000": "0",
		}},
		{"float", Options{Semicolons: true}, map[string]string{"1.234": "!decimal_mark", "0.234": "0.234", "1.23": "1.23"}},
		{"float", Options{DecimalMark: ","}, map[string]string{"1,234": "1.234", "1.234": "1234", "1.5": "!decimal_mark", "1,234.5": "!a float"}},
		{"float", Options{DecimalMark: ".", Semicolons: true}, map[string]string{"1,234": "1234", "1.234": "1.234", "12,5": "!decimal_mark"}},
		{"decimal(2)", Options{}, map[string]string{
			"1": "1.00", "-0.05": "-0.05", "1.230": "1.23", "1.234": "!2 digits after", "125e-2": "1.25",
			"9999999999999999.99": "9999999999999999.99", "10000000000000000": "10000000000000000.00",
			"-999999999999999999999999999999999999.99": "-999999999999999999999999999999999999.99", "1e36": "!38 digits",
		}},
		{"decimal(18)", Options{}, map[string]string{"0.5": "0.500000000000000000", "1": "1.000000000000000000"}},
		{"decimal(37)", Options{}, map[string]string{"1.5": "1.5000000000000000000000000000000000000", "10": "!38 digits"}},
		{"decimal(2)", Options{Round: true}, map[string]string{"-2.675": "-2.68", "0.004": "0.00", "-0.0009": "0.00", "0.995": "1.00", "1,234": "!decimal_mark"}},
		{"int", Options{Round: true}, map[string]string{"2.5": "3", "-0.5": "-1", "9223372036854775807.5": "!64 bits"}},
		{"decimal(2)", Options{Unit: "$", Format: Accounting}, map[string]string{
			"$1,200.50": "1200.50", "($7.25)": "-7.25", "$ (40.00)": "-40.00", "-$3": "-3.00", "$-3": "-3.00", "7.25- $": "-7.25", "7.25 $-": "-7.25", "$ -": "0.00", "—": "0.00", "4": "4.00",
			"$": "!expected", "€2": "!expected", "$2$": "!expected", "(-2)": "!expected", "-2-": "!expected", "(2": "!expected", "()": "!expected",
		}},
		{"float", Options{Unit: "EUR", DecimalMark: ","}, map[string]string{"1.200,5 EUR": "1200.5", "EUR-3": "-3", "(3) EUR": "!expected", "-": "!expected"}},
		{"bool", Options{}, map[string]string{"t": "true", "F": "false"}},
		{"timestamp", Options{Round: true}, map[string]string{
			"2024-03-01 23:59:59.9999995": "2024-03-02T00:00:00Z", "2024-03-01 10:00:00.123456499": "2024-03-01T10:00:00.123456Z",
		}},
		{"timestamp", Options{Round: true, Format: "%d/%m/%Y %H:%M:%S"}, map[string]string{"01/03/2024 10:00:00.0000005": "2024-03-01T10:00:00.000001Z"}},
		{"date", Options{}, map[string]string{
			"2024-03-05": "2024-03-05", "2024/3/5": "2024-03-05", "5 Mar 2024": "2024-03-05", "Mar 5, 2024": "2024-03-05", "Mar 5 2024": "2024-03-05",
			"05.03.2024": "2024-03-05", "2024年3月5日": "2024-03-05", "20240305": "2024-03-05", "05-MAR-2024": "2024-03-05",
			"2024-03-05+01:00": "2024-03-05", "2024-03-05-08:00": "2024-03-05", "2024-03-05Z": "2024-03-05",
			"Tuesday, March 5th, 2024": "2024-03-05", "2024-03-05 00:00:00": "2024-03-05", "2024-03-05T00:00:00+08:00": "2024-03-05",
			"5 Sept. 2024": "2024-09-05", "2000-02-29": "2000-02-29", "2024-03-05 12:00 AM": "2024-03-05",
			"1900-02-29": "!calendar", "2024-13-01": "!calendar", "0000-00-00": "!calendar", "31 Feb 2024": "!calendar",
			"03/05/2024": "!format", "13/05/2024": "!format", "03-05-2024": "!format", "05.03.24": "!%y", "Mar 2024": "!a date", "45356": "!a date",
			"2024-03-05 08:00": "!time of day", "2024-03-051": "!a date",
		}},
		{"date", Options{Format: "%d/%m/%Y"}, map[string]string{"03/05/2024": "2024-05-03", "3/5/2024": "2024-05-03", "31/02/2024": "!real date", "2024-05-03": "!%d/%m/%Y"}},
		{"date", Options{Format: "%Y%m%d"}, map[string]string{"20240111": "2024-01-11", "2024111": "!real date"}},
		{"date", Options{Format: "%D %H:%M"}, map[string]string{"3/5/24 8:30": "2024-03-05"}},
		{"timestamp", Options{}, map[string]string{
			"2024-03-05T08:00:00Z": "2024-03-05T08:00:00Z", "2024-03-05 08:00:00.25": "2024-03-05T08:00:00.25Z", "2024-03-05": "2024-03-05T00:00:00Z",
			"2024-03-05T08:00:00.123456000+01:00": "2024-03-05T07:00:00.123456Z", "20240305T080000Z": "2024-03-05T08:00:00Z",
			"Mar 5, 2024, 1:02\u202fPM": "2024-03-05T13:02:00Z", "5 Mar 2024 12 am": "2024-03-05T00:00:00Z", "2024/3/5 下午 1:02:03": "2024-03-05T13:02:03Z",
			"Tue, 05 Mar 2024 08:00:00 GMT": "2024-03-05T08:00:00Z", "05/Mar/2024:08:00:00 -0700": "2024-03-05T15:00:00Z",
			"2024年3月5日8时30分": "2024-03-05T08:30:00Z", "1969-12-31 23:59:59,5": "1969-12-31T23:59:59.5Z",
			"2024-03-05T08:00:00.1234567": "!%N", "2024-03-05 24:00:00": "!a timestamp", "2024-03-05 08:60:00": "!a timestamp",
			"2024-03-05 13:00 PM": "!a timestamp", "2024-03-05 08:00 CST": "!a timestamp", "0001-01-01T00:00:00+01:00": "!years 1 to 9999",
		}},
		{"timestamp", oslo, map[string]string{
			"2024-07-01 12:00": "2024-07-01T10:00:00Z", "2024-07-01 12:00:00Z": "2024-07-01T12:00:00Z",
			"2024-10-27 02:30": "2024-10-27T00:30:00Z", "2024-10-27 03:00": "2024-10-27T02:00:00Z",
			"2024-03-31 02:30": "!skip", "2024-03-31 03:00": "2024-03-31T01:00:00Z",
		}},
		{"timestamp", Options{Zone: "America/Sao_Paulo"}, map[string]string{"2018-11-04": "2018-11-04T03:00:00Z"}},
		{"timestamp", Options{Zone: "+05:30"}, map[string]string{"2024-01-01 05:30": "2024-01-01T00:00:00Z"}},
		{"timestamp", Options{Format: "%d/%b/%Y:%H:%M:%S %z"}, map[string]string{
			"10/Oct/2000:13:55:36 -0700": "2000-10-10T20:55:36Z", "10/oct/2000:13:55:36 +01:00": "2000-10-10T12:55:36Z",
		}},
		{"timestamp", Options{Format: "%m/%d/%Y %I:%M %p"}, map[string]string{"3/5/2024 1:02 pm": "2024-03-05T13:02:00Z"}},
		{"timestamp", Options{Format: "%F %T.%f"}, map[string]string{"2024-03-05 01:02:03.5": "2024-03-05T01:02:03.5Z", "2024-03-05 01:02:03.1234567": "!%N"}},
		{"timestamp", Options{Format: "%Y-%m-%dT%H:%M:%S.%N%z"}, map[string]string{"2024-03-05T01:02:03.1234567Z": "2024-03-05T01:02:03.123456Z"}},
		{"timestamp", Options{Format: "%F %R %Z", Zone: oslo.Zone}, map[string]string{
			"2024-10-27 02:30 CET": "2024-10-27T01:30:00Z", "2024-10-27 02:30 UTC": "2024-10-27T02:30:00Z", "2024-10-27 02:30 PST": "!zone",
		}},
		{"timestamp", Options{Format: "%b %e %T"}, map[string]string{"Mar  5 01:02:03": "1900-03-05T01:02:03Z"}},
		{"timestamp", Options{Format: "%s", Zone: oslo.Zone}, map[string]string{"86400": "1970-01-02T00:00:00Z", "1709625600000": "!years", "99999999999999999": "!real date"}},
		{"timestamp", Options{Format: "%Q"}, map[string]string{"-500": "1969-12-31T23:59:59.5Z"}},
		{"list(float)", Options{DecimalMark: ","}, map[string]string{`[1.234, "1,5", null]`: "[1.234,1.5,null]", "[]": "[]", "1,2": "!JSON array", "null": "!JSON array", `[1,"x"]`: "!element 2"}},
		{"list(string)", Options{}, map[string]string{`["\ud83d\ude00", ""]`: `["😀",""]`, `["\ud83d"]`: "!surrogate"}},
		{"list(list(string))", Options{}, map[string]string{`[["a\n",""],[1],null]`: `[["a\n",""],["1"],null]`}},
		{"timestamp", Options{Zone: "Local"}, map[string]string{"": "!machine"}},
		{"timestamp", Options{Zone: "Mars/Olympus"}, map[string]string{"": "!unknown zone"}},
		{"date", Options{Format: "dd/MM/yyyy"}, map[string]string{"": "!strftime notation"}},
		{"date", Options{Format: "%d%"}, map[string]string{"": "!directive"}},
		{"date", Options{Format: "%Y-%U"}, map[string]string{"": "!for reading"}},
		{"timestamp", Options{Format: "%F %I:%M"}, map[string]string{"": "!%p"}},
		{"int", Options{Format: "%d"}, map[string]string{"": "!format applies"}},
		{"int", Options{DecimalMark: ";"}, map[string]string{"": "!decimal_mark must"}},
	} {
		typ, _ := column.ParseType(group.typ)
		for text, want := range group.want {
			got := read(t, typ, group.options, text)
			part, fails := strings.CutPrefix(want, "!")
			if got != want && (!fails || !strings.HasPrefix(got, "!") || !strings.Contains(got, part)) {
				t.Errorf("%s %+v: %q gives %s, want %s", typ, group.options, text, got, want)
			}
		}
	}
}

func TestColumnGoesOnPastFailures(t *testing.T) {
	texts, out := column.NewVector(column.StringType), column.NewVector(column.IntType)
	for _, text := range []string{"1", "x", "", "44", "2.5", " 6", "7777777777777", "-8"} {
		texts.AppendString(text)
	}
	texts.Nulls = []bool{3: true, 7: false}
	p, _ := NewParser(column.IntType, Options{})
	failures := p.Column(out, texts)
	if len(failures) != 2 || failures[0].Row != 1 || failures[1].Row != 4 {
		t.Errorf("failures are %v", failures)
	}
	for row, want := range []string{"1", "", "", "", "", "6", "7777777777777", "-8"} {
		if got := column.Text(out, row); got != want {
			t.Errorf("row %d is %q, want %q", row, got, want)
		}
	}
}

func TestEveryDay(t *testing.T) {
	var text []byte
	for days := int64(-719_162); days < 2_932_897; days++ {
		text = time.Unix(days*86_400, 0).UTC().AppendFormat(text[:0], time.DateOnly)
		if got, ok := plainDate(text); !ok || got != days {
			t.Fatalf("%s gives %d, %v; want %d", text, got, ok, days)
		}
	}
}

func TestInstantInvertsTheClock(t *testing.T) {
	for _, name := range []string{"America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "Europe/Dublin"} {
		zone, err := Zone(name)
		if err != nil {
			t.Fatal(err)
		}
		const step = 1800 * column.MicrosPerSecond
		start, earliest := time.Date(2011, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro(), map[int64]int64{}
		for micros := start + 400*column.MicrosPerDay; micros > start-2*column.MicrosPerDay; micros -= step {
			_, offset := time.UnixMicro(micros).In(zone).Zone()
			earliest[micros+int64(offset)*column.MicrosPerSecond] = micros
		}
		for wall := start; wall < start+390*column.MicrosPerDay; wall += step {
			want, exists := earliest[wall]
			for later := wall; want == 0; later += step {
				want = earliest[later]
			}
			if got, ok := Instant(wall, zone); got != want || ok != exists {
				t.Fatalf("%s at %d: got %d, %v; want %d, %v", name, wall, got, ok, want, exists)
			}
		}
	}
}

func TestAppendTime(t *testing.T) {
	const format = "%G-W%V %-d %b %H:%M%:z 100%%"
	got := AppendTime(nil, time.Date(2024, 3, 5, 8, 0, 0, 0, time.UTC), format)
	if err := CheckFormat(format); err != nil || string(got) != "2024-W10 5 Mar 08:00+00:00 100%" {
		t.Errorf("got %s, %v", got, err)
	}
}
