package cell

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"mrspec/internal/base/column"
)

// readTime returns the timestamp that text is in Oslo, or the error after a "!".
func readTime(format, text string) string {
	out := column.NewVector(column.TimestampType)
	parser, err := NewParser(column.TimestampType, Options{Format: format, Zone: "Europe/Oslo"})
	if err == nil {
		err = parser.Append(out, []byte(text))
	}
	if err != nil {
		return "!" + err.Error()
	}
	return column.Text(out, 0)
}

func TestOffsetsAreKept(t *testing.T) {
	for _, format := range []string{"", "%F %R %Z", "%F %R %z", "%F %R %:z", "%F %R %Z%z", "%F %R UTC%z"} {
		for _, offset := range []string{"UTC+0300", "UTC+03:00", "UTC+03", "UTC+3", "UTC+3:00", "UTC+300", "UTC +03:00", "GMT+3", "gmt+0300"} {
			if strings.Contains(format, "UTC") && !strings.HasPrefix(offset, "UTC") {
				continue
			}
			if got := readTime(format, "2024-03-05 10:00 "+offset); got != "2024-03-05T07:00:00Z" {
				t.Errorf("%s in format %q is %s", offset, format, got)
			}
		}
	}
	for name, want := range map[string]int{"UTC+0300": 10800, "GMT-3": -10800, "UTC+5:30": 19800, "UTC−08:00": -28800} {
		zone, err := Zone(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, got := time.Unix(0, 0).In(zone).Zone(); got != want {
			t.Errorf("zone %s has the offset %d", name, got)
		}
	}
}

func TestReadingInAFormat(t *testing.T) {
	for _, c := range [][3]string{
		{"%FT%TZ", "2024-03-05T10:00:00Z", "2024-03-05T10:00:00Z"},
		{"%FT%T.000Z", "2024-03-05T10:00:00.000Z", "2024-03-05T10:00:00Z"},
		{"%a, %d %b %Y %T GMT", "Tue, 05 Mar 2024 10:00:00 GMT", "2024-03-05T10:00:00Z"},
		{"%F %T+03:00", "2024-03-05 10:00:00+03:00", "2024-03-05T07:00:00Z"},
		{"%F %R UTC-3", "2024-03-05 10:00 UTC-3", "2024-03-05T13:00:00Z"},
		{"%F %R %Z", "2024-03-05 10:00 +03", "2024-03-05T07:00:00Z"},
		{"%F %R %z %Z", "2024-03-05 10:00 +0300 +03", "2024-03-05T07:00:00Z"},
		{"%F %R %z %Z", "2024-03-05 10:00 +0300 UTC", "2024-03-05T07:00:00Z"},
		{"%F %R %Z%z (%Z)", "2024-03-05 10:00 GMT+0300 (MSK)", "2024-03-05T07:00:00Z"},
		{"%F %R Zeit", "2024-03-05 10:00 Zeit", "2024-03-05T09:00:00Z"},
		{"%+", "Tue Mar  5 10:00:00 CET 2024", "2024-03-05T09:00:00Z"},
		{"%F 00:00:00", "2024-03-05 00:00:00", "2024-03-04T23:00:00Z"},
		{"%Y%m01", "20240301", "2024-02-29T23:00:00Z"},
		{"%Y%m01", "20240302", "!real date"},
		{"Jan %Y%%", "Jan 2024%", "2023-12-31T23:00:00Z"},
		{"%d.%b.%Y", "5.Mar.2024", "2024-03-04T23:00:00Z"},
		{"%Y%m%d%H%M%S%f", "20240305100000123", "2024-03-05T09:00:00.123Z"},
		{"%F %T:%L", "2024-03-05 10:00:00:005", "2024-03-05T09:00:00.005Z"},
		{"%F %T:%L", "2024-03-05 10:00:00:5", "!real date"},
		{"%F %T.%f", "2024-03-05 10:00:00", "2024-03-05T09:00:00Z"},
		{"%F %T", "2024-03-05 10:00:00,25", "2024-03-05T09:00:00.25Z"},
		{"%G-W%V-%u", "2026-W01-2", "2025-12-29T23:00:00Z"},
		{"%G-W%V", "2020-W53", "2020-12-27T23:00:00Z"},
		{"%G-W%V", "2021-W53", "!real date"},
		{"%Y-%j", "2023-366", "!real date"},
		{"%a %d/%m/%Y", "Tue 03/05/2024", "!order of day and month"},
		{"%a %b %e %R%z", "Tue Mar  5 10:00Z", "1900-03-05T10:00:00Z"},
		{"%F %l:%M %p", "2024-03-05 12:30 am", "2024-03-04T23:30:00Z"},
		{"%V", "10", "!%G"}, {"%Y %U", "2024 10", "!for reading"}, {"%F %s", "", "!stand alone"},
	} {
		got := readTime(c[0], c[1])
		part, fails := strings.CutPrefix(c[2], "!")
		if got != c[2] && (!fails || got[0] != '!' || !strings.Contains(got, part)) {
			t.Errorf("%q in format %q is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestPrintedTimesReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, format := range []string{
		"%G-W%V-%u %T.%f%z", "%G%V%u%H%M%S%f%:z", "%Y%j %r %N %Z", "1%Y2%m3%d4%H5%M6%S7%f8 %z", "%c,%f %z", "%A %-d %B %Y (%V %w) %k:%-M:%-S %f%z",
	} {
		for range 300 {
			moment := time.UnixMicro(r.Int64N(1 << 53)).UTC()
			text := string(AppendTime(nil, moment, format))
			if got := readTime(format, text); got != moment.Format(time.RFC3339Nano) {
				t.Fatalf("%q in format %q is %s, want %s", text, format, got, moment)
			}
		}
	}
}

func TestFormatsThatNobodyMeans(t *testing.T) {
	for format, advice := range map[string]string{
		"%Y-W%V": "%G", "%V/%y": "%G", "%G-%m-%d": "%Y", "%g%j": "%Y", "%G-%U": "%V", "%l:%M": "%p", "%F %-I": "%p",
		"%Y-%M-%d": "%m", "%Y%M%d": "%m", "%d/%M/%Y %H:%M": "%m", "%F %H:%m": "%M", "%H:%M:%s": "%S",
	} {
		err := CheckFormat(format)
		if err == nil || !strings.Contains(strings.TrimPrefix(err.Error(), `format "`+format), advice) {
			t.Errorf("%s gives %v, want advice to write %s", format, err, advice)
		}
	}
	for _, format := range []string{"%F (week %V)", "%G", "%V", "%M", "%M:%S", "%r", "%Y-%U", "%d/%b/%Y:%H:%M", "%m-%d-%H-%M-%Y"} {
		if err := CheckFormat(format); err != nil {
			t.Error(err)
		}
	}
}

func FuzzFormats(f *testing.F) {
	f.Add("%G-W%V-%u %T.%f %Z", "2026-W01-2 10:00:00.5 UTC+3")
	f.Fuzz(func(t *testing.T, format, text string) {
		got := readTime(format, text)
		if got != "" && got[0] != '!' && readTime("", got) != got {
			t.Errorf("%q in format %q is %s, which does not read back", text, format, got)
		}
	})
}
