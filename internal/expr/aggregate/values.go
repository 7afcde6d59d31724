package aggregate

import (
	"bytes"
	"hash/maphash"
	"math"
	"math/bits"

	"mrspec/internal/base/column"
)

// valueList is values in the order of their arrival, each with its group.
type valueList struct {
	groups []uint32
	values *column.Vector
}

func (l *valueList) reset() {
	l.groups = l.groups[:0]
	l.values.Reset()
}

func (l *valueList) size() int { return 4*cap(l.groups) + l.values.Size() }

func (l *valueList) add(groups []uint32, values *column.Vector) {
	l.groups = append(l.groups, groups...)
	l.values.AppendRows(values, 0, len(groups))
}

// arrange sets spans to each group's stretch of the values once they are ordered stably by group,
// and calls place with the old and the new index of each.
func arrange(groups []uint32, spans []column.Span, place func(from int, to uint32)) {
	clear(spans)
	for _, g := range groups {
		spans[g].End++
	}
	var start uint32
	for g, s := range spans {
		spans[g] = column.Span{Start: start, End: start}
		start += s.End
	}
	for i, g := range groups {
		place(i, spans[g].End)
		spans[g].End++
	}
}

// valueSet is a valueList that takes no value twice for one group.
type valueSet struct {
	valueList
	seed  maphash.Seed
	table []uint64 // open addressing: the high half of a hash, and an index plus 1
	text  []byte
}

const leastTable = 64

func newValueSet(t column.Type) *valueSet {
	return &valueSet{valueList: valueList{values: column.NewVector(t)}, seed: maphash.MakeSeed(), table: make([]uint64, leastTable)}
}

func (s *valueSet) reset() {
	// After one huge group, clearing the whole table for each small one would be quadratic.
	for len(s.table) > max(leastTable, 8*len(s.groups)) {
		s.table = s.table[:len(s.table)/2]
	}
	clear(s.table)
	s.valueList.reset()
}

func (s *valueSet) size() int { return s.valueList.size() + 8*cap(s.table) }

func (s *valueSet) add(groups []uint32, values *column.Vector) {
	for i, g := range groups {
		s.index(g, values, i)
	}
}

// index returns where in the list a group has a value, which is not null. It appends the value if it is new.
func (s *valueSet) index(g uint32, values *column.Vector, row int) int {
	hash := s.hash(g, values, row) >> 32
	mask := uint64(len(s.table) - 1)
	at := hash & mask
	for ; s.table[at] != 0; at = (at + 1) & mask {
		if i := int(uint32(s.table[at])) - 1; s.table[at]>>32 == hash && s.groups[i] == g && equal(s.values, i, values, row) {
			return i
		}
	}
	s.groups = append(s.groups, g)
	s.values.AppendRow(values, row)
	s.table[at] = hash<<32 | uint64(len(s.groups))
	if 2*len(s.groups) > len(s.table) {
		s.double()
	}
	return len(s.groups) - 1
}

func (s *valueSet) double() {
	table := make([]uint64, 2*len(s.table))
	mask := uint64(len(table) - 1)
	for _, entry := range s.table {
		if entry != 0 {
			at := entry >> 32 & mask
			for table[at] != 0 {
				at = (at + 1) & mask
			}
			table[at] = entry
		}
	}
	s.table = table
}

func (s *valueSet) hash(g uint32, values *column.Vector, row int) uint64 {
	var word uint64
	switch values.Type.Kind {
	case column.Float:
		word = math.Float64bits(values.Floats[row])
	case column.Decimal:
		word = maphash.Comparable(s.seed, values.Decimals[row])
	case column.String:
		word = maphash.Bytes(s.seed, values.Bytes(row))
	case column.List:
		s.text = column.AppendJSON(s.text[:0], values, row)
		word = maphash.Bytes(s.seed, s.text)
	default:
		word = uint64(values.Ints[row])
	}
	const odd = 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(word, odd)
	return (hi ^ lo + uint64(g)) * odd
}

// equal compares two values that are not null.
func equal(a *column.Vector, i int, b *column.Vector, j int) bool {
	switch a.Type.Kind {
	case column.Int:
		return a.Ints[i] == b.Ints[j]
	case column.String:
		return bytes.Equal(a.Bytes(i), b.Bytes(j))
	default:
		return column.Compare(a, i, b, j) == 0
	}
}
