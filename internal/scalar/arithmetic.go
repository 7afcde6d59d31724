package scalar

import (
	"errors"
	"math"
	"math/bits"

	"mrspec/internal/column"
)

// Negate is the name of the operator in -x.
const Negate = "-x"

var (
	errIntOverflow   = errors.New("overflow: the result does not fit an int")
	errFloatOverflow = errors.New("overflow: the result does not fit a float")
	errNoNumber      = errors.New("the result is not a real number")
	errZeroDivisor   = errors.New("division by zero; guard it with ?:, or wrap it in try(…) to get null")
)

const exact = anInt | aDecimal

func arithmeticOperators() []function {
	timeHint := hint{aTime, "; for dates there are addDays and daysBetween"}
	return []function{{
		name: "+", signature: "a + b", operator: true,
		hints:   []hint{timeHint, {aNumber, "; to add, declare the type of the column on the left under fields, and to join text, write string(x)"}},
		doc:     "Adds numbers or joins strings. Decimals keep the larger scale.",
		example: "0.10 + 2", result: "2.10",
		forms: append(numberForms(addInts, unified(addDecimals), addFloats),
			takes(column.StringType, plain(concatenate), aString, aString)),
	}, {
		name: "-", signature: "a - b", operator: true, hints: []hint{timeHint},
		doc:     "Subtracts. Decimals keep the larger scale.",
		example: "1 - 0.25", result: "0.75",
		forms: numberForms(subtractInts, unified(subtractDecimals), subtractFloats),
	}, {
		name: "*", signature: "a * b", operator: true,
		doc:     "Multiplies. The scales of decimals add up.",
		example: "1.10 * 1.05", result: "1.1550",
		forms: numberForms(multiplyInts, prepareDecimalProduct, multiplyFloats),
	}, {
		name: "/", signature: "a / b", operator: true,
		doc:     "Divides, and gives a float. For whole quotients see `div`.",
		example: "7 / 2", result: "3.5",
		forms: []form{
			takes(column.FloatType, plain(divideInts), anInt, anInt),
			takes(column.FloatType, prepareDecimalQuotient, exact, exact),
			takes(column.FloatType, cheap(onFloats(divideFloats)), aNumber, aNumber),
		},
	}, {
		name: "%", signature: "a % b", operator: true,
		doc:     "The remainder, with the sign of `a`.",
		example: "-7 % 3", result: "-1",
		forms: numberForms(remainderOfInts, unified(remainderOfDecimals), remainderOfFloats),
	}, {
		name: "**", signature: "a ** b", operator: true,
		doc:     "Raises to a power, and gives a float. Also written `a ^ b`.",
		example: "2 ** 10", result: "1024",
		forms: []form{takes(column.FloatType, onFloats(power), aNumber, aNumber)},
	}, {
		name: Negate, signature: "-x", operator: true,
		doc:     "Changes the sign.",
		example: "-(1 + 0.5)", result: "-1.5",
		forms: []form{takes(computed, flipSigns(false), aNumber)},
	}}
}

// numberForms picks a kernel by the widest of two numbers.
func numberForms(ints kernel, decimals func(*site) kernel, floats kernel) []form {
	return []form{
		takes(column.IntType, cheap(plain(ints)), anInt, anInt),
		takes(computed, cheap(decimals), exact, exact),
		takes(column.FloatType, cheap(onFloats(floats)), aNumber, aNumber),
	}
}

func cheap(prepare func(*site) kernel) func(*site) kernel {
	return func(s *site) kernel {
		s.Cheap = true
		return prepare(s)
	}
}

// unified prepares a kernel whose arguments and result have one type.
func unified(k kernel) func(*site) kernel {
	return func(s *site) kernel {
		s.Type = s.unify(0)
		return k
	}
}

// onFloats prepares a kernel that takes floats, and sees to it that it gives only those that a vector may hold.
func onFloats(k kernel) func(*site) kernel {
	return func(s *site) kernel {
		for i := range s.Args {
			s.convert(i, column.FloatType)
		}
		return func(c *Call) {
			k(c)
			screenFloats(c)
		}
	}
}

func screenFloats(c *Call) {
	const sign, infinity = 1 << 63, 0x7ff << 52
	for i, x := range c.Out.Floats {
		if b := math.Float64bits(x); b&infinity == infinity || b == sign {
			c.Out.Floats[i] = 0
			if math.IsNaN(x) {
				c.fail(i, errNoNumber)
			} else if b != sign {
				c.fail(i, errFloatOverflow)
			}
		}
	}
}

// ints returns the result and two arguments, cut to one length so that loops need no bounds checks.
func (c *Call) ints() (out, a, b []int64) {
	return c.Out.Ints[:c.Len], c.Args[0].Ints[:c.Len], c.Args[1].Ints[:c.Len]
}

func (c *Call) floats() (out, a, b []float64) {
	return c.Out.Floats[:c.Len], c.Args[0].Floats[:c.Len], c.Args[1].Floats[:c.Len]
}

func addInts(c *Call) {
	out, a, b := c.ints()
	for i := range out {
		sum := a[i] + b[i]
		out[i] = sum
		if (a[i]^sum)&(b[i]^sum) < 0 {
			c.fail(i, errIntOverflow)
		}
	}
}

func subtractInts(c *Call) {
	out, a, b := c.ints()
	for i := range out {
		difference := a[i] - b[i]
		out[i] = difference
		if (a[i]^b[i])&(a[i]^difference) < 0 {
			c.fail(i, errIntOverflow)
		}
	}
}

func multiplyInts(c *Call) {
	out, a, b := c.ints()
	for i := range out {
		product, fits := wideProduct(a[i], b[i]).Int64()
		out[i] = product
		if !fits {
			c.fail(i, errIntOverflow)
		}
	}
}

// wideProduct returns a*b, which is at most 2^126 and so always fits a decimal.
func wideProduct(a, b int64) column.Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return column.Int128{Lo: lo, Hi: int64(hi) - a>>63&b - b>>63&a}
}

func divideInts(c *Call) {
	a, b := c.Args[0].Ints, c.Args[1].Ints
	for i := range c.Out.Floats {
		if b[i] == 0 {
			c.fail(i, errZeroDivisor)
			continue
		}
		c.Out.Floats[i] = quotient(column.Int128Of(a[i]), 0, column.Int128Of(b[i]), 0)
	}
}

func divideWhole(c *Call) {
	out, a, b := c.ints()
	for i := range out {
		switch {
		case b[i] == 0:
			c.fail(i, errZeroDivisor)
		case b[i] == -1 && a[i] == math.MinInt64:
			c.fail(i, errIntOverflow)
		default:
			out[i] = a[i] / b[i]
		}
	}
}

func remainderOfInts(c *Call) {
	out, a, b := c.ints()
	for i := range out {
		if b[i] == 0 {
			c.fail(i, errZeroDivisor)
			continue
		}
		out[i] = a[i] % b[i]
	}
}

// Each float operation has its own loop and stores its result, so no multiply is fused with an add.

func addFloats(c *Call) {
	out, a, b := c.floats()
	for i := range out {
		out[i] = a[i] + b[i]
	}
}

func subtractFloats(c *Call) {
	out, a, b := c.floats()
	for i := range out {
		out[i] = a[i] - b[i]
	}
}

func multiplyFloats(c *Call) {
	out, a, b := c.floats()
	for i := range out {
		out[i] = a[i] * b[i]
	}
}

func divideFloats(c *Call) {
	out, a, b := c.floats()
	for i := range out {
		out[i] = a[i] / b[i]
		if b[i] == 0 {
			c.fail(i, errZeroDivisor)
		}
	}
}

func remainderOfFloats(c *Call) {
	out, a, b := c.floats()
	for i := range c.rows() {
		out[i] = math.Mod(a[i], b[i])
		if b[i] == 0 {
			c.fail(i, errZeroDivisor)
		}
	}
}

func power(c *Call) {
	out, a, b := c.floats()
	for i := range c.rows() {
		out[i] = math.Pow(a[i], b[i])
		if a[i] == 0 && b[i] < 0 {
			c.fail(i, errZeroDivisor)
		}
	}
}

// flipSigns prepares -x, or abs(x) if it is to flip only negative numbers.
func flipSigns(onlyNegative bool) func(*site) kernel {
	return func(s *site) kernel {
		s.Type, s.Cheap = s.Args[0].Type, true
		return func(c *Call) {
			identity(c)
			for i, x := range c.Out.Ints {
				if x == math.MinInt64 {
					c.fail(i, errIntOverflow)
				} else if x < 0 || !onlyNegative {
					c.Out.Ints[i] = -x
				}
			}
			for i, x := range c.Out.Floats {
				if x < 0 || x > 0 && !onlyNegative {
					c.Out.Floats[i] = -x
				}
			}
			for i, x := range c.Out.Decimals {
				if x.Hi < 0 || !onlyNegative {
					c.Out.Decimals[i] = x.Neg()
				}
			}
		}
	}
}
