package scalar_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"mrspec/internal/lang/typecheck/typechecktest"
)

func TestRoundingIsExact(t *testing.T) {
	table := typechecktest.NewTable(t, "d:decimal(2)|n:int|f:float", "99.90|12|99.9", "-99.90|12|-99.9", "nil|1|nil", "1.00|0|1")
	expectAll(t, table, [][2]string{
		{"decimal(d / n * 3, 2)", "24.98|-24.98|nil|!d / n, where d is 1.00 and n is 0: division by zero"},
		{"round(d / 12 * 3, 2)", "24.98|-24.98|nil|0.25"},
		{"round(d * (1 / 12) * 3, 2)", "24.98|-24.98|nil|0.25"},
		{"let monthly = d / 12; round(monthly + monthly + monthly, 2)", "24.98|-24.98|nil|0.25"},
		{"round((n == 0 ? 0 : d / n) * 3, 2)", "24.98|-24.98|nil|0"},
		{"round(n == 0 ? nil : d / n * 3, 2)", "24.98|-24.98|nil|nil"},
		{"round((try(d / n) ?? 1) * 3, 2)", "24.98|-24.98|3|3"},
		{"round(greatest(-abs(d / 12) * -3, 1, 0.5), 2)", "24.98|24.98|nil|1"},
		{"round(least(d / 12 * 3, 0) % 10, 2)", "0|-4.98|nil|0"},
		{"round(d / 12 * 3, n - 10)", "24.98|-24.98|nil|0"},
		{"round(1 / (d / 4 - 0.25))", "0|0|nil|!where d / 4 - 0.25 is 0: division"},
		{"round(d / 12 + nil, 2)", "nil|nil|nil|nil"},
		{"map([d], round(# / 12 * 3, 2))", "[24.98]|[-24.98]|[null]|[0.25]"},
		{"round(f / 12 * 3, 2)", "24.98|-24.98|nil|0.25"},
		{"round(float(d) / 12 * 3, 20) == float(d) / 12 * 3", "true|true|nil|true"},
	})
	squares := "let a = 10 / 7; " + strings.Repeat("let a = a * a; ", 30)
	expectConstants(t, [][2]string{
		{"decimal(8100000.00 / 0.93, 12)", "8709677.419354838710"}, {"decimal(1 / 3, 30)", "0." + strings.Repeat("3", 30)},
		{"floor(1 / 49 * 49)", "1"}, {"int(1 / 49 * 49)", "1"}, {"ceil(7 / 100 * 100)", "7"}, {"floor(-1 / 3)", "-1"}, {"ceil(-1 / 3)", "0"},
		{"int(9223372036854775807 / 1)", "9223372036854775807"}, {"int((-9223372036854775807 - 1) / 1)", "-9223372036854775808"},
		{"int(9223372036854775807 / 0.5)", "!overflow"}, {"decimal(10 / 3, 38)", "!38 digits"},
		{"round(1.15 ** 2, 3)", "1.323"}, {"decimal(2 ** -3, 2)", "0.13"}, {"round(0 ** -1)", "!division by zero"},
		{"round(1000 * (1 + 0.05 / 12) ** 360, 2)", "4467.74"}, {"round(10 ** 400)", "!overflow"}, {"round(2 ** 0.5, 2)", "1.41"},
		{"decimal(round(2 / 3, 2) / 2 * 3, 20)", "1.00500000000000000000"}, {"round(2500 / 2, -2)", "1300"},
		{"round(1 / 3, 9999)", "0.3333333333333333"}, {squares + "round(a)", "!too many digits"},
	})
}

func TestRoundingAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var generate func(depth int) (string, *big.Rat)
	generate = func(depth int) (string, *big.Rat) {
		if depth == 0 {
			text := fmt.Sprintf("%d.%d", r.Int64N(2000)-1000, 1+r.Int64N(1<<r.IntN(40)))
			value, _ := new(big.Rat).SetString(text)
			return text + " / 7", value.Quo(value, big.NewRat(7, 1))
		}
		left, x := generate(depth - 1)
		right, y := generate(r.IntN(depth))
		op := r.IntN(4)
		apply := []func(x, y *big.Rat) *big.Rat{x.Add, x.Sub, x.Mul, x.Quo}[op]
		return fmt.Sprintf("(%s) %c (%s)", left, "+-*/"[op], right), apply(x, y)
	}
	for range 1000 {
		text, value := generate(r.IntN(4))
		scale := r.IntN(20)
		want := value.FloatString(scale)
		if strings.Trim(want, "-0.") == "" {
			want = strings.TrimPrefix(want, "-")
		}
		expectConstants(t, [][2]string{{fmt.Sprintf("decimal(%s, %d)", text, scale), want}})
	}
}
