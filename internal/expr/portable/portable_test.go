package portable

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

const precision = 300

func precise(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

// preciseExp sums the Taylor series for x/2^20, and squares that 20 times.
func preciseExp(x *big.Float) *big.Float {
	small, total, term := new(big.Float).SetMantExp(x, -20), precise(0), precise(1)
	for n := 1.0; n < 25; n++ {
		total.Add(total, term)
		term.Quo(term.Mul(term, small), precise(n))
	}
	for range 20 {
		total.Mul(total, total)
	}
	return total
}

// preciseLog improves the result of package math by Newton's method.
func preciseLog(x float64) *big.Float {
	y := precise(math.Log(x))
	for range 2 {
		ratio := new(big.Float).Quo(precise(x), preciseExp(y))
		y.Add(y, ratio.Sub(ratio, precise(1)))
	}
	return y
}

// arguments returns an exponent, a base and a power, built without any rounding that a processor could change.
func arguments(r *rand.Rand) (exponent, base, power float64) {
	signed := func(scale int) float64 { return math.Ldexp(float64(r.Int64N(1<<53)-1<<52), scale-52) }
	power = signed(4)
	if r.IntN(3) == 0 {
		power = math.Trunc(power)
	}
	if r.IntN(3) == 0 {
		return signed(0), 1 + signed(-r.IntN(40)-1), power
	}
	return signed(9), math.Abs(signed(r.IntN(60) - 30)), power
}

func TestResultsAreTheNearestFloats(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		exponent, base, power := arguments(r)
		check := func(call string, got float64, exact *big.Float) {
			if want, _ := exact.Float64(); got != want {
				t.Errorf("%s is %v, want %v", call, got, want)
			}
		}
		logarithm := preciseLog(base)
		check(fmt.Sprint("exp ", exponent), Exp(exponent), preciseExp(precise(exponent)))
		check(fmt.Sprint("log ", base), Log(base), logarithm)
		check(fmt.Sprint(base, " ** ", power), Pow(base, power), preciseExp(logarithm.Mul(logarithm, precise(power))))
	}
}

// The digest must hold on every architecture, under GOAMD64=v3 and under GODEBUG=cpu.fma=off.
func TestBitsAreTheSameEverywhere(t *testing.T) {
	r, digest := rand.New(rand.NewPCG(3, 4)), sha256.New()
	for range 100_000 {
		exponent, base, power := arguments(r)
		fmt.Fprintf(digest, "%x %x %x %x\n", Exp(exponent), Log(base), log(base).low, Pow(base, power))
	}
	if got, want := fmt.Sprintf("%x", digest.Sum(nil)[:8]), "8e5d870d9181e7fd"; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}

func TestEdges(t *testing.T) {
	infinity := math.Inf(1)
	for i, c := range [][2]float64{
		{Exp(0), 1}, {Exp(1), math.E}, {Exp(710), infinity}, {Exp(1e300), infinity}, {Exp(-1e300), 0}, {Exp(-745), 5e-324},
		{Log(1), 0}, {Log(2), math.Ln2}, {Log(10), math.Ln10}, {Log(5e-324), -1074 * math.Ln2},
		{Pow(0, 0), 1}, {Pow(0, 2), 0}, {Pow(-2, 3), -8}, {Pow(-2, -2), 0.25}, {Pow(-1, 1e308), 1}, {Pow(16, 0.25), 2},
		{Pow(2, 1023), 0x1p1023}, {Pow(2, 1024), infinity}, {Pow(2, -1074), 5e-324}, {Pow(1e300, 1e308), infinity}, {Pow(1e-300, 1e308), 0},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d is %v, want %v", i, c[0], c[1])
		}
	}
	for n := -300; n <= 308; n++ {
		if want, _ := strconv.ParseFloat(fmt.Sprint("1e", n), 64); Pow(10, float64(n)) != want {
			t.Errorf("10 ** %d is %v", n, Pow(10, float64(n)))
		}
	}
	if !math.IsNaN(Pow(-8, 0.5)) || !math.IsNaN(Log(0)) || !math.IsNaN(Log(-1)) {
		t.Error("a result that is no real number must be NaN")
	}
}
