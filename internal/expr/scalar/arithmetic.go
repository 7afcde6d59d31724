package scalar

import (
	"errors"
	"math"
	"math/bits"

	"mrspec/internal/base/column"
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

func arithmeticOperators() []Function {
	timeHint := hint{aTime, "; for dates there are addDays and daysBetween, and unix(t) gives seconds"}
	return []Function{{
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

// ints returns the result and two arguments, cut to one length so that loops need no bounds checks.
func (c *Call) ints() (out, a, b []int64) {
	return c.Out.Ints[:c.Len], c.Args[0].Ints[:c.Len], c.Args[1].Ints[:c.Len]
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
		switch x, y := column.Int128Of(a[i]), column.Int128Of(b[i]); {
		case b[i] == 0:
			c.fail(i, errZeroDivisor)
		case b[i] > 0 && isFloatExact(x) && isFloatExact(y): // a negative divisor could give -0
			c.Out.Floats[i] = float64(a[i]) / float64(b[i])
		default:
			c.Out.Floats[i] = quotient(x, 0, y, 0)
		}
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
