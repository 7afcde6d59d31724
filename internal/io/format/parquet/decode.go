package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"mrspec/internal/base/column"
)

// Fault is a stored value that its column's type cannot hold.
type Fault struct {
	Row    int
	Text   string // the value
	Reason string
}

// values is the non-null values of a page, or a dictionary.
type values struct {
	*column.Vector
	faults map[int32]Fault // by row of the vector; usually nil
}

func (v *values) refuse(row int, text, reason string) {
	if v.faults == nil {
		v.faults = map[int32]Fault{}
	}
	v.faults[int32(row)] = Fault{Text: text, Reason: reason}
}

// decoder sets every row of out, which has the number of values in data.
type decoder func(out *values, data encoding.Values)

// chooseDecoder sets the type of the column's values and their decoder, if there is one.
func (c *Column) chooseDecoder() {
	stored := c.leaf.Type()
	var logical format.LogicalTypeValue
	if t := stored.LogicalType(); t != nil {
		logical = t.Value
	}
	switch t := logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		c.decode, c.isText = decodeStrings, true
	case *format.NullType:
		c.decode, c.Untyped, c.isText = decodeStrings, true, true
	case *format.UUIDType:
		c.decode = decodeUUIDs
	case *format.IntType:
		c.Type, c.decode = column.IntType, decodeInts
		c.alwaysFits = t.IsSigned || stored.Kind() == pq.Int32
		if !t.IsSigned {
			c.decode = decodeUnsigned
		}
	case *format.DecimalType:
		if t.Scale >= 0 && t.Scale <= column.ComputedDigits {
			c.Type, c.decode = column.DecimalOf(int(t.Scale)), decodeDecimals
			c.alwaysFits = stored.Kind() == pq.Int32 || stored.Kind() == pq.Int64
		}
	case *format.DateType:
		c.Type, c.decode = column.DateType, decodeDates
	case *format.TimestampType:
		c.Type, c.decode, c.Zoneless = column.TimestampType, timestampDecoder(t.Unit.Value.Duration()), !t.IsAdjustedToUTC
	case *format.TimeType:
		c.decode = clockDecoder(t.Unit.Value.Duration())
	case nil:
		switch stored.Kind() {
		case pq.Boolean:
			c.Type, c.decode, c.alwaysFits = column.BoolType, decodeInts, true
		case pq.Float, pq.Double:
			c.Type, c.decode = column.FloatType, decodeFloats
		case pq.Int96:
			c.Type, c.decode = column.TimestampType, decodeInt96
		case pq.ByteArray: // older writers do not mark their strings
			c.decode, c.isText = decodeStrings, true
		}
	}
}

func decodeInts(out *values, data encoding.Values) { widen(out.Ints, data) }

func widen(out []int64, data encoding.Values) {
	if data.Kind() == encoding.Int64 {
		copy(out, data.Int64()[:len(out)])
		return
	}
	for i, x := range data.Int32()[:len(out)] {
		out[i] = int64(x)
	}
}

func decodeUnsigned(out *values, data encoding.Values) {
	widen(out.Ints, data)
	for i, x := range out.Ints {
		if x < 0 && data.Kind() == encoding.Int32 {
			out.Ints[i] = int64(uint32(x))
		} else if x < 0 {
			out.refuse(i, strconv.FormatUint(uint64(x), 10), "expected an int, which is below 2^63; declare a float or a string")
		}
	}
}

func decodeFloats(out *values, data encoding.Values) {
	if data.Kind() == encoding.Double {
		copy(out.Floats, data.Double()[:len(out.Floats)])
	} else {
		// A single is taken as it prints, so that 0.1 does not turn into 0.10000000149011612.
		var buffer [32]byte
		for i, x := range data.Float()[:len(out.Floats)] {
			out.Floats[i], _ = strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], float64(x), 'e', -1, 32)), 64)
		}
	}
	floats := out.Floats
	for i, x := range floats {
		const signBit, allExponent = 1 << 63, 0x7ff << 52 // which NaN and the infinities have
		if bits := math.Float64bits(x); bits == signBit { // -0
			floats[i] = 0
		} else if bits&allExponent == allExponent {
			text := strconv.FormatFloat(x, 'g', -1, 64)
			out.refuse(i, text, fmt.Sprintf("expected a finite float; set nulls: [%q] to read it as null", text))
			out.Floats[i] = 0
		}
	}
}

func decodeStrings(out *values, data encoding.Values) {
	text, offsets := data.ByteArray()
	out.BorrowData(text)
	// If the whole is valid, so is every string that starts and ends between characters.
	valid := utf8.Valid(text[offsets[0]:offsets[len(out.Spans)]])
	for i := range out.Spans {
		out.Spans[i] = column.Span{Start: offsets[i], End: offsets[i+1]}
		valid = valid && (int(offsets[i]) == len(text) || utf8.RuneStart(text[offsets[i]]))
	}
	for i := 0; !valid && i < len(out.Spans); i++ {
		if !utf8.Valid(out.Bytes(i)) {
			out.refuseText(i)
		}
	}
}

func (v *values) refuseText(row int) {
	v.refuse(row, string(v.Bytes(row)), "expected text in the UTF-8 encoding")
	v.Spans[row] = column.Span{}
}

// setText makes what was appended to the vector's Data since start the value of a row.
func (v *values) setText(row, start int) {
	v.Spans[row] = column.Span{Start: uint32(start), End: uint32(len(v.Data))}
}

func decodeUUIDs(out *values, data encoding.Values) {
	for i, id := range data.Uint128()[:len(out.Spans)] {
		start := len(out.Data)
		out.Data = fmt.Appendf(out.Data, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		out.setText(i, start)
	}
}

func clockDecoder(unit time.Duration) decoder {
	return func(out *values, data encoding.Values) {
		ticks := make([]int64, len(out.Spans))
		widen(ticks, data)
		for i, n := range ticks {
			start, since := len(out.Data), time.Duration(n)*unit
			out.Data = fmt.Appendf(out.Data, "%02d", since/time.Hour)
			out.Data = time.Time{}.Add(since).AppendFormat(out.Data, ":04:05.999999999")
			out.setText(i, start)
		}
	}
}

func decodeDecimals(out *values, data encoding.Values) {
	switch data.Kind() {
	case encoding.Int32:
		for i, x := range data.Int32()[:len(out.Decimals)] {
			out.Decimals[i] = column.Int128Of(int64(x))
		}
	case encoding.Int64:
		decimals := out.Decimals
		for i, x := range data.Int64()[:len(decimals)] {
			decimals[i] = column.Int128Of(x)
		}
	case encoding.FixedLenByteArray:
		bytes, size := data.FixedLenByteArray()
		for i := range out.Decimals {
			out.setDecimal(i, bytes[i*size:][:size])
		}
	default:
		bytes, offsets := data.ByteArray()
		for i := range out.Decimals {
			out.setDecimal(i, bytes[offsets[i]:offsets[i+1]])
		}
	}
}

// setDecimal reads an integer of any length, in big-endian two's complement.
func (v *values) setDecimal(row int, number []byte) {
	var wide [16]byte
	negative := len(number) > 0 && number[0] >= 0x80
	if len(number) <= len(wide) {
		for i := 0; negative && i < len(wide)-len(number); i++ {
			wide[i] = 0xff
		}
		copy(wide[len(wide)-len(number):], number)
		v.Decimals[row] = column.Int128{Hi: int64(binary.BigEndian.Uint64(wide[:])), Lo: binary.BigEndian.Uint64(wide[8:])}
		if v.Decimals[row].FitsDecimal() {
			return
		}
	}
	n := new(big.Int).SetBytes(number)
	if negative {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(number))))
	}
	var fits bool
	v.Decimals[row], fits = column.DecimalFromBig(n)
	if !fits {
		scale := int(v.Type.Scale)
		v.refuse(row, new(big.Rat).SetFrac(n, column.BigPow10(scale)).FloatString(scale),
			fmt.Sprintf("expected a decimal of at most %d digits; declare a float or a string", column.ComputedDigits))
	}
}

// The years 1 to 9999, in days since 1970.
const (
	firstDay, lastDay = -719_162, 2_932_896
	secondsPerDay     = 86_400
	outOfRange        = "expected a year from 1 to 9999; declare a string"
)

func decodeDates(out *values, data encoding.Values) {
	widen(out.Ints, data)
	for i, days := range out.Ints {
		if days < firstDay || days > lastDay {
			out.refuse(i, string(column.AppendDateText(nil, days)), outOfRange)
		}
	}
}

func timestampDecoder(unit time.Duration) decoder {
	perSecond := int64(time.Second / unit)
	return func(out *values, data encoding.Values) {
		widen(out.Ints, data)
		for i, ticks := range out.Ints {
			if unit != time.Microsecond || ticks < firstDay*column.MicrosPerDay || ticks >= (lastDay+1)*column.MicrosPerDay {
				out.setTimestamp(i, time.Unix(ticks/perSecond, ticks%perSecond*int64(unit)))
			}
		}
	}
}

// decodeInt96 reads the timestamps of Impala, Hive and Spark: nanoseconds into a Julian day.
func decodeInt96(out *values, data encoding.Values) {
	const julian1970 = 2_440_588
	for i, x := range data.Int96()[:len(out.Ints)] {
		low, high, day := int64(x[0]), int64(x[1]), int64(int32(x[2]))
		out.setTimestamp(i, time.Unix((day-julian1970)*secondsPerDay, high<<32|low))
	}
}

func (v *values) setTimestamp(row int, t time.Time) {
	v.Ints[row] = t.UnixMicro()
	switch {
	case t.Unix() < firstDay*secondsPerDay || t.Unix() >= (lastDay+1)*secondsPerDay:
		v.refuse(row, t.UTC().Format(time.RFC3339Nano), outOfRange)
	case t.Nanosecond()%1000 != 0:
		v.refuse(row, t.UTC().Format(time.RFC3339Nano), "expected a timestamp, which holds microseconds and no finer; declare a string")
	}
}
