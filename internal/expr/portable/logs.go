package portable

import "math"

var ln10 = wide{0x1.26bb1bbb55516p1, math.Ln10 - 0x1.26bb1bbb55516p1}

// Log2 is Log to the base 2. It is exact for the powers of 2.
func Log2(x float64) float64 { return logTo(ln2, x) }

// Log10 is Log to the base 10. It is exact for the powers of 10.
func Log10(x float64) float64 { return logTo(ln10, x) }

func logTo(logOfBase wide, x float64) float64 {
	if x > 0 && x <= math.MaxFloat64 {
		return log(x).over(logOfBase).high
	}
	return math.NaN()
}
