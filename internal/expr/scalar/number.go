package scalar

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/portable"
)

func numberFunctions() []Function {
	return []Function{{
		name: "abs", signature: "abs(x)",
		doc:     "The number without its sign.",
		example: "abs(-2.50)", result: "2.50",
		forms: []form{takes(computed, flipSigns(true), aNumber)},
	}, {
		name: "ceil", signature: "ceil(x)",
		doc:     "The least whole number that is not below `x`.",
		example: "ceil(2.1)", result: "3",
		forms: wholeForms(up, math.Ceil),
	}, {
		name: "floor", signature: "floor(x)",
		doc:     "The greatest whole number that is not above `x`.",
		example: "floor(-2.1)", result: "-3",
		forms: wholeForms(down, math.Floor),
	}, {
		name: "round", signature: "round(x[, digits])",
		doc: "Rounds the number as it prints, half away from zero, to `digits` after the point (default 0; -2 gives hundreds). " +
			"A decimal gets that scale, so for one `digits` must be a constant.",
		example: "round(2.675, 2)", result: "2.68",
		forms: []form{
			takes(column.IntType, plain(roundInts), anInt, anInt|optional),
			takes(column.FloatType, plain(roundFloats), aFloat, anInt|optional),
			takes(computed, prepareDecimalRound, aDecimal, anInt|optional),
		},
	}, {
		name: "div", signature: "div(a, b)",
		doc:     "Divides ints, toward zero.",
		example: "div(-7, 2)", result: "-3",
		forms: []form{takes(column.IntType, plain(divideWhole), anInt, anInt)},
	}, {
		name: "sqrt", signature: "sqrt(x)",
		doc:     "The square root. A negative `x` is an error.",
		example: "sqrt(2.25)", result: "1.5",
		forms: []form{takes(column.FloatType, onFloats(eachFloat(math.Sqrt)), aNumber)},
	}, {
		name: "log", signature: "log(x)",
		doc:     "The natural logarithm. `x` must be above zero.",
		example: "round(log(10), 3)", result: "2.303",
		forms: []form{takes(column.FloatType, onFloats(logarithm(portable.Log)), aNumber)},
	},
		onNumber("log10", "The logarithm to the base 10.", "log10(1000)", "3", logarithm(portable.Log10)),
		onNumber("log2", "The logarithm to the base 2.", "log2(0.125)", "-3", logarithm(portable.Log2)),
		{
			name: "exp", signature: "exp(x)",
			doc:     "e to the power of `x`.",
			example: "round(exp(1), 3)", result: "2.718",
			forms: []form{takes(column.FloatType, onFloats(eachFloat(portable.Exp)), aNumber)},
		}, {
			name: "greatest", signature: "greatest(a, b, …)", risk: OnlySize,
			doc:     "The greatest of values of any one type; null if one of them is.",
			example: "greatest(3, 7, 5)", result: "7",
			forms: []form{takes(computed, unified(extreme(1)), anything, anything|repeated)},
		}, {
			name: "least", signature: "least(a, b, …)", risk: OnlySize,
			doc:     "The least of values of any one type; null if one of them is.",
			example: `least("pear", "apple")`, result: "apple",
			forms: []form{takes(computed, unified(extreme(-1)), anything, anything|repeated)},
		}}
}

func eachFloat(f func(float64) float64) kernel {
	return func(c *Call) {
		for i, x := range c.Args[0].Floats {
			c.Out.Floats[i] = f(x)
		}
	}
}

var errLogarithm = errors.New("only a number above zero has a logarithm")

func logarithm(log func(float64) float64) kernel {
	return func(c *Call) {
		for i, x := range c.Args[0].Floats {
			c.Out.Floats[i] = log(x)
			if x <= 0 {
				c.fail(i, errLogarithm)
			}
		}
	}
}

func extreme(sign int) kernel {
	return func(c *Call) {
		for i := range c.rows {
			best := c.Args[0]
			for _, other := range c.Args[1:] {
				if column.Compare(other, i, best, i)*sign > 0 {
					best = other
				}
			}
			c.copyRow(i, best)
		}
	}
}

func wholeForms(r rounding, ofFloat func(float64) float64) []form {
	return []form{
		takes(column.IntType, plain(identity), anInt),
		takes(column.FloatType, onFloats(eachFloat(ofFloat)), aFloat),
		takes(column.DecimalOf(0), plain(rescale(0, r)), aDecimal),
	}
}

// rescale rounds ints or decimals to some digits after the point, and gives them the result's scale.
func rescale(digits int, r rounding) kernel {
	return func(c *Call) {
		src := c.Args[0]
		places, zeros := digits-int(src.Type.Scale), int(c.Out.Type.Scale)-digits
		for i := range c.Out.Decimals {
			x, fits := shift(exactAt(src, i), places, r)
			if fits && zeros > 0 {
				x, fits = shift(x, zeros, r)
			}
			c.Out.Decimals[i] = x
			if !fits {
				c.fail(i, errDecimalOverflow)
			}
		}
	}
}

func prepareDecimalRound(s *site) kernel {
	digits := 0
	if len(s.Args) > 1 {
		digits = s.digits(1, -column.ComputedDigits)
	}
	s.Type = column.DecimalOf(max(digits, 0))
	return rescale(digits, halfAway)
}

func roundInts(c *Call) {
	for i := range c.rows {
		zeros := int(-min(max(c.intOr(1, i, 0), -20), 0))
		x, _ := shift(column.Int128Of(c.Args[0].Ints[i]), -zeros, halfAway)
		x, _ = shift(x, zeros, halfAway)
		n, fits := x.Int64()
		c.Out.Ints[i] = n
		if !fits {
			c.fail(i, errIntOverflow)
		}
	}
}

func roundFloats(c *Call) {
	for i := range c.rows {
		c.Out.Floats[i] = roundFloat(c.Args[0].Floats[i], c.digitsAt(i))
	}
	screenFloats(c)
}

func roundFloat(x float64, digits int) float64 {
	if digits >= 0 && digits < len(column.Pow10) {
		// Unless the scaled number is large or close to a half, its own rounding error cannot matter.
		unit := float64(column.Pow10[digits])
		scaled := float64(x * unit)
		if nearest := math.Round(scaled); math.Abs(scaled) < 1e12 && math.Abs(scaled-nearest) < 0.499 {
			return nearest / unit
		}
	}
	mantissa, exponent := printed(x)
	if exponent >= -digits {
		return x
	}
	kept, _ := shift(column.Int128Of(mantissa), exponent+digits, halfAway)
	var buffer [48]byte
	text := strconv.AppendInt(append(strconv.AppendInt(buffer[:0], int64(kept.Lo), 10), 'e'), int64(-digits), 10)
	rounded, _ := strconv.ParseFloat(string(text), 64) // infinite when out of range, which the caller refuses
	return rounded
}

// printed returns the shortest digits that read back as x, as mantissa * 10^exponent.
func printed(x float64) (mantissa int64, exponent int) {
	var buffer [32]byte
	digits, power, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], math.Abs(x), 'e', -1, 64), []byte("e"))
	exponent, _ = strconv.Atoi(string(power))
	for _, digit := range digits {
		if digit != '.' {
			mantissa, exponent = mantissa*10+int64(digit-'0'), exponent-1
		}
	}
	if x < 0 {
		mantissa = -mantissa
	}
	return mantissa, exponent + 1
}
