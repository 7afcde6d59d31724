package xls

import (
	"encoding/binary"
	"math"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"mrspec/internal/io/format/sheet"
)

// The records that matter here, under their names in [MS-XLS].
const (
	recordFormula       = 0x0006
	recordEOF           = 0x000a
	recordDate1904      = 0x0022
	recordFilePass      = 0x002f
	recordContinue      = 0x003c
	recordCodePage      = 0x0042
	recordBoundSheet    = 0x0085
	recordMulRK         = 0x00bd
	recordRString       = 0x00d6
	recordXF            = 0x00e0
	recordMergeCells    = 0x00e5
	recordSST           = 0x00fc
	recordLabelSST      = 0x00fd
	recordRecalcID      = 0x01c1
	recordNumber        = 0x0203
	recordLabel         = 0x0204
	recordBoolErr       = 0x0205
	recordString        = 0x0207
	recordArray         = 0x0221
	recordTable         = 0x0236
	recordRK            = 0x027e
	recordFormat        = 0x041e
	recordSharedFormula = 0x04bc
	recordBOF           = 0x0809
)

// records walks a stream of records, and the fields of the current one.
// The first failure sticks in err, and from then on fields read as zero.
type records struct {
	id   int
	body []byte // what is unread of the current record
	rest []byte // the stream after it
	err  error
}

func (r *records) fail(format string, args ...any) {
	if r.err == nil {
		r.err = sheet.Damaged(format, args...)
	}
}

// next moves to the next record. The stream must have one, since every part of it ends in an EOF record.
func (r *records) next() bool {
	if len(r.rest) < 4 || len(r.rest) < 4+int(binary.LittleEndian.Uint16(r.rest[2:])) {
		r.fail("it ends too early")
	}
	if r.err != nil {
		return false
	}
	end := 4 + int(binary.LittleEndian.Uint16(r.rest[2:]))
	r.id, r.body, r.rest = int(binary.LittleEndian.Uint16(r.rest)), r.rest[4:end], r.rest[end:]
	return true
}

// continues moves into a Continue record if the current one is used up, and reports whether it did.
func (r *records) continues() bool {
	return len(r.body) == 0 && len(r.rest) >= 2 && binary.LittleEndian.Uint16(r.rest) == recordContinue && r.next()
}

// more reports whether the record has unread bytes, in itself or in its continuations.
func (r *records) more() bool {
	for len(r.body) == 0 {
		if !r.continues() {
			return false
		}
	}
	return r.err == nil
}

// take returns up to n bytes, fewer where a continuation begins.
func (r *records) take(n int) []byte {
	if !r.more() {
		r.fail("a record of type %#04x is too short", r.id)
		return nil
	}
	taken := r.body[:min(n, len(r.body))]
	r.body = r.body[len(taken):]
	return taken
}

func (r *records) skip(n int) {
	for n > 0 && r.err == nil {
		n -= len(r.take(n))
	}
}

func (r *records) appendBytes(dst []byte, n int) []byte {
	for n > 0 && r.err == nil {
		part := r.take(n)
		dst, n = append(dst, part...), n-len(part)
	}
	return dst
}

// bits reads a little-endian field of up to 8 bytes.
func (r *records) bits(size int) uint64 {
	var field [8]byte
	r.appendBytes(field[:0], size)
	return binary.LittleEndian.Uint64(field[:])
}

func (r *records) uint(size int) int { return int(r.bits(size)) }

// rk reads a number in its short form: 30 bits of an int or of the top of a float, and two flags
// below them. So 12.34 is 1234<<2 | isInt | inHundredths.
func (r *records) rk() float64 {
	const inHundredths, isInt, flagBits = 1, 2, 2
	bits := r.bits(4)
	x := math.Float64frombits((bits &^ (inHundredths | isInt)) << 32)
	if bits&isInt != 0 {
		x = float64(int32(bits) >> flagBits)
	}
	if bits&inHundredths != 0 {
		x /= 100
	}
	return x
}

// appendUnicode reads a BIFF8 string of so many UTF-16 units, and appends it as UTF-8.
func (r *records) appendUnicode(dst []byte, length int) []byte {
	const wide, phonetic, rich = 1, 4, 8
	if length == 0 && !r.more() { // some writers leave out the flags of an empty string
		return dst
	}
	flags, trailer := r.uint(1), 0
	if flags&rich != 0 {
		trailer += 4 * r.uint(2)
	}
	if flags&phonetic != 0 {
		trailer += r.uint(4)
	}
	var buffer [64]uint16
	units := buffer[:0]
	for len(units) < length && r.err == nil {
		if r.continues() { // each continuation says anew how wide its characters are
			flags = r.uint(1)
			continue
		}
		size := 1
		if flags&wide != 0 {
			size = 2
		}
		units = append(units, uint16(r.bits(size)))
	}
	r.skip(trailer)
	for _, c := range utf16.Decode(units) {
		dst = utf8.AppendRune(dst, c)
	}
	return dst
}

// appendEncoded reads a BIFF5 string of so many bytes, and appends it as UTF-8.
func (r *records) appendEncoded(dst []byte, length int, page encoding.Encoding) []byte {
	text, err := page.NewDecoder().Bytes(r.appendBytes(nil, length))
	if err != nil {
		r.fail("%v", err)
	}
	return append(dst, text...)
}
