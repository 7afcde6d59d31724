package portable

import (
	"math"
	"sync"
)

// steps is how many entries the tables have for each unit. What lies between two entries needs only a short series.
const steps = 128

// ln2 is the natural logarithm of 2. Constants are exact in Go, so the second part is what the first lacks.
var ln2 = wide{0x1.62e42fefa39efp-1, math.Ln2 - 0x1.62e42fefa39efp-1}

// Exp returns e to the power of x.
func Exp(x float64) float64 { return exp(wide{high: x}) }

// exp splits x into count*ln2/steps + rest, so that e^x is 2^(count/steps) * e^rest.
func exp(x wide) float64 {
	const beyondFloats = 750
	switch {
	case math.IsNaN(x.high):
		return x.high
	case x.high > beyondFloats:
		return math.Inf(1)
	case x.high < -beyondFloats:
		return 0
	}
	count := math.Round(float64(x.high * (steps / math.Ln2)))
	rest := x.plus(ln2.times(wide{high: float64(-count / steps)}))
	r := rest.high
	tail := float64(float64(r*r) * polynomial(r, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040))
	series := sum(1, r).plus(wide{high: rest.low + tail})
	doublings := int(math.Floor(count / steps))
	return math.Ldexp(rootsOfTwo()[int(count)-doublings*steps].times(series).high, doublings)
}

// rootsOfTwo holds 2^(i/steps), from the Taylor series of e^x.
var rootsOfTwo = sync.OnceValue(func() *[steps]wide {
	var table [steps]wide
	for i := range table {
		x, term := ln2.times(wide{high: float64(float64(i) / steps)}), wide{high: 1}
		for n := 1.0; n < 30; n++ {
			table[i] = table[i].plus(term)
			term = term.times(x).over(wide{high: n})
		}
	}
	return &table
})

// Log returns the natural logarithm of x, and NaN unless x is finite and above zero.
func Log(x float64) float64 {
	if x > 0 && x <= math.MaxFloat64 {
		return log(x).high
	}
	return math.NaN()
}

// log splits x into 2^exponent * near * (1+s)/(1-s), where near is in the table.
// The logarithm of the last factor is 2s + 2s³/3 + 2s⁵/5 + …
func log(x float64) wide {
	mantissa, exponent := math.Frexp(x)
	if mantissa < 0.75 { // so that an x close to 1 has exponent 0, and no terms cancel
		mantissa, exponent = float64(mantissa*2), exponent-1
	}
	index := math.Round(float64(mantissa * steps))
	near := float64(index / steps)
	s := wide{high: mantissa - near}.over(sum(mantissa, near))
	square := float64(s.high * s.high)
	tail := float64(float64(s.high*square) * polynomial(square, 2.0/3, 2.0/5, 2.0/7, 2.0/9))
	series := sum(s.high+s.high, s.low+s.low+tail)
	return ln2.times(wide{high: float64(exponent)}).plus(logarithms()[int(index)]).plus(series)
}

// logarithms holds log(i/steps) for i/steps from 0.75 to 1.5, from the series that log describes.
var logarithms = sync.OnceValue(func() *[steps*3/2 + 1]wide {
	var table [steps*3/2 + 1]wide
	for i := steps * 3 / 4; i < len(table); i++ {
		s := wide{high: float64(i - steps)}.over(wide{high: float64(i + steps)})
		term, square := s.plus(s), s.times(s)
		for n := 1.0; n < 50; n += 2 {
			table[i] = table[i].plus(term.over(wide{high: n}))
			term = term.times(square)
		}
	}
	return &table
})

// Pow returns x to the power of y, both finite. A result that is no real number is NaN.
func Pow(x, y float64) float64 {
	whole := y == math.Trunc(y)
	switch {
	case y == 0 || x == 1:
		return 1
	case x == 0 && y > 0:
		return 0
	case x == 0:
		return math.Inf(1)
	case x < 0 && !whole:
		return math.NaN()
	case x < 0 && math.Mod(y, 2) != 0:
		return -Pow(-x, y)
	case x < 0:
		return Pow(-x, y)
	case y == 0.5:
		return math.Sqrt(x)
	}
	const safeExponent = 900 // of 2, well within the range of floats
	if _, exponent := math.Frexp(x); whole && math.Abs(y)*(math.Abs(float64(exponent))+1) < safeExponent {
		return wholePower(x, int(y))
	}
	logarithm := log(x)
	if estimate := float64(logarithm.high * y); math.IsInf(estimate, 0) {
		return Exp(estimate)
	}
	return exp(logarithm.times(wide{high: y}))
}

// wholePower squares and multiplies. That is faster than exp, and exact for 10^23, which lies halfway between two floats.
func wholePower(x float64, n int) float64 {
	result, square := wide{high: 1}, wide{high: x}
	for rest := max(n, -n); rest > 0; rest /= 2 {
		if rest%2 == 1 {
			result = result.times(square)
		}
		if rest > 1 {
			square = square.times(square)
		}
	}
	if n < 0 {
		result = wide{high: 1}.over(result)
	}
	return result.high
}
