package sequencefile

import (
	"encoding/binary"

	"mrspec/internal/io/format/blocks"
	"mrspec/internal/io/read/codec"
	"mrspec/internal/io/read/typed"
)

// side is the keys of a block, or its values.
type side struct {
	isRead        bool
	lengths, data []byte // what is left; a lone record has no lengths
	buffers       [2][]byte
}

type decoder struct {
	*header
	table    *typed.Table
	inflater *codec.Inflater
	sides    [2]side
}

func (h *header) NewDecoder(t *typed.Table, inflater *codec.Inflater) blocks.Decoder {
	d := &decoder{header: h, table: t, inflater: inflater}
	for _, c := range t.Fields {
		if c != nil {
			d.sides[c.Members[0]].isRead = true
		}
	}
	return d
}

// Start unpacks only the sides that are read.
func (d *decoder) Start(block []byte) (err error) {
	section := func(s *side, buffer int, packed bool) []byte {
		end := 4 + binary.BigEndian.Uint32(block)
		stored := block[4:end]
		block = block[end:]
		if !s.isRead || !packed || err != nil || len(stored) == 0 {
			return stored
		}
		s.buffers[buffer], err = d.inflater.Append(s.buffers[buffer][:0], d.codec, stored)
		return s.buffers[buffer]
	}
	for i := 0; i < len(d.sides) && len(block) > 0; i++ {
		s := &d.sides[i]
		if d.inBlocks {
			s.lengths = section(s, 0, true)
		}
		s.data = section(s, 1, d.inBlocks || i == 1 && d.codec != codec.None)
	}
	return err
}

const errLengths = blocks.Damage("a key or a value does not have the length that its class and its record say")

func (d *decoder) Append(out *typed.Rows, most int, last bool) (int, error) {
	for count := range most {
		var pair [2][]byte
		for i := range d.sides {
			var ok bool
			pair[i], ok = d.next(&d.sides[i], last && count == most-1)
			if !ok {
				return count, errLengths
			}
		}
		for i, c := range d.table.Fields {
			if c == nil {
				continue
			}
			w, stored := &d.writables[c.Members[0]], pair[c.Members[0]]
			if w.size >= 0 && len(stored) != w.size || !w.append(out.Values[i], stored) {
				return count, errLengths
			}
		}
	}
	return most, nil
}

func (d *decoder) next(s *side, last bool) (stored []byte, ok bool) {
	if !s.isRead || !d.inBlocks {
		return s.data, true
	}
	length, size := cutVarint(s.lengths)
	if size < 0 || uint64(length) > uint64(len(s.data)) {
		return nil, false
	}
	stored, s.lengths, s.data = s.data[:length], s.lengths[size:], s.data[length:]
	return stored, !last || len(s.lengths)+len(s.data) == 0
}
