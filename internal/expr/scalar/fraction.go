package scalar

import (
	"math"
	"math/big"
	"math/bits"

	"mrspec/internal/base/column"
)

// fractionType is the type of the exact values inside a rounding, which no job sees. Being a list of ints, it
// passes through ?:, ?? and try. A row is [numerator, denominator], or else the count of the numerator's words,
// with its sign, then those words, then the denominator's.
var fractionType = column.ListOf(column.IntType)

// fraction is a ratio with a denominator above zero. It is not kept in lowest terms, which would cost more than it saves.
type fraction struct {
	numerator, denominator int64         // unless it is long; the numerator is never the least int, so it can be negated
	long                   *longFraction // never changed once made
}

type longFraction struct{ numerator, denominator *big.Int }

func wholeFraction(n int64) fraction { return fraction{numerator: n, denominator: 1} }

func bigFraction(numerator, denominator *big.Int) fraction {
	switch {
	case numerator.Sign() == 0:
		return wholeFraction(0)
	case numerator.BitLen() < 64 && denominator.BitLen() < 64:
		return fraction{numerator: numerator.Int64(), denominator: denominator.Int64()}
	default:
		return fraction{long: &longFraction{numerator, denominator}}
	}
}

// shortFraction returns a ratio of two products, and whether it needs no big numbers.
func shortFraction(numerator, denominator column.Int128) (fraction, bool) {
	n, nFits := numerator.Int64()
	d, dFits := denominator.Int64()
	return fraction{numerator: n, denominator: d}, nFits && dFits && n != math.MinInt64
}

// fractionAt returns a row of ints, decimals or fractions.
func fractionAt(v *column.Vector, row int) fraction {
	if v.Type.Kind != column.List {
		digits, scale := exactAt(v, row), int(v.Type.Scale)
		n, fits := digits.Int64()
		if fits && n != math.MinInt64 && scale < len(column.Pow10) {
			return fraction{numerator: n, denominator: column.Pow10[scale]}
		}
		return bigFraction(digits.Big(), column.BigPow10(scale))
	}
	parts := v.Elems.Ints[v.Spans[row].Start:v.Spans[row].End]
	if len(parts) == 2 {
		return fraction{numerator: parts[0], denominator: parts[1]}
	}
	words := make([]big.Word, len(parts)-1)
	for i := range words {
		words[i] = big.Word(parts[i+1])
	}
	count := max(parts[0], -parts[0])
	numerator := new(big.Int).SetBits(words[:count:count])
	if parts[0] < 0 {
		numerator.Neg(numerator)
	}
	return bigFraction(numerator, new(big.Int).SetBits(words[count:]))
}

func (c *Call) setFraction(row int, x fraction) {
	parts := c.Out.Elems
	start := parts.Len()
	if x.long == nil {
		parts.AppendInt(x.numerator)
		parts.AppendInt(x.denominator)
	} else {
		parts.AppendInt(int64(x.sign() * len(x.long.numerator.Bits())))
		for _, n := range [...]*big.Int{x.long.numerator, x.long.denominator} {
			for _, word := range n.Bits() {
				parts.AppendInt(int64(word))
			}
		}
	}
	c.Out.Spans[row] = span(start, parts.Len())
}

func (x fraction) big() (numerator, denominator *big.Int) {
	if x.long != nil {
		return x.long.numerator, x.long.denominator
	}
	return big.NewInt(x.numerator), big.NewInt(x.denominator)
}

// bitLen returns the length of the longer of x's two numbers.
func (x fraction) bitLen() int {
	if x.long != nil {
		return max(x.long.numerator.BitLen(), x.long.denominator.BitLen())
	}
	return bits.Len64(uint64(max(x.numerator, -x.numerator, x.denominator)))
}

func (x fraction) sign() int {
	if x.long != nil {
		return x.long.numerator.Sign()
	}
	return int(min(max(x.numerator, -1), 1))
}

func (x fraction) lowestTerms() fraction {
	reduced := new(big.Rat).SetFrac(x.big())
	return bigFraction(reduced.Num(), reduced.Denom())
}

func (x fraction) negated() fraction {
	if x.long != nil {
		return bigFraction(new(big.Int).Neg(x.long.numerator), x.long.denominator)
	}
	return fraction{numerator: -x.numerator, denominator: x.denominator}
}

func (x fraction) abs() fraction {
	if x.sign() < 0 {
		return x.negated()
	}
	return x
}

// inverse returns 1/x. x is not zero.
func (x fraction) inverse() fraction {
	switch {
	case x.sign() < 0:
		return x.negated().inverse().negated()
	case x.long != nil:
		return bigFraction(x.long.denominator, x.long.numerator)
	default:
		return fraction{numerator: x.denominator, denominator: x.numerator}
	}
}

func bigProduct(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }

func (x fraction) plus(y fraction) fraction {
	if x.long == nil && y.long == nil {
		xFactor, yFactor := y.denominator, x.denominator
		if xFactor == yFactor {
			xFactor, yFactor = 1, 1
		}
		numerator := wideProduct(x.numerator, xFactor).Add(wideProduct(y.numerator, yFactor))
		if total, fits := shortFraction(numerator, wideProduct(x.denominator, xFactor)); fits {
			return total
		}
	}
	a, b := x.big()
	c, d := y.big()
	return bigFraction(new(big.Int).Add(bigProduct(a, d), bigProduct(c, b)), bigProduct(b, d))
}

func (x fraction) minus(y fraction) fraction { return x.plus(y.negated()) }

func (x fraction) times(y fraction) fraction {
	if x.long == nil && y.long == nil {
		if product, fits := shortFraction(wideProduct(x.numerator, y.numerator), wideProduct(x.denominator, y.denominator)); fits {
			return product
		}
	}
	a, b := x.big()
	c, d := y.big()
	return bigFraction(bigProduct(a, c), bigProduct(b, d))
}

// raised returns x to a power that is not negative.
func (x fraction) raised(n int64) fraction {
	result := wholeFraction(1)
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			result = result.times(x)
		}
		if n > 1 {
			x = x.times(x)
		}
	}
	return result
}

func powerOfTen(n int) fraction {
	switch {
	case n < 0:
		return powerOfTen(-n).inverse()
	case n < len(column.Pow10):
		return wholeFraction(column.Pow10[n])
	default:
		return bigFraction(column.BigPow10(n), big.NewInt(1))
	}
}

// scaled returns x * 10^places, rounded to a whole number.
func (x fraction) scaled(places int, r rounding) fraction {
	if x.long == nil && places >= 0 && places < len(column.Pow10) {
		high, low := bits.Mul64(uint64(x.abs().numerator), uint64(column.Pow10[places]))
		if divisor := uint64(x.denominator); high < divisor { // else the quotient has more than 64 bits
			whole, rest := bits.Div64(high, low, divisor)
			if whole < math.MaxInt64 {
				return wholeFraction(int64(x.sign())*int64(whole) + r.carry(x.sign()*int(min(rest, 1)), 2*rest >= divisor))
			}
		}
	}
	return bigFraction(divideBig(x.times(powerOfTen(places)), r), big.NewInt(1))
}

func divideBig(x fraction, r rounding) *big.Int {
	numerator, denominator := x.big()
	whole, rest := new(big.Int).QuoRem(numerator, denominator, new(big.Int))
	return whole.Add(whole, big.NewInt(r.carry(rest.Sign(), rest.Lsh(rest, 1).CmpAbs(denominator) >= 0)))
}

// float returns the float nearest to x, which is infinite if x is beyond all floats.
func (x fraction) float() float64 {
	const floatBits = 53
	if x.bitLen() <= floatBits {
		return float64(x.numerator) / float64(x.denominator)
	}
	nearest, _ := new(big.Rat).SetFrac(x.big()).Float64()
	return nearest
}
