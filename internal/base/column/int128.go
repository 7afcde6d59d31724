package column

import (
	"cmp"
	"math/big"
	"math/bits"
)

// Int128 is a signed integer in two's complement: a decimal without its point.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128Of widens x. Its sign fills the upper half: x >> 63 is 0 or -1.
func Int128Of(x int64) Int128 { return Int128{uint64(x), x >> 63} }

// Int64 returns x, and whether it fits.
func (x Int128) Int64() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Add returns x+y, wrapping around.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{lo, x.Hi + y.Hi + int64(carry)}
}

// Neg returns -x.
func (x Int128) Neg() Int128 { return Int128{^x.Lo, ^x.Hi}.Add(Int128{Lo: 1}) }

// Compare returns -1, 0 or 1.
func (x Int128) Compare(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// decimalLimit is 10^ComputedDigits.
var decimalLimit = Int128{Lo: 0x098a224000000000, Hi: 0x4b3b4ca85a86c47a}

// FitsDecimal reports whether x has at most ComputedDigits digits.
func (x Int128) FitsDecimal() bool {
	return x.Compare(decimalLimit) < 0 && x.Compare(decimalLimit.Neg()) > 0
}

// Big returns x for arithmetic off the common path.
func (x Int128) Big() *big.Int {
	n := big.NewInt(x.Hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(x.Lo))
}

// DecimalFromBig returns n, and whether it has at most ComputedDigits digits.
func DecimalFromBig(n *big.Int) (Int128, bool) {
	if n.BitLen() > 127 {
		return Int128{}, false
	}
	hi := new(big.Int).Rsh(n, 64)
	lo := new(big.Int).Lsh(hi, 64)
	x := Int128{lo.Sub(n, lo).Uint64(), hi.Int64()}
	return x, x.FitsDecimal()
}

// Pow10 holds the powers of ten that fit an int64.
var Pow10 = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// BigPow10 returns 10^n.
func BigPow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// Float returns the float nearest to x / 10^scale.
func (x Int128) Float(scale int) float64 {
	// Both operands are exact here, so the division rounds once.
	if n, ok := x.Int64(); ok && n > -1<<53 && n < 1<<53 && scale < len(Pow10) {
		return float64(n) / float64(Pow10[scale])
	}
	f, _ := new(big.Rat).SetFrac(x.Big(), BigPow10(scale)).Float64()
	return f
}
