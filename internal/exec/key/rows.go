package key

import (
	"encoding/binary"
	"math"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
)

// Rows encodes some rows of a batch a column at a time, which keeps each loop tight.
// Every row has a slot of its own in Data, with room for the longest encoding that it could have.
type Rows struct {
	Data   []byte
	Starts []uint32
	Ends   []uint32 // of what has been encoded so far

	columns []*column.Vector
	from    int
}

// wordSlack is how far the writing of one value may overshoot.
const wordSlack = 16

// Start makes slots for the fields of rows from up to at most to, and extra bytes in each. It returns where
// it stopped: enough rows to make the loops pay, and few enough to stay in the cache.
func (r *Rows) Start(columns []*column.Vector, from, to int, fields []Field, extra int) int {
	const mostRows, mostBytes = 256, 1 << 20
	r.columns, r.from = columns, from
	r.Starts = column.Sized(r.Starts, min(to-from, mostRows))
	fixed := extra + wordSlack
	clear(r.Starts)
	for _, f := range fields {
		v := columns[f.Column]
		fixed += longestFixedPart(v.Type.Kind)
		switch v.Type.Kind {
		case column.String:
			for i, span := range v.Spans[from:][:len(r.Starts)] {
				r.Starts[i] += span.End - span.Start
			}
		case column.List:
			for i := range r.Starts {
				r.Starts[i] += uint32(longestElements(v, from+i))
			}
		default:
		}
	}
	size := 0
	for i, varying := range r.Starts {
		if size > mostBytes {
			r.Starts = r.Starts[:i]
			break
		}
		r.Starts[i], size = uint32(size), size+fixed+int(varying)
	}
	r.Ends = append(r.Ends[:0], r.Starts...)
	r.Data = memory.Grow(r.Data[:0], size+Slack)[:size+Slack]
	return from + len(r.Starts)
}

func longestFixedPart(kind column.Kind) int {
	if kind == column.Decimal {
		return 17
	}
	return longestInt
}

// longestElements bounds the bytes of a string, or the encoded elements of a list.
func longestElements(v *column.Vector, row int) int {
	switch v.Type.Kind {
	case column.String:
		return v.Spans[row].Len()
	case column.List:
		size := 0
		for i := v.Spans[row].Start; i < v.Spans[row].End; i++ {
			size += 1 + longestFixedPart(v.Elems.Type.Kind) + longestElements(v.Elems, int(i))
		}
		return size
	default:
		return 0
	}
}

// AppendByte adds b to every row.
func (r *Rows) AppendByte(b byte) {
	for i, at := range r.Ends {
		r.Data[at], r.Ends[i] = b, at+1
	}
}

// Append adds fields, which Start has made room for, to every row.
func (r *Rows) Append(fields []Field) {
	for _, f := range fields {
		switch v := r.columns[f.Column]; {
		case len(v.Nulls) > 0 || v.Type.Kind == column.List || v.Type.Kind == column.Decimal:
			for i := range r.Ends {
				r.appendValue(i, v, f.Order)
			}
		case v.Type.Kind == column.String:
			r.appendStrings(v, f.Order)
		case v.Type.Kind == column.Float:
			r.appendFloats(v.Floats[r.from:], f.Order.flip())
		default:
			r.appendInts(v.Ints[r.from:], f.Order.flip())
		}
	}
}

func (r *Rows) appendValue(i int, v *column.Vector, order Order) {
	r.Ends[i] = uint32(len(appendValue(r.Data[:r.Ends[i]], v, r.from+i, order)))
}

func (r *Rows) appendInts(values []int64, flip int64) {
	data, ends := r.Data, r.Ends
	for i, x := range values[:len(ends)] {
		at := int(ends[i])
		ends[i] += putInt((*[longestInt]byte)(data[at:at+longestInt]), x^flip)
	}
}

func (r *Rows) appendFloats(values []float64, flip int64) {
	data, ends := r.Data, r.Ends
	for i, x := range values[:len(ends)] {
		at := int(ends[i])
		ends[i] += putInt((*[longestInt]byte)(data[at:at+longestInt]), orderFloatBits(int64(math.Float64bits(x)))^flip)
	}
}

// appendStrings moves a short string as two words, with no loop and no call.
func (r *Rows) appendStrings(v *column.Vector, order Order) {
	le, data, ends, texts := binary.LittleEndian, r.Data, r.Ends, v.Data
	mask, offset, end := order.stringCode()
	for i, span := range v.Spans[r.from:][:len(ends)] {
		start, size, at := int(span.Start), span.End-span.Start, int(ends[i])
		if size > 16 || start+16 > len(texts) {
			r.appendValue(i, v, order)
			continue
		}
		text, out := (*[16]byte)(texts[start:start+16]), (*[17]byte)(data[at:at+17])
		ends[i] += size + 1
		if order == Unordered {
			out[0] = byte(size)
			*(*[16]byte)(out[1:]) = *text
			continue
		}
		le.PutUint64(out[:], le.Uint64(text[:])^mask+offset)
		le.PutUint64(out[8:], le.Uint64(text[8:])^mask+offset)
		out[size] = end
	}
}
