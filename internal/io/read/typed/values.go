package typed

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"mrspec/internal/base/column"
)

// Fault is a stored value that its column's type cannot hold.
type Fault struct {
	Row    int
	Text   string // the value
	Reason string
}

// Values is stored values on their way into a vector. Its methods set rows that exist.
type Values struct {
	*column.Vector
	Faults map[int32]Fault // by row of the vector; usually nil
}

// Refuse gives a row a fault.
func (v *Values) Refuse(row int, text, reason string) {
	if v.Faults == nil {
		v.Faults = map[int32]Fault{}
	}
	v.Faults[int32(row)] = Fault{Text: text, Reason: reason}
}

// NotText is the Reason of bytes that are not UTF-8.
const NotText = "expected text in the UTF-8 encoding"

// RefuseText is for a string that is not UTF-8.
func (v *Values) RefuseText(row int) {
	v.Refuse(row, string(v.Bytes(row)), NotText)
	v.Spans[row] = column.Span{}
}

// SetText makes what was appended to the vector's Data since start the value of a row.
func (v *Values) SetText(row, start int) {
	v.Spans[row] = column.Span{Start: uint32(start), End: uint32(len(v.Data))}
}

// SetUUID takes 16 bytes.
func (v *Values) SetUUID(row int, id []byte) {
	start := len(v.Data)
	v.Data = fmt.Appendf(v.Data, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	v.SetText(row, start)
}

// SetClock sets a time of day. Databases also store lengths of time this way, which may be negative or exceed a day.
func (v *Values) SetClock(row int, ticks int64, unit time.Duration) {
	start, size, perHour := len(v.Data), uint64(ticks), uint64(time.Hour/unit)
	if ticks < 0 {
		v.Data, size = append(v.Data, '-'), -size
	}
	v.Data = fmt.Appendf(v.Data, "%02d", size/perHour)
	v.Data = time.Time{}.Add(time.Duration(size%perHour)*unit).AppendFormat(v.Data, ":04:05.999999999")
	v.SetText(row, start)
}

// Widened takes a single as it prints, so that 0.1 does not turn into 0.10000000149011612.
func Widened(x float32) float64 {
	var buffer [32]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], float64(x), 'e', -1, 32)), 64)
	return wide
}

// CheckFloats refuses the rows from one on that are not finite.
func (v *Values) CheckFloats(from int) {
	floats := v.Floats[from:]
	for i, x := range floats {
		const signBit, allExponent = 1 << 63, 0x7ff << 52 // which NaN and the infinities have
		if bits := math.Float64bits(x); bits == signBit { // -0
			floats[i] = 0
		} else if bits&allExponent == allExponent {
			v.Refuse(from+i, strconv.FormatFloat(x, 'g', -1, 64), "expected a finite float")
			floats[i] = 0
		}
	}
}

// SetDecimal reads an integer of any length, in big-endian two's complement.
func (v *Values) SetDecimal(row int, number []byte) {
	const longestShown = 1 << 10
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
	switch scale := int(v.Type.Scale); {
	case len(number) > longestShown && !fits:
		v.Refuse(row, string(number), NotText)
	case !fits:
		v.Refuse(row, new(big.Rat).SetFrac(n, column.BigPow10(scale)).FloatString(scale),
			fmt.Sprintf("expected a decimal of at most %d digits; declare a float or a string", column.ComputedDigits))
	}
}
