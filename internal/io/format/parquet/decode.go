package parquet

import (
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/encoding"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/typed"
)

// decoder sets every row of out, which has the number of values in data.
type decoder func(out *typed.Values, data encoding.Values)

func decodeInts(out *typed.Values, data encoding.Values) { widen(out.Ints, data) }

func widen(out []int64, data encoding.Values) {
	if data.Kind() == encoding.Int64 {
		copy(out, data.Int64()[:len(out)])
		return
	}
	for i, x := range data.Int32()[:len(out)] {
		out[i] = int64(x)
	}
}

func decodeUnsigned(out *typed.Values, data encoding.Values) {
	widen(out.Ints, data)
	for i, x := range out.Ints {
		if x < 0 && data.Kind() == encoding.Int32 {
			out.Ints[i] = int64(uint32(x))
		} else if x < 0 {
			out.Refuse(i, strconv.FormatUint(uint64(x), 10), "expected an int, which is below 2^63; declare a float or a string")
		}
	}
}

func decodeFloats(out *typed.Values, data encoding.Values) {
	if data.Kind() == encoding.Double {
		copy(out.Floats, data.Double()[:len(out.Floats)])
	} else {
		for i, x := range data.Float()[:len(out.Floats)] {
			out.Floats[i] = typed.Widened(x)
		}
	}
	out.CheckFloats(0)
}

// decodeNothing is for a column of nulls, which has no values.
func decodeNothing(out *typed.Values, _ encoding.Values) {
	clear(out.Spans)
	for row := range out.Spans {
		out.Refuse(row, "a value", "the file says that this column has only nulls, so it is damaged")
	}
}

func decodeStrings(out *typed.Values, data encoding.Values) {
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
			out.RefuseText(i)
		}
	}
}

func decodeUUIDs(out *typed.Values, data encoding.Values) {
	for i, id := range data.Uint128()[:len(out.Spans)] {
		out.SetUUID(i, id[:])
	}
}

func clockDecoder(unit time.Duration) decoder {
	return func(out *typed.Values, data encoding.Values) {
		ticks := make([]int64, len(out.Spans))
		widen(ticks, data)
		for i, n := range ticks {
			out.SetClock(i, n, unit)
		}
	}
}

func decodeDecimals(out *typed.Values, data encoding.Values) {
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
			out.SetDecimal(i, bytes[i*size:][:size])
		}
	default:
		bytes, offsets := data.ByteArray()
		for i := range out.Decimals {
			out.SetDecimal(i, bytes[offsets[i]:offsets[i+1]])
		}
	}
}

func dateDecoder(calendar typed.Calendar) decoder {
	return func(out *typed.Values, data encoding.Values) {
		widen(out.Ints, data)
		out.CheckDates(0, calendar)
	}
}

func timestampDecoder(unit time.Duration, calendar typed.Calendar) decoder {
	return func(out *typed.Values, data encoding.Values) {
		widen(out.Ints, data)
		out.CheckTimestamps(0, unit, calendar)
	}
}

// int96Decoder reads the timestamps of Impala, Hive and Spark: nanoseconds into a Julian day.
func int96Decoder(calendar typed.Calendar) decoder {
	const julian1970, secondsPerDay = 2_440_588, 86_400
	return func(out *typed.Values, data encoding.Values) {
		for i, x := range data.Int96()[:len(out.Ints)] {
			low, high, day := int64(x[0]), int64(x[1]), int64(int32(x[2]))
			out.SetTimestamp(i, time.Unix((day-julian1970)*secondsPerDay, high<<32|low), calendar)
		}
	}
}
