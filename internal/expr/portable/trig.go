package portable

import (
	"math"
	"math/big"
	"sync"
)

// A quarter turn in three parts, each what the ones before it lack.
const (
	quarterHigh   = 0x1.921fb54442d18p0
	quarterMiddle = 0x1.1a62633145c07p-54
	quarterLow    = math.Pi/2 - quarterHigh - quarterMiddle
)

var quarterTurn = wide{quarterHigh, quarterMiddle}

// Sin returns the sine of x, which is finite and in radians.
func Sin(x float64) float64 { return sine(reduce(x)).high }

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	quarters, rest := reduce(x)
	return sine(quarters+1, rest).high
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	quarters, rest := reduce(x)
	return sine(quarters, rest).over(sine(quarters+1, rest)).high
}

// reduce splits an angle into quarter turns and a rest of at most an eighth either way.
func reduce(x float64) (quarters int, rest wide) {
	if math.Abs(x) >= 1<<20 {
		return reduceLarge(x)
	}
	count := math.Round(float64(x * (2 / math.Pi)))
	first := product(-count, quarterHigh)
	rest = sum(x+first.high, first.low).plus(product(-count, quarterMiddle))
	return int(count), rest.plus(product(-count, quarterLow))
}

// turnBits is enough for the rest of the largest float, however close that is to a quarter turn.
const turnBits = 1280

func reduceLarge(x float64) (quarters int, rest wide) {
	mantissa, exponent := math.Frexp(math.Abs(x))
	scaled := big.NewInt(int64(math.Ldexp(mantissa, 53)))
	scaled.Lsh(scaled, uint(exponent-53+turnBits))
	quarter := scaledQuarterTurn()
	eighth := new(big.Int).Rsh(quarter, 1)
	count, left := new(big.Int).QuoRem(scaled.Add(scaled, eighth), quarter, new(big.Int))
	exact := new(big.Float).SetInt(left.Sub(left, eighth))
	exact.SetMantExp(exact, -turnBits)
	rest.high, _ = exact.Float64()
	rest.low, _ = exact.Sub(exact, big.NewFloat(rest.high)).Float64()
	quarters = int(2*count.Bit(1) + count.Bit(0))
	if x < 0 {
		return -quarters, rest.negated()
	}
	return quarters, rest
}

// scaledQuarterTurn is π/2 times 2^turnBits, by Machin's formula: π/4 = 4 atan(1/5) - atan(1/239).
var scaledQuarterTurn = sync.OnceValue(func() *big.Int {
	const guard = 32
	arctanOfInverse := func(factor, n int64) *big.Int {
		total, term := new(big.Int), new(big.Int).Lsh(big.NewInt(factor), turnBits+guard)
		term.Quo(term, big.NewInt(n))
		for k := int64(1); term.Sign() != 0; k += 2 {
			total.Add(total, new(big.Int).Quo(term, big.NewInt(k)))
			term.Quo(term, big.NewInt(-n*n))
		}
		return total
	}
	quarter := new(big.Int).Sub(arctanOfInverse(8, 5), arctanOfInverse(2, 239))
	return quarter.Rsh(quarter, guard)
})

// sine returns the sine of some quarter turns and r, from the Taylor series of the sine or the cosine of r.
func sine(quarters int, r wide) wide {
	square := r.times(r)
	s, fourth := square.high, square.times(square)
	var result wide
	if quarters&1 == 0 {
		tail := float64(float64(s*fourth.high) * polynomial(-s, -1.0/5040, -1.0/362880, -1.0/39916800, -1.0/6227020800,
			-1.0/1307674368000, -1.0/355687428096000, -1.0/121645100408832000))
		result = r.times(wide{high: 1}.plus(square.over(wide{high: -6})).plus(fourth.over(wide{high: 120})).plus(wide{high: tail}))
	} else {
		tail := float64(float64(s*fourth.high) * polynomial(-s, -1.0/720, -1.0/40320, -1.0/3628800, -1.0/479001600,
			-1.0/87178291200, -1.0/20922789888000, -1.0/6402373705728000, -1.0/2432902008176640000))
		result = wide{high: 1}.plus(square.over(wide{high: -2})).plus(fourth.over(wide{high: 24})).plus(wide{high: tail})
	}
	if quarters&2 != 0 {
		return result.negated()
	}
	return result
}

// Asin returns the angle whose sine is x, and NaN unless x is from -1 to 1.
func Asin(x float64) float64 { return angle(wide{high: x}, otherSide(x)) }

// Acos returns the angle whose cosine is x, and NaN unless x is from -1 to 1.
func Acos(x float64) float64 { return angle(otherSide(x), wide{high: x}) }

// Atan2 returns the angle from the x axis to the point (x, y), from -π to π. That of (0, 0) is 0.
func Atan2(y, x float64) float64 {
	_, exponent := math.Frexp(max(math.Abs(x), math.Abs(y)))
	return angle(wide{high: math.Ldexp(y, -exponent)}, wide{high: math.Ldexp(x, -exponent)})
}

// otherSide returns √(1 - x²).
func otherSide(x float64) wide {
	square := sum(1, -x).times(sum(1, x))
	root := math.Sqrt(square.high)
	if root == 0 {
		return wide{}
	}
	return sum(root, (math.FMA(-root, root, square.high)+square.low)/(root+root))
}

func angle(y, x wide) float64 {
	switch {
	case math.IsNaN(x.high + y.high):
		return math.NaN()
	case math.Signbit(y.high):
		return -angle(y.negated(), x)
	case x.high == 0 && y.high == 0:
		return 0
	case y.high > math.Abs(x.high):
		return quarterTurn.plus(arctan(x.over(y)).negated()).high
	case x.high < 0:
		return quarterTurn.plus(quarterTurn).plus(arctan(y.over(x))).high
	default:
		return arctan(y.over(x)).high
	}
}

// arctan takes t from -1 to 1. The angle from the nearest entry of the table is small, and needs only a short series.
func arctan(t wide) wide {
	if t.high < 0 {
		return arctan(t.negated()).negated()
	}
	index := math.Round(float64(t.high * steps))
	near := wide{high: float64(index / steps)}
	u := t.plus(near.negated()).over(wide{high: 1}.plus(t.times(near)))
	square := float64(u.high * u.high)
	tail := float64(float64(u.high*square) * polynomial(square, -1.0/3, 1.0/5, -1.0/7, 1.0/9))
	return arctangents()[int(index)].plus(u.plus(wide{high: tail}))
}

// arctangents holds atan(i/steps), from Euler's series, in which each term is less than half of the one before.
var arctangents = sync.OnceValue(func() *[steps + 1]wide {
	var table [steps + 1]wide
	for i := range table {
		x := wide{high: float64(float64(i) / steps)}
		term := x.over(wide{high: 1}.plus(x.times(x)))
		ratio := term.times(x)
		for n := 2.0; n < 220; n += 2 {
			table[i] = table[i].plus(term)
			term = term.times(ratio).times(wide{high: n}).over(wide{high: n + 1})
		}
	}
	return &table
})

func (x wide) negated() wide { return wide{-x.high, -x.low} }
