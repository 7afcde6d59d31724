package gunzip

import "encoding/binary"

// word returns at least 57 bits from a place in input on.
func (b *buffers) word(bit int) uint64 {
	at := bit >> 3 & (inputSize - 1)
	return binary.LittleEndian.Uint64(b.input[at:at+8]) >> (bit & 7)
}

// peek is word for the next bits. Whole data never lacks them, since a trailer of eight bytes follows the last block.
func (r *Reader) peek() (uint64, error) {
	err := r.need(8)
	return r.word(r.bit), err
}

func (r *Reader) block() error {
	const stored, fixed, dynamic = 0, 1, 2
	if r.lastBlock {
		return r.trailer()
	}
	word, err := r.peek()
	if err != nil {
		return err
	}
	r.lastBlock, r.bit, r.step = word&1 != 0, r.bit+3, (*Reader).inflate
	switch word >> 1 & 3 {
	case stored:
		sizes, err := r.bytes(4)
		if err != nil {
			return err
		}
		size := binary.LittleEndian.Uint16(sizes)
		if r.stored, r.step = int(size), (*Reader).copyStored; size != ^binary.LittleEndian.Uint16(sizes[2:]) {
			return errCorrupt
		}
		return nil
	case fixed:
		lengths := fixedLengths()
		return r.setCodes(lengths[:fixedSymbols], lengths[fixedSymbols:])
	case dynamic:
		return r.readCodes(word >> 3)
	default:
		return errCorrupt
	}
}

func (r *Reader) copyStored() error {
	data, err := r.bytes(min(r.stored, outputSize-r.written, inputSize/4))
	r.written += copy(r.output[r.written:], data)
	if r.stored -= len(data); r.stored == 0 {
		r.step = (*Reader).block
	}
	return err
}

// inflate decodes up to the end of the block, of input or of output.
func (r *Reader) inflate() error {
	if err := r.need(8); err != nil {
		return err
	}
	var last entry
	r.bit, r.written, last = r.decode(r.bit, (r.filled-7)*8, r.written, r.floor)
	if last&endOfBlock != 0 {
		r.step = (*Reader).block
	}
	if last&invalid != 0 {
		return errCorrupt
	}
	return nil
}

// decode returns how far it got in input and output, and the entry that stopped it, if one did.
func (b *buffers) decode(bit, endBit, at, floor int) (int, int, entry) {
	for bit < endBit && uint(at) < outputSize {
		word := b.word(bit)
		e := b.symbols.find(word)
		if e&literal != 0 {
			// The word has enough bits for three symbols.
			b.output[at], word, bit = byte(e.base()), word>>e.bits(), bit+e.bits()
			if e = b.symbols.findShort(word); e&literal == 0 {
				at++
				continue
			}
			b.output[at+1], word, bit = byte(e.base()), word>>e.bits(), bit+e.bits()
			if e = b.symbols.findShort(word); e&literal == 0 {
				at += 2
				continue
			}
			b.output[at+2], at, bit = byte(e.base()), at+3, bit+e.bits()
			continue
		}
		if bit += e.bits(); e&(endOfBlock|invalid) != 0 {
			return bit, at, e
		}
		end := at + e.value(word)
		word >>= e.bits()
		e = b.distances.find(word)
		from := at - e.value(word)
		if bit += e.bits(); e&invalid != 0 || from < floor {
			return bit, at, invalid
		}
		if at-from >= 8 {
			for ok := true; ok; ok = at < end {
				to, source := b.output[at:at+16], b.output[from:from+16]
				binary.LittleEndian.PutUint64(to, binary.LittleEndian.Uint64(source))
				binary.LittleEndian.PutUint64(to[8:], binary.LittleEndian.Uint64(source[8:]))
				at, from = at+16, from+16
			}
		}
		for ; at < end; at, from = at+1, from+1 {
			b.output[at] = b.output[from]
		}
		at = end
	}
	return bit, at, 0
}
