package database

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// sqliteType returns the type for a column's declaration. After the names that programs commonly use,
// it follows SQLite's own rules of affinity.
func sqliteType(declared string) column.Type {
	declared = strings.ToLower(declared)
	name, arguments, _ := strings.Cut(strings.TrimSuffix(declared, ")"), "(")
	switch strings.TrimSpace(name) {
	case "bool", "boolean":
		return column.BoolType
	case "date":
		return column.DateType
	case "datetime", "timestamp", "timestamptz", "timestamp with time zone", "timestamp without time zone":
		return column.TimestampType
	case "decimal", "numeric", "decimal_text":
		_, places, _ := strings.Cut(arguments, ",")
		if scale, err := strconv.Atoi(strings.TrimSpace(places)); err == nil && scale >= 0 && scale <= column.ComputedDigits {
			return column.DecimalOf(scale)
		}
	case "list":
		if t, ok := column.ParseType(declared); ok {
			return t
		}
	}
	switch {
	case containsAny(declared, "int"):
		return column.IntType
	case keepsText(declared):
		return column.StringType
	case containsAny(declared, "real", "floa", "doub"): //nolint:misspell // SQLite looks for just these letters
		return column.FloatType
	}
	return column.NullType
}

func holdsUTC(declared string) bool {
	return strings.EqualFold(declared, "timestamptz") || strings.EqualFold(declared, "timestamp with time zone")
}

// keepsText reports whether SQLite leaves text that looks like a number as it is in such a column.
func keepsText(declared string) bool {
	return containsAny(strings.ToLower(declared), "char", "clob", "text", "blob")
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func trimPrefixes(text string, prefixes ...string) string {
	for _, prefix := range prefixes {
		text = strings.TrimPrefix(text, prefix)
	}
	return text
}

// declaration keeps decimals as numbers, which SQL can compare, unless one is too long for that.
func (c *sqlite) declaration(t column.Type, needsText func() (bool, error)) (string, error) {
	switch t.Kind {
	case column.Decimal:
		asText, err := needsText()
		if asText {
			return fmt.Sprintf("DECIMAL_TEXT(%d, %d)", column.ComputedDigits, t.Scale), err
		}
		return fmt.Sprintf("DECIMAL(%d, %d)", max(floatDigits, t.Scale), t.Scale), err
	case column.List:
		return quote(t.String()), nil
	}
	return [...]string{
		column.Null: "TEXT", column.Bool: "BOOLEAN", column.Int: "INTEGER", column.Float: "REAL",
		column.String: "TEXT", column.Date: "DATE", column.Timestamp: "TIMESTAMPTZ",
	}[t.Kind], nil
}

// floatDigits is how many digits of any decimal come back from a float.
const floatDigits = 15

func fitsFloat(decimal column.Int128) bool {
	digits, small := decimal.Int64()
	return small && -1e15 < digits && digits < 1e15
}

// sqliteRows is a cursor.
type sqliteRows struct {
	conn      *sqlite
	statement *sqlite3.Stmt
	columns   []fetched
	ended     bool // a further step would start again
	text      []byte
}

func (r *sqliteRows) fill(cells []*column.Vector) (rows int, err error) {
	err = r.conn.guard(func() error {
		for size := 0; rows < column.BatchRows && size < batchBytes && !r.ended; rows++ {
			if !r.statement.Step() {
				r.ended = true
				return r.statement.Err()
			}
			for i, v := range cells {
				size += r.appendCell(v, i)
			}
		}
		return nil
	})
	for _, v := range cells {
		v.Truncate(rows) // a failure may have come in mid-row
	}
	return rows, err
}

func (r *sqliteRows) appendCell(v *column.Vector, i int) (size int) {
	switch r.statement.ColumnType(i) {
	case sqlite3.NULL:
		v.AppendNull()
		return 0
	case sqlite3.TEXT:
		text := r.statement.ColumnRawText(i)
		v.AppendBytes(text)
		return len(text)
	case sqlite3.INTEGER:
		r.text = column.AppendIntText(r.text[:0], r.statement.ColumnInt64(i))
	case sqlite3.FLOAT:
		var wanted column.Type
		if r.columns != nil {
			wanted = r.columns[i].wanted
		}
		r.text = appendReal(r.text[:0], r.statement.ColumnFloat(i), wanted)
	default:
		r.text = hex.AppendEncode(append(r.text[:0], `\x`...), r.statement.ColumnRawBlob(i))
	}
	v.AppendBytes(r.text)
	return len(r.text)
}

// appendReal spells a float. SQLite keeps a decimal as one, and adds 0.1 and 0.2 up to 0.30000000000000004,
// so for a decimal a short number is taken for the float beside it.
func appendReal(dst []byte, x float64, wanted column.Type) []byte {
	if math.IsInf(x, 0) {
		return strconv.AppendFloat(dst, x, 'g', -1, 64)
	}
	if wanted.Kind != column.Decimal {
		return column.AppendFloatText(dst, x+0) // which turns -0 into 0
	}
	exact := strconv.AppendFloat(dst, x, 'f', -1, 64)
	if len(exact) <= floatDigits {
		return exact
	}
	if short := strconv.FormatFloat(x, 'g', floatDigits, 64); len(short) < floatDigits {
		return append(dst, short...)
	}
	return exact
}

func (r *sqliteRows) close() {
	_ = r.conn.guard(r.statement.Close) // repeats the failure of the last step
}

// sqliteTime is how SQLite's own functions write a time, which is in UTC.
const sqliteTime = "2006-01-02 15:04:05.999999"

// bindArgument binds a param as its literal would stand in SQL.
func bindArgument(s *sqlite3.Stmt, place int, v *column.Vector) error {
	switch {
	case v.IsNull(0):
		return s.BindNull(place)
	case v.Type.Kind == column.Timestamp:
		return s.BindText(place, time.UnixMicro(v.Ints[0]).UTC().Format(sqliteTime))
	case v.Type.Kind == column.Decimal && !fitsFloat(v.Decimals[0]):
		return s.BindText(place, column.Text(v, 0))
	}
	return (&binder{statement: s, place: place}).bind(v, 0)
}

// binder binds the values of one column.
type binder struct {
	statement      *sqlite3.Stmt
	place          int
	name           string
	asText, isBlob bool
	guessesNumbers bool   // SQLite stores 007 as 7 there, though the declaration, such as STRING or JSON, names no number
	takesNumbers   bool   // it does so because the declaration names one, without a scale
	offset         string // follows a time in UTC, where it would otherwise be read in another zone
	text           []byte
}

func newBinder(s *sqlite3.Stmt, place int, to stored, strict bool, zone string) binder {
	b := binder{statement: s, place: place, name: to.name, asText: keepsText(to.declared), isBlob: strings.EqualFold(to.declared, "blob")}
	if to.typ.Kind == column.Null && to.declared != "" && !strict {
		b.takesNumbers = containsAny(strings.ToLower(to.declared), "num", "dec", "money")
		b.guessesNumbers = !b.takesNumbers
	}
	if !to.inUTC && (to.typ.Kind != column.Timestamp || zone != "" && zone != "UTC") {
		b.offset = "+00:00"
	}
	return b
}

// changesAsNumber reports whether SQLite would take a text for a number, and give back another text.
func changesAsNumber(text []byte) bool {
	trimmed := bytes.TrimSpace(text)
	if len(bytes.Trim(trimmed, "0123456789+-.eE")) > 0 {
		return false
	}
	x, err := strconv.ParseFloat(string(trimmed), 64)
	if whole, err := strconv.ParseInt(string(trimmed), 10, 64); err == nil {
		return strconv.FormatInt(whole, 10) != string(text)
	}
	return !errors.Is(err, strconv.ErrSyntax) && (x == math.Trunc(x) || !bytes.Equal(appendReal(nil, x, column.StringType), text))
}

// losesDigits reports whether a text is a number that neither an integer nor a float of SQLite keeps.
func losesDigits(text []byte) bool {
	number := string(bytes.TrimSpace(text))
	_, notInt := strconv.ParseInt(number, 10, 64)
	_, notFloat := strconv.ParseFloat(number, 64)
	if notInt == nil || errors.Is(notFloat, strconv.ErrSyntax) {
		return false
	}
	digits, _, _ := strings.Cut(strings.ToLower(number), "e")
	return notFloat != nil || len(strings.Trim(strings.Replace(digits, ".", "", 1), "+-0")) > floatDigits
}

func (b *binder) tooLong(v *column.Vector, row int) error {
	return fmt.Errorf("column %s keeps %d digits of a number, too few for %s; drop the table to have it made anew, or write a float",
		diag.Quote(b.name), floatDigits, diag.Shorten(column.Text(v, row)))
}

func (b *binder) bind(v *column.Vector, row int) error {
	s := b.statement
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
		return s.BindNull(b.place)
	case kind == column.String && b.isBlob && bytes.HasPrefix(v.Bytes(row), []byte(`\x`)):
		if blob, err := hex.AppendDecode([]byte{}, v.Bytes(row)[2:]); err == nil {
			return s.BindBlob(b.place, blob)
		}
	case kind == column.String && b.guessesNumbers && changesAsNumber(v.Bytes(row)):
		return fmt.Errorf("SQLite would change the text %s to a number in column %s; declare that as TEXT", diag.Quote(column.Text(v, row)), diag.Quote(b.name))
	case kind == column.String && b.takesNumbers && losesDigits(v.Bytes(row)):
		return b.tooLong(v, row)
	case b.asText:
	case kind == column.Int || kind == column.Bool:
		return s.BindInt64(b.place, v.Ints[row])
	case kind == column.Float:
		return s.BindFloat(b.place, v.Floats[row])
	case kind == column.Decimal && fitsFloat(v.Decimals[row]):
		return s.BindFloat(b.place, v.Decimals[row].Float(int(v.Type.Scale)))
	case kind == column.Decimal:
		return b.tooLong(v, row)
	case kind == column.Timestamp: // as a param is bound, so that the texts compare as the times do
		b.text = append(time.UnixMicro(v.Ints[row]).UTC().AppendFormat(b.text[:0], sqliteTime), b.offset...)
		return s.BindText(b.place, string(b.text))
	}
	b.text = column.AppendText(b.text[:0], v, row)
	return s.BindText(b.place, string(b.text))
}
