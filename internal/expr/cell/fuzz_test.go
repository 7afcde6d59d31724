package cell

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"mrspec/internal/base/column"
)

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0", "-12.5", "12345678", "123456789.125", "1e3", "1,234.50", "-9223372036854775808", ".5", "-0.0005", "0.00049", "$ (1.5)", "0.1234567890123456789"} {
		f.Add(seed)
	}
	plain := regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	f.Fuzz(func(t *testing.T, text string) {
		point := Options{DecimalMark: "."}
		for _, typ := range []column.Type{column.IntType, column.FloatType, column.DecimalOf(3)} {
			for _, options := range []Options{{}, {DecimalMark: ","}, {Semicolons: true}, point, {Unit: "$", Format: Accounting}} {
				read(t, typ, options, text)
			}
		}
		exact, ok := new(big.Rat), plain.MatchString(text)
		if !ok {
			return
		}
		exact.SetString(text)
		x, err := strconv.ParseFloat(text, 64)
		expect(t, read(t, column.FloatType, point, text), err == nil, string(column.AppendFloatText(nil, x+0)))
		expect(t, read(t, column.IntType, point, text), exact.IsInt() && exact.Num().IsInt64(), exact.Num().String())
		scaled := new(big.Rat).Mul(exact, big.NewRat(1000, 1))
		expect(t, read(t, column.DecimalOf(3), point, text), scaled.IsInt() && scaled.Num().CmpAbs(column.BigPow10(38)) < 0, exact.FloatString(3))
		rounded := strings.Replace(exact.FloatString(3), "-0.000", "0.000", 1) // which also rounds half away from zero
		expect(t, read(t, column.DecimalOf(3), Options{DecimalMark: ".", Round: true}, text), len(strings.TrimPrefix(rounded, "-")) <= 39, rounded)
	})
}

func expect(t *testing.T, got string, valid bool, want string) {
	t.Helper()
	if valid && got != want || !valid && got[0] != '!' {
		t.Errorf("got %s, want %s (valid: %v)", got, want, valid)
	}
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2024-03-05", "2024-03-05T08:00:00Z", "2023-02-29T08:00:00.25+01:00", "Mar 5, 2024 1:02 PM", "2024年3月5日"} {
		f.Add(seed)
	}
	iso := regexp.MustCompile(`^[1-8]\d{3}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[-+][01]\d:[0-5]\d))?$`)
	f.Fuzz(func(t *testing.T, text string) {
		date, timestamp := read(t, column.DateType, Options{}, text), read(t, column.TimestampType, Options{}, text)
		if !iso.MatchString(text) {
			return
		}
		if len(text) == isoDateLength {
			_, err := time.Parse(time.DateOnly, text)
			expect(t, date, err == nil, text)
			return
		}
		want, err := time.Parse(time.RFC3339, text)
		expect(t, timestamp, err == nil, want.UTC().Format(time.RFC3339Nano))
	})
}

func BenchmarkColumn(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	price := func() string { return fmt.Sprintf("%.2f", r.NormFloat64()*100) }
	for _, bench := range []struct {
		name string
		typ  column.Type
		text func() string
	}{
		{"int", column.IntType, func() string { return strconv.Itoa(r.IntN(2_000_000) - 1000) }},
		{"long int", column.IntType, func() string { return strconv.Itoa(1.7e9 + r.IntN(1e8)) }},
		{"float", column.FloatType, price},
		{"long float", column.FloatType, func() string { return fmt.Sprint(r.Float64() * 100) }},
		{"decimal", column.DecimalOf(2), price},
		{"bool", column.BoolType, func() string { return strconv.FormatBool(r.IntN(2) == 0) }},
		{"date", column.DateType, func() string { return time.Unix(r.Int64N(2e9), 0).UTC().Format(time.DateOnly) }},
		{"timestamp", column.TimestampType, func() string { return time.Unix(r.Int64N(2e9), 0).UTC().Format(time.RFC3339) }},
	} {
		texts, out := column.NewVector(column.StringType), column.NewVector(bench.typ)
		for range column.BatchRows {
			texts.AppendString(bench.text())
		}
		p, _ := NewParser(bench.typ, Options{})
		b.Run(bench.name, func(b *testing.B) {
			for done := 0; done < b.N; done += column.BatchRows {
				p.Column(out, texts)
			}
		})
	}
}
