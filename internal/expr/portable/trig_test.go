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

// preciseTurn returns the sine and the cosine: those of a tiny part of x, doubled again and again.
func preciseTurn(x *big.Float) (sin, cos *big.Float) {
	halvings := max(x.MantExp(nil), 0) + 30
	number := func(n int) *big.Float { return new(big.Float).SetPrec(uint(precision + halvings)).SetInt64(int64(n)) }
	small, term := new(big.Float).SetMantExp(x, -halvings), number(1)
	sin, cos = number(0), number(0)
	for n := 1; n < 12+halvings/20; n += 2 {
		cos.Add(cos, term)
		term.Quo(term.Mul(term, small), number(n))
		sin.Add(sin, term)
		term.Quo(term.Mul(term, small), number(-n-1))
	}
	for range halvings {
		both := number(0).Mul(sin, cos)
		cos.Sub(cos.Mul(cos, cos), sin.Mul(sin, sin))
		sin.Add(both, both)
	}
	return sin, cos
}

// preciseAngle improves the result of package math by the angle that is left.
func preciseAngle(y, x *big.Float) *big.Float {
	roughY, _ := y.Float64()
	roughX, _ := x.Float64()
	angle := precise(math.Atan2(roughY, roughX))
	sin, cos := preciseTurn(angle)
	across := precise(0).Sub(precise(0).Mul(y, cos), precise(0).Mul(x, sin))
	along := precise(0).Add(precise(0).Mul(x, cos), precise(0).Mul(y, sin))
	return angle.Add(angle, across.Quo(across, along))
}

func TestAnglesAreWithinTheLastBit(t *testing.T) {
	r, digest, inexact := rand.New(rand.NewPCG(5, 6)), sha256.New(), 0
	check := func(call string, got float64, exact *big.Float) {
		fmt.Fprintf(digest, "%x\n", got)
		if want, _ := exact.Float64(); got != want {
			inexact++
			if math.Nextafter(got, want) != want {
				t.Errorf("%s is %v, want %v", call, got, want)
			}
		}
	}
	signed := func(scale int) float64 { return math.Ldexp(float64(r.Int64N(1<<53)-1<<52), scale-52) }
	for i := range 600 {
		x := []float64{signed(3), signed(r.IntN(60) - 30), signed(r.IntN(1020)), float64(float64(i) * quarterHigh)}[i%4]
		sin, cos := preciseTurn(precise(x))
		check(fmt.Sprint("sin ", x), Sin(x), sin)
		check(fmt.Sprint("cos ", x), Cos(x), cos)
		check(fmt.Sprint("tan ", x), Tan(x), sin.Quo(sin, cos))
		y := signed(r.IntN(8) - 4)
		check(fmt.Sprint("atan2 ", y, x), Atan2(y, x), preciseAngle(precise(y), precise(x)))
		x = []float64{signed(0), 1 - math.Abs(signed(-r.IntN(40)))}[i%2]
		other := precise(0).Sqrt(precise(0).Sub(precise(1), precise(0).Mul(precise(x), precise(x))))
		check(fmt.Sprint("asin ", x), Asin(x), preciseAngle(precise(x), other))
		check(fmt.Sprint("acos ", x), Acos(x), preciseAngle(other, precise(x)))
	}
	if inexact > 3 {
		t.Errorf("%d results are not the nearest float", inexact)
	}
	if got, want := fmt.Sprintf("%x", digest.Sum(nil)[:8]), "23d364a732fa765b"; got != want {
		t.Errorf("the digest, which must hold on every processor, is %s, want %s", got, want)
	}
}

func TestEdgesOfAnglesAndLogarithms(t *testing.T) {
	for i, c := range [][2]float64{
		{Sin(0), 0}, {Cos(0), 1}, {Sin(5e-324), 5e-324}, {Asin(-1), -math.Pi / 2}, {Acos(1), 0}, {Acos(-1), math.Pi},
		{Atan2(0, 0), 0}, {Atan2(0, -1), math.Pi}, {Atan2(-1, 0), -math.Pi / 2}, {Atan2(1e308, 1e308), math.Pi / 4},
		{Atan2(5e-324, 5e-324), math.Pi / 4}, {Atan2(-5e-324, -1e308), -math.Pi}, {Log2(5e-324), -1074}, {Log2(0x1p1023), 1023},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d is %v, want %v", i, c[0], c[1])
		}
	}
	for n := -300; n <= 308; n++ {
		if x, _ := strconv.ParseFloat(fmt.Sprint("1e", n), 64); Log10(x) != float64(n) {
			t.Errorf("log10 of %v is %v", x, Log10(x))
		}
	}
	if !math.IsNaN(Asin(1.1)) || !math.IsNaN(Acos(-2)) || !math.IsNaN(Log10(0)) {
		t.Error("a result that is no real number must be NaN")
	}
}
