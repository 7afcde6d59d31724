package sieve

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/plan"
)

// KeyBytes is the most memory that Keys takes for each value, until its sieves are made. They keep at most half.
const KeyBytes = 16

// Keys collects the key of a table's rows, so that rows of another which match none can be dropped.
type Keys struct {
	words [][]int64 // for each column, its values that are not null, or their hashes
	rows  int
}

// NewKeys returns a collection with room for a key of so many columns and rows.
func NewKeys(columns, rows int) *Keys {
	k := &Keys{words: make([][]int64, columns)}
	for i := range k.words {
		k.words[i] = memory.Make[int64](rows)[:0]
	}
	return k
}

// Add takes the key columns of some rows.
func (k *Keys) Add(b *column.Batch) {
	k.rows += b.Len
	var scratch []int64
	for i, v := range b.Columns {
		if v.Type.Kind == column.List {
			continue
		}
		words := wordsOf(v, &scratch)
		if len(v.Nulls) == 0 {
			k.words[i] = append(k.words[i], words...)
			continue
		}
		for row, word := range words {
			if !v.Nulls[row] {
				k.words[i] = append(k.words[i], word)
			}
		}
	}
}

// Rows returns how many have been added.
func (k *Keys) Rows() int { return k.rows }

// Sieves returns a hint for each column of the other table's key, and the memory that they hold.
// Together they are taken to pass this share of its rows.
func (k *Keys) Sieves(key plan.Columns, share float64) (sieves []Sieve, size int64) {
	for i, c := range key {
		if c.Type.Kind == column.List {
			continue
		}
		set := newKeySet(k.words[i], c.Type.InInts())
		sieves = append(sieves, Sieve{Columns: plan.Columns{c}, Hint: true, Moved: true, Share: share, keys: set})
		size, share = size+8*int64(len(set.bits)), 1
	}
	return sieves, size
}

var textSeed = maphash.MakeSeed()

// wordsOf returns a number for each row, the same for equal values.
func wordsOf(v *column.Vector, scratch *[]int64) []int64 {
	if v.Type.InInts() {
		return v.Ints
	}
	*scratch = column.Sized(*scratch, v.Len())
	words := *scratch
	for row := range words {
		switch v.Type.Kind {
		case column.Float:
			words[row] = int64(math.Float64bits(v.Floats[row]))
		case column.Decimal:
			words[row] = int64(v.Decimals[row].Lo)
		default:
			words[row] = int64(maphash.Bytes(textSeed, v.Bytes(row)))
		}
	}
	return words
}

// keySet has a bit for each number from low to high if they lie close together, as ids do.
// Otherwise it is a Bloom filter in which each number sets four bits of one word, and about one stranger in 200 passes.
type keySet struct {
	bits      []uint64
	dense     bool
	whole     bool // its numbers are the values themselves
	low, high int64
}

func newKeySet(words []int64, whole bool) *keySet {
	if len(words) == 0 {
		return &keySet{bits: []uint64{0}, dense: true, whole: whole}
	}
	s := &keySet{low: slices.Min(words), high: slices.Max(words), whole: whole}
	const cachedBits = 1 << 23
	span := uint64(s.high - s.low)
	s.dense = span < max(64*uint64(len(words)), cachedBits)
	if s.dense {
		s.bits = make([]uint64, (span+1)/64+1) // with a last bit that is never set
		for _, word := range words {
			at := uint64(word - s.low)
			s.bits[at/64] |= 1 << (at % 64)
		}
		return s
	}
	s.bits = make([]uint64, len(words)/4+1)
	for _, word := range words {
		at, mask := s.spread(word)
		s.bits[at] |= mask
	}
	return s
}

// spread returns the word of the Bloom filter that a number belongs to, and its bits there.
func (s *keySet) spread(word int64) (at, mask uint64) {
	high, low := bits.Mul64(uint64(word)^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	hash := high ^ low
	at, _ = bits.Mul64(hash, uint64(len(s.bits)))
	return at, 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64) | 1<<(hash>>18%64)
}

// mark sets passes to 1 for the words that may be in the set, and to 0 for the others.
func (s *keySet) mark(passes []uint8, words []int64) {
	set, words := s.bits, words[:len(passes)]
	if !s.dense {
		for row, word := range words {
			at, mask := s.spread(word)
			passes[row] = uint8(column.BoolInt(set[at]&mask == mask))
		}
		return
	}
	low, unset := s.low, uint64(64*len(set)-1)
	for row, word := range words {
		at := min(uint64(word-low), unset)
		passes[row] = uint8(set[at/64] >> (at % 64) & 1)
	}
}

// misses reports whether the set is sure to have no value from the first of two rows to the second.
func (s *keySet) misses(ends *column.Vector) bool {
	if !s.whole {
		return false
	}
	from, to := max(ends.Ints[0], s.low), min(ends.Ints[1], s.high)
	if from > to || !s.dense {
		return from > to
	}
	return !slices.ContainsFunc(s.bits[uint64(from-s.low)/64:uint64(to-s.low)/64+1], func(word uint64) bool { return word != 0 })
}
