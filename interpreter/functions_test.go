package interpreter_test

import (
	"context"
	"errors"
	"log"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"mrspec/builtins"
	"mrspec/interpreter"
	"mrspec/spec"
)

func ExampleCompileOptions_functions() {
	inNetwork := builtins.Func2("inNetwork", func(address, network string) (bool, error) {
		a, badAddress := netip.ParseAddr(address)
		n, badNetwork := netip.ParsePrefix(network)
		return n.Contains(a), errors.Join(badAddress, badNetwork)
	})
	job, err := spec.Parse("job.yaml", []byte(`
version: 1
inputs: {visits: {rows: [{ip: 10.1.2.3}, {ip: 192.0.2.7}, {ip: unknown}]}}
steps:
  marked:
    map:
      value:
        - ip
        - inside: try(inNetwork(ip, "10.0.0.0/8"))
`))
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	program, err := interpreter.Compile(ctx, job, interpreter.CompileOptions{Functions: []builtins.Custom{inNetwork}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := program.Run(ctx, interpreter.RunOptions{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ip,inside
	// 10.1.2.3,true
	// 192.0.2.7,false
	// unknown,
}

var customs = []builtins.Custom{
	builtins.Batch("inverse", func(in, out []float64) error {
		for i, x := range in {
			if x == 2 {
				return errors.New("not two")
			}
			out[i] = 1 / x
		}
		return nil
	}),
	builtins.Func1("odd", func(n int64) (int64, error) {
		if n%2 == 0 {
			return 0, builtins.ErrNull
		}
		return n, nil
	}),
	builtins.Func1("extract", func(n int64) ([]string, error) { return strings.Split("abcd"[:n], ""), nil }),
	builtins.Func1("find", func(list []float64) (float64, error) { return float64(len(list)), nil }),
	builtins.Func1("third", func(n int64) (int64, error) { return []int64{1, 2, 3}[n], nil }),
	builtins.Func1("zero", func(x float64) (float64, error) { return math.Copysign(0, -x), nil }),
	builtins.Func1("bytes", func(n int64) (string, error) { return string([]byte{byte(127 * n)}), nil }),
	builtins.Func3("on", func(y, m, d int64) (builtins.Date, error) {
		return builtins.Date{Year: int(y), Month: time.Month(m), Day: int(d)}, nil
	}),
	builtins.Func2("later", func(t time.Time, d builtins.Date) (time.Time, error) {
		return t.Add(time.Duration(t.Hour()+d.Day) * time.Hour), nil
	}),
}

func TestCustomFunctions(t *testing.T) {
	for expression, want := range map[string]string{
		"try(inverse(n))":         "1 _ _ 0.25",
		"inverse(n)":              "inverse(n), where n is 2: not two",
		"inverse(n - 1)":          "not a finite number",
		"odd(n)":                  "1 _ _ _",
		`join(extract(n), "")`:    "a ab _ abcd",
		"find([n, 1, nil])":       "2 2 1 2",
		"third(n)":                "the Go function panicked",
		"zero(n)":                 "0 0 _ 0",
		"bytes(n)":                "not valid UTF-8",
		"on(1969, 2, 27 + n)":     "1969-02-28 1969-03-01 _ 1969-03-03",
		"on(9999 + n, 1, 1)":      "outside the years",
		`odd("a")`:                "odd(int) needs an int here, not a string",
		`find(["a"])`:             "needs a list(float) here, not a list(string)",
		"odd(n, n)":               "wrong number of arguments",
		"hour(later(t, date(t)))": "7 7 7 7",
	} {
		job, err := spec.Parse("job.yaml", []byte(`
version: 1
zone: Europe/Oslo
inputs: {t: {rows: [{n: 1}, {n: 2}, {n: null}, {n: 4}]}}
steps: {s: {map: {let: {t: 'timestamp("2024-01-01 03:00")'}, value: {x: 'string(`+expression+`) ?? "_"'}}}}`))
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		program, err := interpreter.Compile(t.Context(), job, interpreter.CompileOptions{Functions: customs})
		if err == nil {
			_, err = program.Run(t.Context(), interpreter.RunOptions{Stdout: &out})
		}
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && strings.Join(strings.Fields(out.String())[1:], " ") != want {
			t.Errorf("%s: got %q and %v, want %s", expression, out.String(), err, want)
		}
	}
}

func TestTestsSeeCustomFunctions(t *testing.T) {
	job, err := spec.Parse("job.yaml", []byte(`
version: 1
inputs: {t: {rows: [{n: 3}]}}
steps: {s: {map: {value: {x: odd(n)}}}}
tests: {three: {expect: {s: [{x: 3}]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	results, err := interpreter.TestWith(t.Context(), job, interpreter.CompileOptions{Functions: customs})
	if err != nil || len(results) != 1 || results[0].Failure != "" {
		t.Errorf("got %v and %v", results, err)
	}
}
