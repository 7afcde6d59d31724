package scalar

import (
	"errors"
	"math/big"

	"mrspec/internal/base/column"
)

var errDecimalOverflow = errors.New("overflow: a decimal has at most 38 digits")

// rounding says what becomes of the digits that a smaller scale drops.
type rounding uint8

const (
	halfAway rounding = iota
	towardZero
	down
	up
)

// carry returns what to add to a truncated quotient, given the sign of the remainder and whether it is at least half.
func (r rounding) carry(sign int, half bool) int64 {
	if r == halfAway && half || r == down && sign < 0 || r == up && sign > 0 {
		return int64(sign)
	}
	return 0
}

// shift returns x * 10^places, and whether that fits a decimal.
func shift(x column.Int128, places int, r rounding) (column.Int128, bool) {
	n, small := x.Int64()
	switch {
	case small && places >= 0 && places < len(column.Pow10):
		return wideProduct(n, column.Pow10[places]), true
	case small && places < 0 && -places < len(column.Pow10):
		unit := column.Pow10[-places]
		rest := n % unit
		return column.Int128Of(n/unit + r.carry(int(min(max(rest, -1), 1)), 2*max(rest, -rest) >= unit)), true
	case places == 0:
		return x, true
	default:
		return column.DecimalFromBig(shiftBig(x.Big(), places, r))
	}
}

func shiftBig(n *big.Int, places int, r rounding) *big.Int {
	if places >= 0 {
		return n.Mul(n, column.BigPow10(places))
	}
	unit, rest := column.BigPow10(-places), new(big.Int)
	n.QuoRem(n, unit, rest)
	return n.Add(n, big.NewInt(r.carry(rest.Sign(), rest.Lsh(rest, 1).CmpAbs(unit) >= 0)))
}

// exactAt returns a row of an int or decimal vector, without its point.
func exactAt(v *column.Vector, row int) column.Int128 {
	if v.Type.Kind == column.Int {
		return column.Int128Of(v.Ints[row])
	}
	return v.Decimals[row]
}

func (c *Call) decimals() (out, a, b []column.Int128) {
	return c.Out.Decimals[:c.Len], c.Args[0].Decimals[:c.Len], c.Args[1].Decimals[:c.Len]
}

// overflowed reports whether a sum or difference of decimals has too many digits.
// One that has wrapped around is at least 2^128 - 2*10^38 from zero, which is too many as well.
func overflowed(x column.Int128) bool { return uint64(x.Hi+1<<60) > 1<<61 && !x.FitsDecimal() }

func addDecimals(c *Call) {
	out, a, b := c.decimals()
	for i := range out {
		out[i] = a[i].Add(b[i])
		if overflowed(out[i]) {
			c.fail(i, errDecimalOverflow)
		}
	}
}

func subtractDecimals(c *Call) {
	out, a, b := c.decimals()
	for i := range out {
		out[i] = a[i].Add(b[i].Neg())
		if overflowed(out[i]) {
			c.fail(i, errDecimalOverflow)
		}
	}
}

func prepareDecimalProduct(s *site) kernel {
	scale := int(s.Args[0].Type.Scale) + int(s.Args[1].Type.Scale)
	if scale > column.ComputedDigits {
		return s.refuse(Whole, "this product would have %d digits after the point, and a decimal has at most %d; round a factor, or convert it with float(x)",
			scale, column.ComputedDigits)
	}
	s.Type = column.DecimalOf(scale)
	return multiplyDecimals
}

func multiplyDecimals(c *Call) {
	out, a, b := c.Out.Decimals, c.Args[0], c.Args[1]
	if a.Type.Kind == b.Type.Kind && multiplyShort(c.decimals()) {
		return
	}
	for i := range out {
		x, y := exactAt(a, i), exactAt(b, i)
		m, mSmall := x.Int64()
		n, nSmall := y.Int64()
		if mSmall && nSmall {
			out[i] = wideProduct(m, n)
		} else {
			c.setBig(i, new(big.Int).Mul(x.Big(), y.Big()))
		}
	}
}

// multiplyShort reports whether all factors fit 64 bits, in which case out has their products.
func multiplyShort(out, a, b []column.Int128) bool {
	a, b = a[:len(out)], b[:len(out)]
	var wide int64
	for i := range out {
		x, y := int64(a[i].Lo), int64(b[i].Lo)
		out[i], wide = wideProduct(x, y), wide|(a[i].Hi^x>>63)|(b[i].Hi^y>>63)
	}
	return wide == 0
}

func (c *Call) setBig(row int, n *big.Int) {
	x, fits := column.DecimalFromBig(n)
	if !fits {
		c.fail(row, errDecimalOverflow)
		return
	}
	c.Out.Decimals[row] = x
}

func remainderOfDecimals(c *Call) {
	out, a, b := c.decimals()
	for i := range c.rows {
		m, mSmall := a[i].Int64()
		n, nSmall := b[i].Int64()
		switch {
		case nSmall && n == 0:
			c.fail(i, errZeroDivisor)
		case mSmall && nSmall:
			out[i] = column.Int128Of(m % n)
		default:
			c.setBig(i, new(big.Int).Rem(a[i].Big(), b[i].Big()))
		}
	}
}

func prepareDecimalQuotient(s *site) kernel {
	aScale, bScale := int(s.Args[0].Type.Scale), int(s.Args[1].Type.Scale)
	return func(c *Call) {
		for i := range c.rows {
			if divisor := exactAt(c.Args[1], i); divisor == (column.Int128{}) {
				c.fail(i, errZeroDivisor)
			} else {
				c.Out.Floats[i] = quotient(exactAt(c.Args[0], i), aScale, divisor, bScale)
			}
		}
	}
}

// quotient returns the float nearest to x/y, so that 0.3 / 0.1 is 3. y is not zero.
func quotient(x column.Int128, xScale int, y column.Int128, yScale int) float64 {
	if x == (column.Int128{}) {
		return 0
	}
	m, n, mFits, nFits := x, y, true, true
	if xScale < yScale {
		m, mFits = shift(x, yScale-xScale, halfAway)
	} else if yScale < xScale {
		n, nFits = shift(y, xScale-yScale, halfAway)
	}
	if mFits && nFits && isFloatExact(m) && isFloatExact(n) {
		return float64(int64(m.Lo)) / float64(int64(n.Lo))
	}
	f, _ := new(big.Rat).Quo(ratio(x, xScale), ratio(y, yScale)).Float64()
	return f
}

// isFloatExact reports whether x is in the range in which floats hold every whole number.
func isFloatExact(x column.Int128) bool {
	n, small := x.Int64()
	return small && n >= -1<<53 && n <= 1<<53
}

func ratio(x column.Int128, scale int) *big.Rat {
	return new(big.Rat).SetFrac(x.Big(), column.BigPow10(scale))
}
