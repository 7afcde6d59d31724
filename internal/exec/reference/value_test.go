package reference

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

type kind int

const (
	boolKind kind = iota
	intKind
	floatKind
	decimalKind
	stringKind
	dateKind
	timestampKind
)

type dataType struct {
	kind  kind
	scale int
	list  bool // of that kind
}

var (
	boolType    = dataType{kind: boolKind}
	intType     = dataType{kind: intKind}
	floatType   = dataType{kind: floatKind}
	moneyType   = dataType{kind: decimalKind, scale: 2}
	productType = dataType{kind: decimalKind, scale: 4}
	stringType  = dataType{kind: stringKind}
	dateType    = dataType{kind: dateKind}
	momentType  = dataType{kind: timestampKind}

	numberTypes = []dataType{intType, floatType, moneyType}
	scalarTypes = []dataType{boolType, intType, intType, floatType, moneyType, productType, stringType, stringType, dateType, momentType}
)

func listOf(t dataType) dataType { return dataType{t.kind, t.scale, true} }

// value is null if it is nil. All numbers are exact fractions; a bool is 0 or 1,
// a date counts days, and a timestamp microseconds.
type value = *datum

type datum struct {
	number *big.Rat
	text   string
	items  []value
}

func ofNumber(r *big.Rat) value { return &datum{number: r} }
func ofInt(n int) value         { return ofNumber(big.NewRat(int64(n), 1)) }
func ofFloat(f float64) value   { return ofNumber(new(big.Rat).SetFloat64(f)) }
func ofText(s string) value     { return &datum{text: s} }

func ofBool(b bool) value {
	if b {
		return ofInt(1)
	}
	return ofInt(0)
}

func isTrue(v value) bool  { return v != nil && v.number.Sign() != 0 }
func isFalse(v value) bool { return v != nil && v.number.Sign() == 0 }

func toFloat(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}

// unfit is what the evaluator panics with when a step overflows or is too costly. The generator then makes another.
type unfit struct{}

// fit makes an exact result a value of type t, which for a float means rounding it once.
func fit(t dataType, r *big.Rat) value {
	size := math.Abs(toFloat(r))
	if t == intType && !r.Num().IsInt64() || t.kind == decimalKind && size > 1e30 || size > 1e120 {
		panic(unfit{})
	}
	if t == floatType {
		return ofFloat(toFloat(r))
	}
	return ofNumber(r)
}

// compare orders values of one type, with null last.
func compare(a, b value) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	case a.number == nil:
		return cmp.Compare(a.text, b.text)
	case a.number.IsInt() && b.number.IsInt():
		return a.number.Num().Cmp(b.number.Num())
	default:
		return a.number.Cmp(b.number)
	}
}

func toDate(v value) time.Time { return time.Unix(v.number.Num().Int64()*24*60*60, 0).UTC() }

const microsPerDay = 24 * 60 * 60 * 1_000_000

func toMoment(v value) time.Time { return time.UnixMicro(v.number.Num().Int64()).UTC() }

func printValue(t dataType, v value) string {
	switch {
	case v == nil:
		return ""
	case t.list:
		return printList(dataType{kind: t.kind, scale: t.scale}, v.items)
	case t == boolType:
		return strconv.FormatBool(isTrue(v))
	case t == floatType:
		return printFloat(toFloat(v.number))
	case t == stringType:
		return v.text
	case t == dateType:
		return toDate(v).Format(time.DateOnly)
	case t == momentType:
		return toMoment(v).Format(time.RFC3339Nano)
	default:
		return v.number.FloatString(t.scale)
	}
}

// printFloat prints as JavaScript does.
func printFloat(f float64) string {
	if size := math.Abs(f); size == 0 || 1e-6 <= size && size < 1e21 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
}

func printList(t dataType, items []value) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = printJSON(t, item)
	}
	return fmt.Sprintf("[%s]", strings.Join(texts, ","))
}

func printJSON(t dataType, v value) string {
	switch {
	case v == nil:
		return "null"
	case t == stringType || t == dateType || t == momentType:
		return strconv.Quote(printValue(t, v)) // the same as JSON for the characters that the data has
	default:
		return printValue(t, v)
	}
}

// row maps a column's name, as an expression spells it, to its value. A column that is missing is null.
type row = map[string]value

type column struct {
	name   string
	typ    dataType
	hidden bool // appears in a result only when named
}

type table struct {
	name    string
	columns []column
	rows    []row
}

func printCSV(columns []column, rows []row) string {
	var out strings.Builder
	writeLine := func(cell func(column) string) {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = cell(c)
			if strings.ContainsAny(cells[i], ",\"\n") || len(columns) == 1 && cells[i] == "" {
				cells[i] = `"` + strings.ReplaceAll(cells[i], `"`, `""`) + `"`
			}
		}
		out.WriteString(strings.Join(cells, ",") + "\n")
	}
	writeLine(func(c column) string { return c.name })
	for _, r := range rows {
		writeLine(func(c column) string { return printValue(c.typ, r[c.name]) })
	}
	return out.String()
}
