package gunzip

import "math/bits"

const (
	maxLength = 15 // of a code
	shortBits = 10 // a longer code takes a second look-up
	longBits  = maxLength - shortBits

	maxSymbols, maxDistances     = 286, 30
	fixedSymbols, fixedDistances = 288, 32 // the fixed codes include two of each that mean nothing
)

// entry is what a code means. From the lowest up, it has 8 bits for the length of the code and its extra
// bits together, 4 for that of the code alone, 4 flags, and 16 for the value that the extra bits are added to.
type entry uint32

const (
	literal entry = 1 << (12 + iota)
	endOfBlock
	invalid
	long // the value is where the entries for the code's further bits start
)

func newEntry(base, extraBits int) entry { return entry(base<<16 | extraBits) }

func (e entry) bits() int { return int(e & 63) }
func (e entry) base() int { return int(e >> 16) }

// value takes a word that starts with the code.
func (e entry) value(word uint64) int { return e.base() + int(word&(1<<e.bits()-1)>>(e>>8&15)) }

// table has an entry for each value of the next bits. At least two long codes share each further part.
type table [8 << shortBits]entry

func (t *table) findShort(word uint64) entry { return t[word%(1<<shortBits)] }

func (t *table) find(word uint64) entry {
	e := t.findShort(word)
	if e&long != 0 {
		return t[(uint64(e>>16)+word>>shortBits%(1<<longBits))%uint64(len(t))]
	}
	return e
}

// set fills the table from the length of each symbol's code, and reports whether those make up a code.
func (t *table) set(lengths []uint8, meaning func(symbol int) entry) bool {
	var counts, next [maxLength + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	used := 0
	for length := 1; length <= maxLength; length++ {
		next[length] = used << 1
		used = next[length] + counts[length]
	}
	// Only a code of no symbol, or of one with one bit, may leave values unused.
	if codes := len(lengths) - counts[0]; used != 1<<maxLength && (codes > 1 || codes != counts[1]) {
		return false
	}
	free := 1 << shortBits
	for i := range free {
		t[i] = invalid
	}
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		code := int(bits.Reverse16(uint16(next[length])) >> (16 - length))
		next[length]++
		e, part := meaning(symbol)+entry(length)<<8+entry(length), t[:1<<shortBits]
		if length > shortBits {
			first := &part[code%len(part)]
			if *first&long == 0 {
				*first, free = newEntry(free, 0)|long, free+1<<longBits
			}
			part, code, length = t[first.base():][:1<<longBits], code>>shortBits, length-shortBits
		}
		for ; code < len(part); code += 1 << length {
			part[code] = e
		}
	}
	return true
}

func symbolMeaning(symbol int) entry {
	switch n := symbol - 257; {
	case symbol < 256:
		return newEntry(symbol, 0) | literal
	case symbol == 256:
		return endOfBlock
	case n < 4:
		return newEntry(3+n, 0)
	case n < 28:
		return newEntry(3+(4+n%4)<<(n/4-1), n/4-1)
	case n == 28:
		return newEntry(258, 0)
	default:
		return invalid
	}
}

func distanceMeaning(n int) entry {
	switch {
	case n < 2:
		return newEntry(1+n, 0)
	case n < maxDistances:
		return newEntry(1+(2+n%2)<<(n/2-1), n/2-1)
	default:
		return invalid
	}
}

// lengthMeaning gives a length as a literal, and for the other symbols how often one is repeated.
func lengthMeaning(symbol int) entry {
	switch symbol {
	case 16:
		return newEntry(3, 2) | repeatsLast
	case 17:
		return newEntry(3, 3)
	case 18:
		return newEntry(11, 7)
	default:
		return newEntry(symbol, 0) | literal
	}
}

// repeatsLast takes a flag that the code of lengths has no other use for. Without it, zero is repeated.
const repeatsLast = endOfBlock

func fixedLengths() (lengths [fixedSymbols + fixedDistances]uint8) {
	at := 0
	for _, run := range [][2]int{{144, 8}, {256, 9}, {280, 7}, {fixedSymbols, 8}, {len(lengths), 5}} {
		for ; at < run[0]; at++ {
			lengths[at] = uint8(run[1])
		}
	}
	return lengths
}

func (r *Reader) setCodes(symbols, distances []uint8) error {
	if !r.symbols.set(symbols, symbolMeaning) || !r.distances.set(distances, distanceMeaning) {
		return errCorrupt
	}
	return nil
}

// readCodes reads a block's own codes. Their lengths are written in a third code. Counts is the next bits.
func (r *Reader) readCodes(counts uint64) error {
	symbols, distances := int(257+counts&31), int(1+counts>>5&31)
	r.bit += 14
	word, err := r.peek()
	if err != nil {
		return err
	}
	var ofLengths [19]uint8
	for _, symbol := range []uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:4+counts>>10&15] {
		ofLengths[symbol], word, r.bit = uint8(word&7), word>>3, r.bit+3
	}
	if symbols > maxSymbols || distances > maxDistances || !r.symbols.set(ofLengths[:], lengthMeaning) {
		return errCorrupt
	}
	lengths := make([]uint8, 0, maxSymbols+maxDistances)
	for len(lengths) < symbols+distances {
		if word, err = r.peek(); err != nil {
			return err
		}
		e := r.symbols.find(word)
		length, times := uint8(0), e.value(word)
		switch r.bit += e.bits(); {
		case e&literal != 0:
			length, times = uint8(e.base()), 1
		case e&invalid != 0 || len(lengths)+times > symbols+distances || e&repeatsLast != 0 && len(lengths) == 0:
			return errCorrupt
		case e&repeatsLast != 0:
			length = lengths[len(lengths)-1]
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return r.setCodes(lengths[:symbols], lengths[symbols:])
}
