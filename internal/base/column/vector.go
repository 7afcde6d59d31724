package column

import (
	"runtime"
	"slices"

	"mrspec/internal/base/memory"
)

// Span is a string's bytes in Vector.Data, or a list's rows in Vector.Elems.
type Span struct{ Start, End uint32 }

// Len returns the number of bytes or elements.
func (s Span) Len() int { return int(s.End - s.Start) }

// Vector is one column of a batch. Its type decides which slice holds the values.
// The value under a null means nothing, but a span there is still within bounds.
//
// Strings are always valid UTF-8, and floats are never NaN, infinite or -0: whoever brings a value
// in sees to that, and key encoding relies on it.
type Vector struct {
	Type     Type
	Nulls    []bool    // empty if no row is null, else one entry a row
	Ints     []int64   // int; bool as 0 or 1; date in days and timestamp in microseconds since 1970; nil
	Floats   []float64 // float
	Decimals []Int128  // decimal, times 10^Scale
	Spans    []Span    // string and list; spans may overlap and come in any order
	Data     []byte    // the bytes of strings
	Elems    *Vector   // the elements of lists

	// If dictionary is set, the rows are copies of its rows, and codes says of which.
	dictionary      *Vector
	codes, ownCodes []int32

	// While Data or Elems is borrowed, the vector's own storage waits here for the next Reset.
	borrowed bool
	ownData  []byte
	ownElems *Vector
}

// NewVector returns an empty vector.
func NewVector(t Type) *Vector {
	v := &Vector{Type: t}
	if t.Kind == List {
		v.Elems = NewVector(t.Elem())
	}
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int {
	switch v.Type.Kind {
	case Float:
		return len(v.Floats)
	case Decimal:
		return len(v.Decimals)
	case String, List:
		return len(v.Spans)
	default:
		return len(v.Ints)
	}
}

// Reset empties v and keeps its own storage for reuse.
func (v *Vector) Reset() { v.Resize(0) }

// Resize resets v and gives it n rows, none null, whose values the caller must all set.
func (v *Vector) Resize(n int) {
	if v.borrowed {
		v.Data, v.Elems, v.borrowed = v.ownData, v.ownElems, false
	}
	v.Nulls, v.dictionary = v.Nulls[:0], nil
	switch v.Type.Kind {
	case Float:
		v.Floats = Sized(v.Floats, n)
	case Decimal:
		v.Decimals = Sized(v.Decimals, n)
	case String:
		v.Spans, v.Data = Sized(v.Spans, n), v.Data[:0]
	case List:
		v.Spans = Sized(v.Spans, n)
		v.Elems.Reset()
	default:
		v.Ints = Sized(v.Ints, n)
	}
}

// Sized returns a slice of n elements with any content, in the storage of s if that is large enough.
func Sized[T any](s []T, n int) []T {
	if cap(s) >= n {
		return s[:n]
	}
	return make([]T, n, n+n/4)
}

// BorrowData makes v's spans point into data, which v never writes to. Call it after Resize or Reset.
func (v *Vector) BorrowData(data []byte) {
	v.setAside()
	v.Data = slices.Clip(data)
}

// BorrowElems makes v's spans point into elems. Nothing may be appended to v until its next Reset.
func (v *Vector) BorrowElems(elems *Vector) {
	v.setAside()
	v.Elems = elems
}

func (v *Vector) setAside() {
	if !v.borrowed {
		v.ownData, v.ownElems, v.borrowed = v.Data, v.Elems, true
	}
}

// IsNull reports whether a row is null.
func (v *Vector) IsNull(row int) bool { return len(v.Nulls) > 0 && v.Nulls[row] }

// SetNull makes an existing row null.
func (v *Vector) SetNull(row int) {
	v.padNulls(v.Len())
	v.Nulls[row], v.dictionary = true, nil
	if row < len(v.Spans) {
		v.Spans[row] = Span{}
	}
}

func (v *Vector) padNulls(n int) {
	if len(v.Nulls) < n {
		v.Nulls = append(v.Nulls, make([]bool, n-len(v.Nulls))...)
	}
}

// Bytes returns a row of a string vector, without copying.
func (v *Vector) Bytes(row int) []byte {
	s := v.Spans[row]
	return v.Data[s.Start:s.End]
}

// Size returns about how many bytes v holds, borrowed ones too.
func (v *Vector) Size() int {
	size := cap(v.Nulls) + cap(v.Data) + 8*(cap(v.Ints)+cap(v.Floats)+cap(v.Spans)) + 16*cap(v.Decimals)
	if v.Elems != nil {
		size += v.Elems.Size()
	}
	return size
}

// Truncate keeps the first n rows.
func (v *Vector) Truncate(n int) { *v = v.withRows(0, n) }

// Slice returns a read-only view of rows from up to to.
func (v *Vector) Slice(from, to int) Vector {
	view := v.withRows(from, to)
	view.borrowed, view.ownData, view.ownElems, view.ownCodes = false, nil, nil, nil
	return view
}

func (v *Vector) withRows(from, to int) Vector {
	view := *v
	if len(v.Nulls) > 0 {
		view.Nulls = v.Nulls[from:to]
	}
	if codes, dictionary := v.Codes(); dictionary != nil {
		view.codes = codes[from:to]
	} else {
		view.dictionary = nil
	}
	switch v.Type.Kind {
	case Float:
		view.Floats = v.Floats[from:to]
	case Decimal:
		view.Decimals = v.Decimals[from:to]
	case String, List:
		view.Spans = v.Spans[from:to]
	default:
		view.Ints = v.Ints[from:to]
	}
	return view
}

// Gather sets v to the given rows of src. A negative row gives null.
// Strings and lists are borrowed from src, not copied.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Resize(len(rows))
	var missing bool
	switch v.Type.Kind {
	case Float:
		missing = gather(v.Floats, src.Floats, rows)
	case Decimal:
		missing = gather(v.Decimals, src.Decimals, rows)
	case String:
		missing = gather(v.Spans, src.Spans, rows)
		v.BorrowData(src.Data)
	case List:
		missing = gather(v.Spans, src.Spans, rows)
		v.BorrowElems(src.Elems)
	default:
		missing = gather(v.Ints, src.Ints, rows)
	}
	if missing || len(src.Nulls) > 0 {
		v.Nulls = Sized(v.Nulls, len(rows))
		for i, row := range rows {
			v.Nulls[i] = row < 0 || src.IsNull(int(row))
		}
	}
	// Only for strings does the code save more than it costs to carry.
	if codes, dictionary := src.Codes(); dictionary != nil && !missing && v.Type.Kind == String {
		v.ownCodes = Sized(v.ownCodes, len(rows))
		gather(v.ownCodes, codes, rows)
		v.SetCodes(v.ownCodes, dictionary)
	}
}

// SetCodes notes that the rows of v are these rows of a dictionary, until v is changed. It borrows both.
// Work that was done for a dictionary is kept for as long as it comes again, so another must be another *Vector.
func (v *Vector) SetCodes(codes []int32, dictionary *Vector) {
	v.codes, v.dictionary = codes, dictionary
}

// Codes returns what SetCodes has noted, or nil.
func (v *Vector) Codes() (codes []int32, dictionary *Vector) {
	if v.dictionary == nil || len(v.codes) != v.Len() { // rows have been appended
		return nil, nil
	}
	return v.codes, v.dictionary
}

func gather[T any](dst, src []T, rows []int32) (missing bool) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		if uint(row) < uint(len(src)) {
			dst[i] = src[row]
		} else {
			var zero T
			dst[i], missing = zero, true
		}
	}
	return missing
}

// Reserve gives an empty vector room for so many rows, and bytes of strings.
func (v *Vector) Reserve(rows, text int) {
	switch v.Type.Kind {
	case Float:
		v.Floats = memory.Make[float64](rows)[:0]
	case Decimal:
		v.Decimals = memory.Make[Int128](rows)[:0]
	case String:
		const slack = 64 // see appendSpans
		v.Spans, v.Data = memory.Make[Span](rows)[:0], memory.Make[byte](text + slack)[:0]
	case List:
		v.Spans = memory.Make[Span](rows)[:0]
	default:
		v.Ints = memory.Make[int64](rows)[:0]
	}
}

// Fetch brings strings that were gathered from a large table into the cache together. Work on them would wait for each in turn.
func (v *Vector) Fetch() {
	const cached = 1 << 20
	if len(v.Data) <= cached {
		return
	}
	var sum byte
	for _, s := range v.Spans {
		sum += v.Data[min(int(s.Start), len(v.Data)-1)]
	}
	runtime.KeepAlive(sum)
}
