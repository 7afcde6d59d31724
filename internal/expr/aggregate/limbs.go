package aggregate

import (
	"math"
	"math/big"
	"math/bits"
)

// limbs is a signed integer in two's complement, lowest word first.
type limbs []uint64

// extension returns the word that continues x upwards.
func (x limbs) extension() uint64 { return uint64(int64(x[len(x)-1]) >> 63) }

func (x limbs) isZero() bool {
	var all uint64
	for _, word := range x {
		all |= word
	}
	return all == 0
}

// width returns how many bits x needs besides its sign.
func (x limbs) width() int {
	extension := x.extension()
	for i := len(x) - 1; i >= 0; i-- {
		if x[i] != extension {
			return 64*i + bits.Len64(x[i]^extension)
		}
	}
	return 0
}

// add adds y<<shift to x, which must have room for the sum.
func (x limbs) add(y limbs, shift int) {
	extension, offset := y.extension(), uint(shift)%64
	x = x[shift/64:]
	var below, carry uint64
	for i := range x {
		word := extension
		if i < len(y) {
			word = y[i]
		} else if i > len(y) && extension+carry == 0 {
			return // the higher words would stay as they are
		}
		x[i], carry = bits.Add64(x[i], word<<offset|below>>1>>(63-offset), carry)
		below = word
	}
}

func (x limbs) negate() {
	var borrow uint64
	for i := range x {
		x[i], borrow = bits.Sub64(0, x[i], borrow)
	}
}

// float returns x times 2^exponent, rounded once if that is a multiple of the least float.
func (x limbs) float(exponent int) float64 {
	// Rounding to odd at 63 bits leaves the conversion all that it needs to round to nearest.
	drop := max(x.width()-63, 0)
	at, offset := drop/64, uint(drop)%64
	top := x[at] >> offset
	if at+1 < len(x) {
		top |= x[at+1] << 1 << (63 - offset)
	}
	if x[at]&(1<<offset-1) != 0 || !x[:at].isZero() {
		top |= 1
	}
	return math.Ldexp(float64(int64(top)), exponent+drop)
}

// abs sets z to the size of x. It keeps the storage of z, and relies on words of 64 bits.
func (x limbs) abs(z *big.Int) *big.Int {
	extension := x.extension()
	words, carry := z.Bits()[:0], extension&1
	for _, word := range x {
		word, carry = bits.Add64(word^extension, 0, carry)
		words = append(words, big.Word(word))
	}
	return z.SetBits(words)
}
