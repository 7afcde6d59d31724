package database

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5/pgconn"

	"mrspec/internal/base/column"
)

// The numbers of PostgreSQL's own types, which are the same on every server.
const (
	oidBool        = 16
	oidBytea       = 17
	oidByte        = 18
	oidName        = 19
	oidInt8        = 20
	oidInt2        = 21
	oidInt4        = 23
	oidText        = 25
	oidOID         = 26
	oidFloat4      = 700
	oidFloat8      = 701
	oidMoney       = 790
	oidChar        = 1042
	oidVarchar     = 1043
	oidDate        = 1082
	oidTime        = 1083
	oidTimestamp   = 1114
	oidTimestamptz = 1184
	oidInterval    = 1186
	oidTimetz      = 1266
	oidNumeric     = 1700
	oidUUID        = 2950
)

// longestName is in bytes. PostgreSQL cuts longer ones.
const longestName = 63

// elementOf returns the type of an array's elements, or 0 for any type that is not read as a list.
func elementOf(oid uint32) uint32 {
	return map[uint32]uint32{
		1000: oidBool, 1005: oidInt2, 1007: oidInt4, 1016: oidInt8, 1021: oidFloat4, 1022: oidFloat8, 1231: oidNumeric,
		1009: oidText, 1014: oidChar, 1015: oidVarchar, 2951: oidUUID, 1182: oidDate, 1115: oidTimestamp, 1185: oidTimestamptz,
	}[oid]
}

func postgresColumn(f pgconn.FieldDescription) stored {
	c := stored{name: f.Name, oid: f.DataTypeOID, typ: postgresType(f.DataTypeOID, f.TypeModifier)}
	switch c.oid {
	case oidText, oidVarchar, oidChar, oidName:
		c.asText = ` collate "C"`
	case oidBytea, oidTime, oidInterval, oidUUID:
	default:
		if c.typ.Kind == column.String || c.typ.Kind == column.List {
			c.asText, c.unequal = `::text collate "C"`, c.typ.Kind == column.String
		}
	}
	c.noteLimits(int(f.TypeModifier))
	return c
}

// noteLimits records where the server would cut or round a value, or an array's element, without an error.
func (c *stored) noteLimits(modifier int) {
	switch cmp.Or(elementOf(c.oid), c.oid) {
	case oidTimestamp, oidTimestamptz, oidTime, oidTimetz:
		c.digits, c.coarse = modifier, modifier >= 0
	case oidInterval:
		c.digits, c.coarse = modifier&0xffff, modifier&0xffff != 0xffff
	case oidVarchar:
		c.longest = max(modifier-4, 0)
	case oidName:
		c.longest = longestName
	case oidByte:
		c.longest = 1
	case oidNumeric:
		c.zeros = max(-numericScale(modifier), 0)
	}
}

// numericScale unpacks 4 + (precision << 16 | scale), in which the scale has 11 bits and may be negative. It is 0 for a bare numeric's -1.
func numericScale(modifier int) int { return (max(modifier-4, 0)&0x7ff ^ 0x400) - 0x400 }

func postgresType(oid uint32, modifier int32) column.Type {
	switch oid {
	case oidBool:
		return column.BoolType
	case oidInt2, oidInt4, oidInt8, oidOID:
		return column.IntType
	case oidFloat4, oidFloat8:
		return column.FloatType
	case oidDate:
		return column.DateType
	case oidTimestamp, oidTimestamptz:
		return column.TimestampType
	case oidMoney:
		return column.DecimalOf(2)
	case oidNumeric:
		if scale := numericScale(int(modifier)); modifier >= 4 && scale <= column.ComputedDigits {
			return column.DecimalOf(max(scale, 0))
		}
		return column.NullType
	}
	if element := elementOf(oid); element != 0 {
		if t := postgresType(element, modifier); t.Kind != column.Null && t.Scale <= column.ReadDigits {
			return column.ListOf(t)
		}
		return column.ListOf(column.StringType)
	}
	return column.StringType
}

func (c *postgres) declaration(t column.Type, _ func() (bool, error)) (string, error) {
	switch {
	case t.Kind == column.Decimal:
		return fmt.Sprintf("numeric(%d, %d)", column.ComputedDigits, t.Scale), nil
	case t.Kind == column.List && t.Elem().Kind == column.List: // an array's rows must all be of one length
		return "jsonb", nil
	case t.Kind == column.List:
		element, err := c.declaration(t.Elem(), nil)
		return element + "[]", err
	}
	return [...]string{
		column.Null: "text", column.Bool: "boolean", column.Int: "bigint", column.Float: "double precision",
		column.String: "text", column.Date: "date", column.Timestamp: "timestamptz",
	}[t.Kind], nil
}

// selected is how a select asks for the column. An array comes as JSON, which is how a cell spells a list.
func (c fetched) selected() string {
	if elementOf(c.oid) != 0 {
		return "to_json(" + c.sql + ")"
	}
	if c.oid == oidMoney { // whose own text follows the server's locale
		return c.sql + "::numeric"
	}
	return c.sql
}

// arguments gives each param the type that its literal would have. That of a string is left to the server.
func arguments(args []*column.Vector) (values [][]byte, types []uint32) {
	for _, v := range args {
		oid := [...]uint32{
			column.Bool: oidBool, column.Int: oidInt8, column.Float: oidNumeric, column.Decimal: oidNumeric,
			column.Date: oidDate, column.Timestamp: oidTimestamptz, column.List: 0,
		}[v.Type.Kind]
		if oid == oidInt8 && v.Ints[0] == int64(int32(v.Ints[0])) {
			oid = oidInt4
		}
		var value []byte
		if !v.IsNull(0) {
			value = column.AppendText([]byte{}, v, 0)
		}
		values, types = append(values, value), append(types, oid)
	}
	return values, types
}

// postgresRows is a cursor.
type postgresRows struct {
	conn    *postgres
	result  *pgconn.ResultReader
	columns []fetched
	instant *column.Vector // one timestamp, in the job's zone
	text    []byte
}

func (r *postgresRows) fill(cells []*column.Vector) (rows int, err error) {
	for size := 0; rows < column.BatchRows && size < batchBytes; rows++ {
		if !r.result.NextRow() {
			_, err := r.result.Close()
			return rows, r.conn.explain(err)
		}
		values := r.result.Values()
		for i, v := range cells {
			if values[i] == nil {
				v.AppendNull()
				continue
			}
			text := values[i]
			if r.columns != nil {
				text = r.spell(r.columns[i].oid, text)
			}
			v.AppendBytes(text)
			size += len(text)
		}
	}
	return rows, nil
}

// spell returns a value as a cell.
func (r *postgresRows) spell(oid uint32, value []byte) []byte {
	const epoch = 946_684_800 * column.MicrosPerSecond // the server counts from the year 2000
	switch {
	case oid == oidBool && string(value) == "t":
		r.text = append(r.text[:0], "true"...)
	case oid == oidBool:
		r.text = append(r.text[:0], "false"...)
	case oid == oidTimestamptz && len(value) == 8:
		switch micros := int64(binary.BigEndian.Uint64(value)); {
		case micros > math.MaxInt64-epoch:
			r.text = append(r.text[:0], "infinity"...)
		case micros == math.MinInt64:
			r.text = append(r.text[:0], "-infinity"...)
		default:
			r.instant.Ints[0] = micros + epoch
			r.text = column.AppendText(r.text[:0], r.instant, 0)
		}
	default:
		return value
	}
	return r.text
}

// close leaves unread rows to the end of the connection, since the driver would read them all.
func (r *postgresRows) close() {}

// appendCopyRows appends rows in the text format of COPY.
func appendCopyRows(dst []byte, b *column.Batch, columns []stored) []byte {
	var text []byte
	for row := range b.Len {
		for i, v := range b.Columns {
			switch {
			case v.IsNull(row):
				dst = append(dst, `\N`...)
			case v.Type.Kind == column.String && columns[i].oid == oidBytea && !bytes.HasPrefix(v.Bytes(row), []byte(`\x`)):
				dst = hex.AppendEncode(append(dst, `\\x`...), v.Bytes(row)) // or the server would take backslashes for escapes
			case v.Type.Kind == column.String:
				dst = appendEscaped(dst, v.Bytes(row))
			case v.Type.Kind == column.List && columns[i].typ.Kind == column.List:
				text = appendArray(text[:0], v, row)
				dst = appendEscaped(dst, text)
			case v.Type.Kind == column.List:
				text = column.AppendText(text[:0], v, row)
				dst = appendEscaped(dst, text)
			default:
				dst = column.AppendText(dst, v, row)
			}
			dst = append(dst, '\t')
		}
		dst[len(dst)-1] = '\n'
	}
	return dst
}

func appendEscaped(dst, text []byte) []byte {
	for {
		i := column.NextJSONEscape(text, 0) // which finds all that COPY escapes, and some more
		dst = append(dst, text[:i]...)
		if i == len(text) {
			return dst
		}
		switch text[i] {
		case '\\':
			dst = append(dst, `\\`...)
		case '\t':
			dst = append(dst, `\t`...)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		default:
			dst = append(dst, text[i])
		}
		text = text[i+1:]
	}
}

// appendArray appends a list as {"a",NULL}.
func appendArray(dst []byte, v *column.Vector, row int) []byte {
	dst = append(dst, '{')
	for i := int(v.Spans[row].Start); i < int(v.Spans[row].End); i++ {
		if i > int(v.Spans[row].Start) {
			dst = append(dst, ',')
		}
		if v.Elems.IsNull(i) {
			dst = append(dst, "NULL"...)
			continue
		}
		dst = append(dst, '"')
		for _, c := range column.AppendText(nil, v.Elems, i) {
			if c == '"' || c == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, c)
		}
		dst = append(dst, '"')
	}
	return append(dst, '}')
}
