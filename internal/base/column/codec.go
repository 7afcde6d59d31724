package column

import (
	"encoding/binary"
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
		dst = packLengths(dst, v.Spans)
		for _, s := range v.Spans {
			dst = append(dst, v.Data[s.Start:s.End]...)
		}
		return dst
	case List:
		compact := NewVector(v.Type)
		compact.AppendRows(v, 0, v.Len())
		return packVector(packLengths(dst, v.Spans), compact.Elems)
	default:
		return append(dst, bytesOf(v.Ints)...)
	}
}

func packLengths(dst []byte, spans []Span) []byte {
	for _, s := range spans {
		dst = binary.LittleEndian.AppendUint32(dst, s.End-s.Start)
	}
	return dst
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
