package aggregate

import "mrspec/internal/base/column"

// With few groups, each row would wait for the one before it to update the same 128 bits. So a batch is first added up
// in 64 bits, in several lanes that take the rows in turn.
const (
	fewGroups = 128
	lanes     = 4
	// A batch of no more rows, of values with no more bits, cannot overflow.
	mostLaneRows, laneBits = 1 << 12, 50
)

type partialSums [fewGroups * lanes]struct{ sum, count int64 }

func (s *exactSums) takesPartial(rows int) bool {
	return s.groups() <= fewGroups && rows >= len(partialSums{}) && rows <= mostLaneRows
}

// addFewInts adds values to few groups, and reports whether it could. If not, it has changed nothing.
func (s *exactSums) addFewInts(groups []uint32, values []int64) bool {
	if !s.takesPartial(len(groups)) {
		return false
	}
	var partial partialSums
	var sizes int64
	for i, x := range values[:len(groups)] {
		p := &partial[(groups[i]*lanes+uint32(i)%lanes)%uint32(len(partial))]
		p.sum, p.count, sizes = p.sum+x, p.count+1, sizes|(x+1<<laneBits)
	}
	return s.addPartial(&partial, sizes)
}

// addFewDecimals is addFewInts for decimals.
func (s *exactSums) addFewDecimals(groups []uint32, values []column.Int128) bool {
	if !s.takesPartial(len(groups)) {
		return false
	}
	var partial partialSums
	var sizes, wide int64
	for i, decimal := range values[:len(groups)] {
		p, x := &partial[(groups[i]*lanes+uint32(i)%lanes)%uint32(len(partial))], int64(decimal.Lo)
		p.sum, p.count, sizes, wide = p.sum+x, p.count+1, sizes|(x+1<<laneBits), wide|(decimal.Hi^x>>63)
	}
	return wide == 0 && s.addPartial(&partial, sizes)
}

// addPartial adds the lanes up, unless a value was too large. sizes is the or of all values, each plus 2^laneBits.
func (s *exactSums) addPartial(partial *partialSums, sizes int64) bool {
	if uint64(sizes) >= 2<<laneBits {
		return false
	}
	for g := range s.groups() {
		var sum, count int64
		for _, p := range partial[g*lanes:][:lanes] {
			sum, count = sum+p.sum, count+p.count
		}
		c, x := (*[sumWords + 1]uint64)(s.cells[3*g:]), column.Int128Of(sum)
		c[2] += uint64(count) << baseBits
		if c[2]&baseMask == moved || !addToWindow(c, x.Lo, uint64(x.Hi)) {
			s.add(uint32(g), limbs{x.Lo, uint64(x.Hi)}, 0)
		}
	}
	return true
}
