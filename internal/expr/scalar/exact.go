package scalar

import (
	"errors"
	"math"
	"strconv"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/portable"
)

// Exact returns the counterpart of a built-in that computes with fractions, or nil if it has none.
// No job can name these: the type checker puts them in place of the arithmetic inside a rounding.
// Those of float, int and decimal turn a fraction into their type, and the others give a fraction.
func Exact(name string) *Function { return Named(exactPrefix + name) }

// AsFraction is the name under which Exact has the conversion of an int or a decimal to a fraction.
const AsFraction = "fraction"

const (
	exactPrefix = "exact "
	aFraction   = exact | aList

	// Longer fractions take too long to compute with. A power stays well below, to leave room for what follows it.
	maxFractionBits = 1 << 16
	maxPowerBits    = 1 << 10

	beyondAnyDigit = 400 // before or after the point of a float
)

var errLongFraction = errors.New("the exact result has too many digits; round a part of it, or convert one with float(x)")

func exactFunctions() []Function {
	entry := func(name string, result column.Type, prepare func(*site) kernel, params ...param) Function {
		return Function{name: exactPrefix + name, signature: name, forms: []form{takes(result, showingFractions(prepare), params...)}}
	}
	unary := func(name string, f func(fraction) fraction) Function {
		return entry(name, fractionType, plain(eachFraction(f)), aFraction)
	}
	binary := func(name string, f func(x, y fraction) (fraction, error)) Function {
		return entry(name, fractionType, plain(foldFractions(f)), aFraction, aFraction|repeated)
	}
	return []Function{
		unary(AsFraction, func(x fraction) fraction { return x }),
		unary(Negate, fraction.negated),
		unary("abs", fraction.abs),
		unary("floor", func(x fraction) fraction { return x.scaled(0, down) }),
		unary("ceil", func(x fraction) fraction { return x.scaled(0, up) }),
		binary("+", func(x, y fraction) (fraction, error) { return x.plus(y), nil }),
		binary("-", func(x, y fraction) (fraction, error) { return x.minus(y), nil }),
		binary("*", func(x, y fraction) (fraction, error) { return x.times(y), nil }),
		binary("/", divideFractions),
		binary("%", remainderOfFractions),
		binary("**", raiseFraction),
		binary("greatest", extremeFraction(1)),
		binary("least", extremeFraction(-1)),
		entry("round", fractionType, plain(roundFractions), aFraction, anInt|optional),
		entry("float", column.FloatType, plain(fractionsToFloats), aFraction),
		entry("int", column.IntType, plain(fractionsToInts), aFraction),
		entry("decimal", computed, prepareFractionsToDecimals, aFraction, anInt),
	}
}

// showingFractions makes messages show a fraction as the number that it stands for.
func showingFractions(prepare func(*site) kernel) func(*site) kernel {
	return func(s *site) kernel {
		s.ShowList = func(v *column.Vector, row int) string {
			return strconv.FormatFloat(fractionAt(v, row).float(), 'g', -1, 64)
		}
		return prepare(s)
	}
}

func eachFraction(f func(fraction) fraction) kernel {
	return func(c *Call) {
		for i := range c.rows {
			c.setFraction(i, f(fractionAt(c.Args[0], i)))
		}
	}
}

// foldFractions combines a call's arguments from the left.
func foldFractions(combine func(x, y fraction) (fraction, error)) kernel {
	return func(c *Call) {
		for i := range c.rows {
			x := fractionAt(c.Args[0], i)
			var err error
			for arg := 1; arg < len(c.Args) && err == nil; arg++ {
				x, err = combine(x, fractionAt(c.Args[arg], i))
			}
			if x.long != nil && x.bitLen() > maxFractionBits {
				x = x.lowestTerms()
			}
			switch {
			case err != nil:
				c.fail(i, err)
			case x.long == nil:
				c.setFraction(i, x)
			case x.bitLen() > maxFractionBits:
				c.fail(i, errLongFraction)
			case c.afford(i, x.bitLen()/4): // two numbers, at eight bits to a byte
				c.setFraction(i, x)
			}
		}
	}
}

func divideFractions(x, y fraction) (fraction, error) {
	if y.sign() == 0 {
		return x, errZeroDivisor
	}
	return x.times(y.inverse()), nil
}

func remainderOfFractions(x, y fraction) (fraction, error) {
	ratio, err := divideFractions(x, y)
	return x.minus(ratio.scaled(0, towardZero).times(y)), err
}

// raiseFraction takes a whole exponent. A power with hundreds of digits is computed as a float.
func raiseFraction(x, exponent fraction) (fraction, error) {
	n := exponent.abs().numerator
	switch {
	case x.sign() == 0 && exponent.sign() < 0:
		return x, errZeroDivisor
	case exponent.long != nil || n > int64(maxPowerBits/x.bitLen()):
		return floatPower(x.float(), exponent.float())
	case exponent.sign() < 0:
		return x.inverse().raised(n), nil
	default:
		return x.raised(n), nil
	}
}

func floatPower(x, exponent float64) (fraction, error) {
	if math.IsInf(x, 0) {
		return fraction{}, errFloatOverflow
	}
	power := portable.Pow(x, exponent)
	if math.IsInf(power, 0) {
		return fraction{}, errFloatOverflow
	}
	mantissa, places := printed(power)
	return wholeFraction(mantissa).times(powerOfTen(places)), nil
}

func extremeFraction(sign int) func(x, y fraction) (fraction, error) {
	return func(x, y fraction) (fraction, error) {
		if y.minus(x).sign() == sign {
			return y, nil
		}
		return x, nil
	}
}

// digitsAt returns the second argument of round.
func (c *Call) digitsAt(row int) int {
	return int(min(max(c.intOr(1, row, 0), -beyondAnyDigit), beyondAnyDigit))
}

func roundFractions(c *Call) {
	for i := range c.rows {
		digits := c.digitsAt(i)
		c.setFraction(i, fractionAt(c.Args[0], i).scaled(digits, halfAway).times(powerOfTen(-digits)))
	}
}

func fractionsToFloats(c *Call) {
	for i := range c.rows {
		c.Out.Floats[i] = fractionAt(c.Args[0], i).float()
	}
	screenFloats(c)
}

func fractionsToInts(c *Call) {
	for i := range c.rows {
		switch whole := fractionAt(c.Args[0], i).scaled(0, towardZero); {
		case whole.long == nil:
			c.Out.Ints[i] = whole.numerator
		case whole.long.numerator.IsInt64():
			c.Out.Ints[i] = whole.long.numerator.Int64()
		default:
			c.fail(i, errIntOverflow)
		}
	}
}

func prepareFractionsToDecimals(s *site) kernel {
	scale := s.digits(1, 0)
	s.Type = column.DecimalOf(scale)
	return func(c *Call) {
		for i := range c.rows {
			if digits := fractionAt(c.Args[0], i).scaled(scale, halfAway); digits.long == nil {
				c.Out.Decimals[i] = column.Int128Of(digits.numerator)
			} else {
				c.setBig(i, digits.long.numerator)
			}
		}
	}
}
