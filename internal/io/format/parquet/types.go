package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/typed"
)

// meaning is what a leaf's stored values stand for. A schema may say it in two ways, which must agree.
type meaning struct {
	kind     string // empty if the values stand for themselves
	scale    int32
	unit     time.Duration
	unsigned bool
}

// convertedMeanings is the older way.
var convertedMeanings = map[deprecated.ConvertedType]meaning{
	deprecated.UTF8: {kind: "STRING"}, deprecated.Enum: {kind: "STRING"}, deprecated.Json: {kind: "STRING"},
	deprecated.Decimal: {kind: "DECIMAL"}, deprecated.Date: {kind: "DATE"},
	deprecated.TimeMillis: {kind: "TIME", unit: time.Millisecond}, deprecated.TimeMicros: {kind: "TIME", unit: time.Microsecond},
	deprecated.TimestampMillis: {kind: "TIMESTAMP", unit: time.Millisecond}, deprecated.TimestampMicros: {kind: "TIMESTAMP", unit: time.Microsecond},
	deprecated.Int8: {kind: "INT"}, deprecated.Int16: {kind: "INT"}, deprecated.Int32: {kind: "INT"}, deprecated.Int64: {kind: "INT"},
	deprecated.Uint8: {kind: "INT", unsigned: true}, deprecated.Uint16: {kind: "INT", unsigned: true},
	deprecated.Uint32: {kind: "INT", unsigned: true}, deprecated.Uint64: {kind: "INT", unsigned: true},
	deprecated.Bson: {kind: "BSON"}, deprecated.Interval: {kind: "INTERVAL"},
}

func unitOf(unit format.TimeUnit) time.Duration {
	if unit.Value == nil {
		return 0
	}
	return unit.Value.Duration()
}

func logicalMeaning(logical format.LogicalTypeValue) (m meaning, zoneless bool) {
	switch t := logical.(type) {
	case nil:
		return meaning{}, false
	case *format.StringType, *format.EnumType, *format.JsonType:
		return meaning{kind: "STRING"}, false
	case *format.NullType:
		return meaning{kind: "NULL"}, false
	case *format.UUIDType:
		return meaning{kind: "UUID"}, false
	case *format.IntType:
		return meaning{kind: "INT", unsigned: !t.IsSigned}, false
	case *format.DecimalType:
		return meaning{kind: "DECIMAL", scale: t.Scale}, false
	case *format.DateType:
		return meaning{kind: "DATE"}, false
	case *format.TimeType:
		return meaning{kind: "TIME", unit: unitOf(t.Unit)}, false
	case *format.TimestampType:
		return meaning{kind: "TIMESTAMP", unit: unitOf(t.Unit)}, !t.IsAdjustedToUTC
	case *format.BsonType:
		return meaning{kind: "BSON"}, false
	default:
		return meaning{kind: fmt.Sprint(t)}, false
	}
}

// carriers has the physical types that can carry each meaning.
var carriers = map[string][]pq.Kind{
	"STRING": {pq.ByteArray}, "UUID": {pq.FixedLenByteArray}, "INT": {pq.Int32, pq.Int64}, "DATE": {pq.Int32}, "INTERVAL": {pq.FixedLenByteArray},
	"DECIMAL": {pq.Int32, pq.Int64, pq.ByteArray, pq.FixedLenByteArray}, "TIME": {pq.Int32, pq.Int64}, "TIMESTAMP": {pq.Int64},
}

var errTypes = errors.New("has types that do not agree")

func meaningOf(e *element) (m meaning, zoneless bool, err error) {
	m, zoneless = logicalMeaning(e.logical())
	older, isKnown := convertedMeanings[e.ConvertedType.V]
	if older.kind == "DECIMAL" {
		older.scale = e.Scale.V
	}
	switch {
	case !e.ConvertedType.Valid || m.kind == "NULL":
	case isKnown && m.kind == "":
		m = older
	case !isKnown || older != m && m.unit != time.Nanosecond: // which the older way has no word for
		return m, false, errTypes
	}
	if m.kind == "" && e.LogicalType != nil {
		m.kind = "unknown"
	}
	kinds, isBound := carriers[m.kind]
	switch {
	case isBound && !slices.Contains(kinds, pq.Kind(e.Type.V)),
		m.kind == "UUID" && e.TypeLength.V != 16,
		(m.kind == "TIME" || m.kind == "TIMESTAMP") && m.unit == 0,
		m.kind == "DECIMAL" && e.Precision.Valid && m.scale > e.Precision.V,
		m.kind == "" && (e.Scale.V > 0 || e.Precision.V > 0):
		return m, false, errTypes
	}
	return m, zoneless, nil
}

func physicalType(e *element) pq.Type {
	plain := []pq.Type{pq.BooleanType, pq.Int32Type, pq.Int64Type, pq.Int96Type, pq.FloatType, pq.DoubleType, pq.ByteArrayType}
	switch t := e.Type.V; {
	case t == format.FixedLenByteArray && e.TypeLength.V > 0:
		return pq.FixedLenByteArrayType(int(e.TypeLength.V))
	case t >= 0 && int(t) < len(plain):
		return plain[t]
	default:
		return nil
	}
}

// chooseDecoder sets the type of a leaf's values and their decoder, if there is one.
func (c *Column) chooseDecoder(e *element, leaf *typed.Node, metadata func() map[string]string) error {
	c.physical = physicalType(e)
	m, zoneless, err := meaningOf(e)
	if err != nil || c.physical == nil {
		return errTypes
	}
	calendar := func() typed.Calendar { return typed.SparkCalendar(metadata(), "legacyDateTime", "3.0") }
	switch kind := c.physical.Kind(); {
	case m.kind == "STRING", m.kind == "" && kind == pq.ByteArray: // older writers do not mark their strings
		c.decode, c.isText = decodeStrings, true
	case m.kind == "NULL":
		c.decode, leaf.Untyped = decodeNothing, true
	case m.kind == "UUID":
		c.decode = decodeUUIDs
	case m.unsigned:
		leaf.Type, c.decode, c.alwaysFits = column.IntType, decodeUnsigned, kind == pq.Int32
	case m.kind == "INT", m.kind == "" && (kind == pq.Int32 || kind == pq.Int64):
		leaf.Type, c.decode, c.alwaysFits = column.IntType, decodeInts, true
	case m.kind == "DECIMAL" && m.scale >= 0 && m.scale <= column.ComputedDigits:
		leaf.Type, c.decode, c.alwaysFits = column.DecimalOf(int(m.scale)), decodeDecimals, kind == pq.Int32 || kind == pq.Int64
	case m.kind == "DATE":
		leaf.Type, c.decode = column.DateType, dateDecoder(calendar())
	case m.kind == "TIMESTAMP" && zoneless: // which Spark has always counted in our calendar
		leaf.Type, c.decode, leaf.Zoneless = column.TimestampType, timestampDecoder(m.unit, typed.Calendar{}), true
	case m.kind == "TIMESTAMP":
		leaf.Type, c.decode = column.TimestampType, timestampDecoder(m.unit, calendar())
	case m.kind == "TIME":
		c.decode = clockDecoder(m.unit)
	case m.kind == "" && kind == pq.Boolean:
		leaf.Type, c.decode, c.alwaysFits = column.BoolType, decodeInts, true
	case m.kind == "" && (kind == pq.Float || kind == pq.Double):
		leaf.Type, c.decode = column.FloatType, decodeFloats
	case m.kind == "" && kind == pq.Int96:
		leaf.Type, c.decode = column.TimestampType, int96Decoder(typed.SparkCalendar(metadata(), "legacyINT96", "3.1"))
	default:
		leaf.Unsupported = "of type " + cmp.Or(m.kind, c.physical.String())
	}
	return nil
}
