package column

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Pack appends the rows of b in a form that only this build of mrspec reads back, with Unpack.
func Pack(dst []byte, b *Batch) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(b.Len))
	for _, v := range b.Columns {
		dst = packVector(dst, v)
	}
	return dst
}

func packVector(dst []byte, v *Vector) []byte {
	dst = append(dst, byte(min(len(v.Nulls), 1)))
	dst = append(dst, bytesOf(v.Nulls)...)
	switch v.Type.Kind {
	case Float:
		return append(dst, bytesOf(v.Floats)...)
	case Decimal:
		return append(dst, bytesOf(v.Decimals)...)
	case String:
		return packStrings(dst, v)
	case List:
		compact := NewVector(v.Type)
		compact.AppendRows(v, 0, v.Len())
		return packVector(packLengths(dst, v.Spans), compact.Elems)
	default:
		return append(dst, bytesOf(v.Ints)...)
	}
}

// packLengths appends the total length of the spans, and then that of each.
func packLengths(dst []byte, spans []Span) []byte {
	at := len(dst)
	dst = slices.Grow(dst, 4+4*len(spans))[:at+4+4*len(spans)]
	lengths, total := dst[at+4:], uint32(0)
	for i, s := range spans {
		binary.LittleEndian.PutUint32(lengths[4*i:], s.End-s.Start)
		total += s.End - s.Start
	}
	binary.LittleEndian.PutUint32(dst[at:], total)
	return dst
}

func packStrings(dst []byte, v *Vector) []byte {
	at := len(dst)
	dst = packLengths(dst, v.Spans)
	return appendSpans(dst, v.Data, v.Spans, int(binary.LittleEndian.Uint32(dst[at:])))
}

// appendSpans appends the bytes of spans, which are total in all. Short ones are copied without a call.
func appendSpans(dst, data []byte, spans []Span, total int) []byte {
	const short = 32
	at := len(dst)
	dst = slices.Grow(dst, total+short)[:at+total+short]
	for _, s := range spans {
		if s.Len() <= short && int(s.Start)+short <= len(data) {
			*(*[short]byte)(dst[at:]) = [short]byte(data[s.Start:])
		} else {
			copy(dst[at:], data[s.Start:s.End])
		}
		at += s.Len()
	}
	return dst[:at]
}

// Skim passes over the first batch in src, and returns its rows and the rest. It adds the bytes of each column's strings to texts.
func Skim(types []Type, src []byte, texts []int) (rows int, rest []byte) {
	rows, src = int(binary.LittleEndian.Uint32(src)), src[4:]
	for i, t := range types {
		n := rows
		for ; t.Kind == List; t = t.Elem() {
			src = src[1+n*int(src[0]):]
			n, src = int(binary.LittleEndian.Uint32(src)), src[4+4*n:]
		}
		src = src[1+n*int(src[0]):]
		switch t.Kind {
		case Decimal:
			src = src[16*n:]
		case String:
			total := int(binary.LittleEndian.Uint32(src))
			texts[i], src = texts[i]+total, src[4+4*n+total:]
		default:
			src = src[8*n:]
		}
	}
	return rows, src
}

// Unpack sets b, which has the packed batch's types, to the first batch in src and returns the rest.
// The strings of b point into src.
func Unpack(b *Batch, src []byte) []byte {
	b.Len, src = int(binary.LittleEndian.Uint32(src)), src[4:]
	for _, v := range b.Columns {
		src = unpackVector(v, b.Len, src)
	}
	return src
}

// UnpackEach sets b to each batch in src in turn, and emits it.
func UnpackEach(b *Batch, src []byte, emit Emit) error {
	for len(src) > 0 {
		src = Unpack(b, src)
		if err := emit(b); err != nil {
			return err
		}
	}
	return nil
}

func unpackVector(v *Vector, n int, src []byte) []byte {
	v.Resize(n)
	v.Nulls = Sized(v.Nulls, n*int(src[0]))
	src = src[1+copy(bytesOf(v.Nulls), src[1:]):]
	switch v.Type.Kind {
	case Float:
		return src[copy(bytesOf(v.Floats), src):]
	case Decimal:
		return src[copy(bytesOf(v.Decimals), src):]
	case String, List:
		src = src[4:]
		end := uint32(0)
		for i := range v.Spans {
			start := end
			end += binary.LittleEndian.Uint32(src[4*i:])
			v.Spans[i] = Span{start, end}
		}
		src = src[4*n:]
		if v.Type.Kind == List {
			return unpackVector(v.Elems, int(end), src)
		}
		v.BorrowData(src[:end])
		return src[end:]
	default:
		return src[copy(bytesOf(v.Ints), src):]
	}
}

func bytesOf[T bool | int64 | float64 | Int128](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
