package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/scan"
	"mrspec/internal/io/read/typed"
)

// stored is the unread values of a page that holds them itself, not as codes. Plain ones stay where they are in the
// page. The library turns the other encodings into the same forms.
type stored struct {
	column  *Column
	data    []byte
	width   int      // of each value in data; 0 if they differ
	offsets []uint32 // of values that differ in width; nil if each has its length in front, as plain strings do

	buffer       []byte
	offsetBuffer []uint32
	wide         []int64
	narrow       []int32
}

// widthOf returns how many bytes each value of a type has in stored. Bools are widened to 32-bit ints.
func widthOf(t pq.Type) int {
	switch t.Kind() {
	case pq.Boolean, pq.Int32, pq.Float:
		return 4
	case pq.Int64, pq.Double:
		return 8
	case pq.Int96:
		return 12
	case pq.FixedLenByteArray:
		return t.Length()
	default:
		return 0
	}
}

func (s *stored) start(c *Column, as format.Encoding, data []byte) error {
	t := c.physical
	s.column, s.data, s.width, s.offsets = c, data, widthOf(t), nil
	if as == format.Plain && t.Kind() != pq.Boolean && (s.width > 0 || c.isText) {
		return nil
	}
	if err := s.unpack(t, pq.LookupEncoding(as)); err != nil {
		return damaged(fmt.Errorf("in the encoding %s: %w", as, err))
	}
	return nil
}

func (s *stored) unpack(t pq.Type, as encoding.Encoding) (err error) {
	if len(s.data) == 0 { // a page of nulls
		return nil
	}
	var values encoding.Values
	switch {
	case t.Kind() == pq.Boolean:
		values, err = s.unpackBools(as)
	case t.Kind() == pq.Int32 && as.Encoding() == format.DeltaBinaryPacked:
		// DuckDB stores the differences in up to 33 bits, which the library gets right only for 64-bit ints.
		s.wide, err = as.DecodeInt64(s.wide[:0], s.data)
		s.narrow = column.Sized(s.narrow, len(s.wide))
		for i, x := range s.wide {
			s.narrow[i] = int32(x)
		}
		values = encoding.Int32Values(s.narrow)
	default:
		values, err = t.Decode(t.NewValues(s.buffer[:0], s.offsetBuffer[:0]), s.data, as)
		s.buffer, s.offsetBuffer = values.Data()
	}
	s.data, s.offsets = values.Data()
	if s.width > 0 {
		s.offsets = nil
	}
	return err
}

// unpackBools takes eight values from each plain byte, lowest bit first: 0b101 is true, false, true.
func (s *stored) unpackBools(as encoding.Encoding) (encoding.Values, error) {
	if as.Encoding() != format.Plain {
		return encoding.Values{}, errors.New("it does not apply to bools")
	}
	s.narrow = column.Sized(s.narrow, 8*len(s.data))
	for i := range s.narrow {
		s.narrow[i] = int32(s.data[i/8] >> (i % 8) & 1)
	}
	return encoding.Int32Values(s.narrow), nil
}

// read sets out to the next n values.
func (s *stored) read(out *typed.Values, n int) error {
	if n > len(s.data)+len(s.offsets) { // before n is trusted with memory
		return damaged(errFewValues)
	}
	out.Resize(n)
	out.Faults = nil
	if n == 0 {
		return nil
	}
	if s.width == 0 && s.offsets == nil {
		return s.readPlainStrings(out)
	}
	data, offsets := s.data, s.offsets
	if err := s.skip(n); err != nil {
		return err
	}
	data = data[:n*s.width]
	switch s.column.physical.Kind() {
	case pq.Boolean, pq.Int32:
		s.column.decode(out, encoding.Int32ValuesFromBytes(data))
	case pq.Int64:
		s.column.decode(out, encoding.Int64ValuesFromBytes(data))
	case pq.Int96:
		s.column.decode(out, encoding.Int96ValuesFromBytes(data))
	case pq.Float:
		s.column.decode(out, encoding.FloatValuesFromBytes(data))
	case pq.Double:
		s.column.decode(out, encoding.DoubleValuesFromBytes(data))
	case pq.FixedLenByteArray:
		s.column.decode(out, encoding.FixedLenByteArrayValues(data, s.width))
	default:
		s.column.decode(out, encoding.ByteArrayValues(s.data, offsets[:n+1]))
	}
	return nil
}

// skip passes n values. It is not for plain strings, which are always read, as any of them may be invalid.
func (s *stored) skip(n int) error {
	switch {
	case n == 0:
	case s.width > 0 && n*s.width <= len(s.data):
		s.data = s.data[n*s.width:]
	case n < len(s.offsets):
		s.offsets = s.offsets[n:]
	default:
		return damaged(errFewValues)
	}
	return nil
}

func (s *stored) readPlainStrings(out *typed.Values) error {
	data, at := s.data, 0
	for i := range out.Spans {
		if at+4 > len(data) {
			return damaged(errFewValues)
		}
		start := at + 4
		at = start + int(binary.LittleEndian.Uint32(data[at:]))
		out.Spans[i] = column.Span{Start: uint32(start), End: uint32(at)}
	}
	if at > len(data) {
		return damaged(errFewValues)
	}
	out.BorrowData(data[:at])
	s.data = data[at:]
	if scan.IsASCII(data[:at]) { // as the lengths of short strings are too
		return nil
	}
	for i := range out.Spans {
		if !utf8.Valid(out.Bytes(i)) {
			out.RefuseText(i)
		}
	}
	return nil
}
