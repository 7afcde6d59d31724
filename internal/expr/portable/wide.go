// Package portable computes float functions with the same bits on every processor.
//
// Package math does not: some of its functions are in assembly, and the compiler may fuse x*y + z into one
// rounding. So code here uses only what IEEE 754 defines exactly (+, -, *, /, math.FMA, math.Sqrt and
// functions that round nothing), and wraps each product in float64(), which forbids fusing it.
package portable

import "math"

// wide is the number high + low, where high is the float nearest to it. It carries about 106 bits,
// so that only the last rounding of a result matters.
type wide struct{ high, low float64 }

// sum returns a + b exactly.
func sum(a, b float64) wide {
	high := a + b
	fromB := high - a
	return wide{high, (a - (high - fromB)) + (b - fromB)}
}

// product returns a * b exactly.
func product(a, b float64) wide {
	high := float64(a * b)
	return wide{high, math.FMA(a, b, -high)}
}

func (x wide) plus(y wide) wide {
	s := sum(x.high, y.high)
	return sum(s.high, s.low+(x.low+y.low))
}

func (x wide) times(y wide) wide {
	p := product(x.high, y.high)
	return sum(p.high, p.low+(float64(x.high*y.low)+float64(x.low*y.high)))
}

func (x wide) over(y wide) wide {
	first := x.high / y.high
	rest := math.FMA(-first, y.high, x.high) + (x.low - float64(first*y.low))
	return sum(first, rest/y.high)
}

// polynomial returns coefficients[0] + coefficients[1]*x + coefficients[2]*x² + …
func polynomial(x float64, coefficients ...float64) float64 {
	total := 0.0
	for i := len(coefficients) - 1; i >= 0; i-- {
		total = float64(total*x) + coefficients[i]
	}
	return total
}
