package aggregate

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"runtime"

	"mrspec/internal/base/column"
)

// exactSums holds a sum for each group, with no rounding. A group's cell is a short integer, its window,
// and a last word with the count of values and the window's base: the sum is the window times 2^base.
// A sum that its window cannot hold moves to an integer that spans the whole range.
type exactSums struct {
	words     int // of a window
	fullWords int
	cells     []uint64
	full      []uint64
}

const (
	sumWords    = 2
	squareWords = 4

	baseBits = 12
	baseMask = 1<<baseBits - 1
	moved    = baseMask // as a base: the window's first word says where in full the sum is

	// A float is its mantissa times 2^(position-floatBias).
	floatBias = 1075
	// A new window starts this far below its first float, and so takes others from 2^-32 to 2^31 times that.
	floatSlack = 32
	// Floats end at bit 2099, and a count has 52 bits.
	fullFloatWords = 34
)

func (s *exactSums) reset()          { s.cells, s.full = s.cells[:0], s.full[:0] }
func (s *exactSums) grow(groups int) { s.cells = grown(s.cells, groups*(s.words+1)) }
func (s *exactSums) groups() int     { return len(s.cells) / (s.words + 1) }
func (s *exactSums) size() int       { return 8 * (cap(s.cells) + cap(s.full)) }

func (s *exactSums) cell(g uint32) (window limbs, last *uint64) {
	at := int(g) * (s.words + 1)
	return s.cells[at : at+s.words], &s.cells[at+s.words]
}

// total returns a group's sum, as value times 2^base, and its count.
func (s *exactSums) total(g uint32) (value limbs, base int, count int64) {
	value, last := s.cell(g)
	base, count = int(*last&baseMask), int64(*last>>baseBits)
	if base == moved {
		return s.full[value[0]:][:s.fullWords], 0, count
	}
	return value, base, count
}

// add adds value times 2^position to a group. It is the general path behind the loops below.
func (s *exactSums) add(g uint32, value limbs, position int) {
	if value.isZero() {
		return
	}
	window, last := s.cell(g)
	if base := int(*last & baseMask); base != moved {
		if window.isZero() {
			base = position
		}
		low := min(base, position)
		if max(window.width()+base, value.width()+position)-low < 64*s.words-1 {
			if low < base {
				var old [squareWords]uint64
				copy(old[:], window)
				clear(window)
				window.add(old[:s.words], base-low)
			}
			window.add(value, position-low)
			*last = *last&^baseMask | uint64(low)
			return
		}
		at := len(s.full)
		s.full = grown(s.full, at+s.fullWords)
		limbs(s.full[at:]).add(window, base)
		// The second word keeps the loops from taking the window for an empty one.
		window[0], window[1], *last = uint64(at), 1, *last|moved
	}
	limbs(s.full[window[0]:][:s.fullWords]).add(value, position)
}

// addInts, addDecimals and addFloats add values to their groups if sign is 1, and take them away if it is -1.
func (s *exactSums) addInts(groups []uint32, values []int64, sign int64) {
	cells, values, step := s.cells, values[:len(groups)], uint64(sign<<baseBits)
	flip := uint64(sign >> 63)
	for i, g := range groups {
		c, x := (*[sumWords + 1]uint64)(cells[3*int(g):3*int(g)+3]), values[i]
		lo, carry := bits.Add64(c[0], uint64(x)^flip, flip&1)
		hi, _ := bits.Add64(c[1], uint64(x>>63)^flip, carry)
		c[0], c[1], c[2] = lo, hi, c[2]+step
	}
}

func (s *exactSums) addDecimals(groups []uint32, values []column.Int128, sign int64) {
	cells, values, step := s.cells, values[:len(groups)], uint64(sign<<baseBits)
	for i, g := range groups {
		c, x := (*[sumWords + 1]uint64)(cells[3*int(g):3*int(g)+3]), values[i]
		if sign < 0 {
			x = x.Neg()
		}
		c[2] += step
		if c[2]&baseMask == moved || !addToWindow(c, x.Lo, uint64(x.Hi)) {
			s.add(g, limbs{x.Lo, uint64(x.Hi)}, 0)
		}
	}
}

func (s *exactSums) addFloats(groups []uint32, values []float64, sign int64) {
	s.fetch(groups)
	cells, values, step := s.cells, values[:len(groups)], uint64(sign<<baseBits)
	for i, g := range groups {
		c := (*[sumWords + 1]uint64)(cells[3*int(g) : 3*int(g)+3])
		mantissa, position := splitFloat(values[i])
		mantissa *= sign
		last := c[2] + step
		if c[0]|c[1] == 0 {
			last = last&^baseMask | uint64(max(position-floatSlack, 0))
		}
		c[2] = last
		shift := uint(position) - uint(last&baseMask)
		if mantissa == 0 {
			shift = 0
		}
		if shift > 63 || !addToWindow(c, uint64(mantissa)<<shift, uint64(mantissa>>1>>(63-shift))) {
			s.add(g, limbs{uint64(mantissa)}, position)
		}
	}
}

// fetch brings the cells of some groups into the cache together. A loop that branches on them would wait for each in turn.
func (s *exactSums) fetch(groups []uint32) {
	const cachedWords = 1 << 16
	if len(s.cells) <= cachedWords {
		return
	}
	var seen uint64
	for _, g := range groups {
		cell := s.cells[3*int(g) : 3*int(g)+3] // it may lie in two lines
		seen |= cell[0] | cell[2]
	}
	runtime.KeepAlive(seen)
}

// addToWindow adds 128 bits, unless the sum overflows.
func addToWindow(c *[sumWords + 1]uint64, lo, hi uint64) bool {
	lo, carry := bits.Add64(c[0], lo, 0)
	top, _ := bits.Add64(c[1], hi, carry)
	if int64((top^hi)&(top^c[1])) < 0 {
		return false
	}
	c[0], c[1] = lo, top
	return true
}

func splitFloat(x float64) (mantissa int64, position int) {
	b := int64(math.Float64bits(x))
	exponent := b >> 52 & 0x7ff
	mantissa = b&(1<<52-1) | (exponent+0x7ff)>>11<<52 // a subnormal has no leading 1
	return (mantissa ^ b>>63) - b>>63, int(max(exponent, 1))
}

// addSquare adds or takes away the square of x times 2^position.
func (s *exactSums) addSquare(g uint32, x int64, position int, sign int64) {
	size := uint64((x ^ x>>63) - x>>63)
	hi, lo := bits.Mul64(size, size)
	c := (*[squareWords + 1]uint64)(s.cells[5*int(g) : 5*int(g)+5])
	if c[0]|c[1]|c[2]|c[3] == 0 {
		c[4] = uint64(2 * max(position-floatSlack, 0))
	}
	shift := uint(2*position) - uint(c[4])
	if sign < 0 || shift > 127 || c[3] >= 1<<61 {
		square := limbs{lo, hi}
		if sign < 0 {
			square.negate()
		}
		s.add(g, square, 2*position)
		return
	}
	up, down := shift&63, ^shift&63
	w0, w1, w2, w3 := lo<<up, hi<<up|lo>>1>>down, hi>>1>>down, uint64(0)
	if shift >= 64 {
		w0, w1, w2, w3 = 0, w0, w1, w2
	}
	var carry uint64
	c[0], carry = bits.Add64(c[0], w0, 0)
	c[1], carry = bits.Add64(c[1], w1, carry)
	c[2], carry = bits.Add64(c[2], w2, carry)
	c[3], _ = bits.Add64(c[3], w3, carry)
}

// addLongSquare is addSquare for a decimal that is no int64.
func (s *exactSums) addLongSquare(g uint32, x column.Int128, sign int64) {
	if x.Hi < 0 {
		x = x.Neg()
	}
	square, halves := make(limbs, squareWords), [...]uint64{x.Lo, uint64(x.Hi)}
	for i, a := range halves {
		for j, b := range halves {
			hi, lo := bits.Mul64(a, b)
			square.add(limbs{lo, hi, 0}, 64*(i+j))
		}
	}
	if sign < 0 {
		square.negate()
	}
	s.add(g, square, 0)
}

// stateTypes lists the words of a cell, and then a text for the few sums that have moved.
func (s *exactSums) stateTypes() []column.Type {
	types := grownWith(nil, s.words+1, column.IntType)
	if s.fullWords > 0 {
		types = append(types, column.StringType)
	}
	return types
}

// state fills the first vectors of out and returns the others.
func (s *exactSums) state(from, to int, out []*column.Vector) []*column.Vector {
	stride := s.words + 1
	for word, v := range out[:stride] {
		v.Resize(to - from)
		for i := range v.Ints {
			v.Ints[i] = int64(s.cells[(from+i)*stride+word])
		}
	}
	if s.fullWords == 0 {
		return out[stride:]
	}
	texts := out[stride]
	texts.Resize(to - from)
	for i, last := range out[s.words].Ints {
		start := len(texts.Data)
		if last&baseMask == moved {
			value, _, _ := s.total(uint32(from + i))
			var buffer [8]byte
			for _, word := range value {
				texts.Data = hex.AppendEncode(texts.Data, binary.BigEndian.AppendUint64(buffer[:0], word))
			}
		}
		texts.Spans[i] = column.Span{Start: uint32(start), End: uint32(len(texts.Data))}
	}
	return out[stride+1:]
}

// merge takes the first vectors of state and returns the others.
func (s *exactSums) merge(groups []uint32, state []*column.Vector) []*column.Vector {
	var buffer [2 * fullFloatWords]uint64
	lows, highs, lasts := state[0].Ints, state[1].Ints, state[s.words].Ints
	for i, g := range groups {
		base := uint64(lasts[i]) & baseMask
		window, last := s.cell(g)
		*last += uint64(lasts[i]) &^ baseMask
		if base == moved {
			s.add(g, decodeLimbs(buffer[:s.fullWords], state[s.words+1].Bytes(i)), 0)
			continue
		}
		if s.words == sumWords {
			if window[0]|window[1] == 0 {
				*last = *last&^baseMask | base
			}
			if *last&baseMask == base && addToWindow((*[sumWords + 1]uint64)(window[:sumWords+1]), uint64(lows[i]), uint64(highs[i])) {
				continue
			}
		}
		for word := range s.words {
			buffer[word] = uint64(state[word].Ints[i])
		}
		s.add(g, buffer[:s.words], int(base))
	}
	return state[s.words+1+min(s.fullWords, 1):]
}

func decodeLimbs(x limbs, text []byte) limbs {
	for i := range x {
		var word [8]byte
		_, _ = hex.Decode(word[:], text[16*i:16*i+16]) // state wrote it
		x[i] = binary.BigEndian.Uint64(word[:])
	}
	return x
}
