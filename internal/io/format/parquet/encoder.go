package parquet

import (
	"encoding/binary"
	"fmt"
	"slices"

	pq "github.com/parquet-go/parquet-go"

	"mrspec/internal/base/column"
)

// encoder gives columns to the library, with the buffers for one goroutine.
type encoder struct {
	values   []pq.Value
	decimals []byte // what values point into
}

// write hands v over a batch at a time, since a page can end only between two calls.
func (e *encoder) write(to *pq.ColumnWriter, v *column.Vector, place int) (err error) {
	defer func() { // this goroutine is none of the engine's, which would do the same
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()
	for from, rows := 0, v.Len(); from < rows && err == nil; from += column.BatchRows {
		e.values, e.decimals = e.values[:0], e.decimals[:0]
		e.add(v, from, min(from+column.BatchRows, rows), levels{column: place})
		_, err = to.WriteRowValues(e.values)
	}
	return err
}

// levels is a value's place among lists; see Reader.
type levels struct {
	repetition, definition, depth, column int
}

// add appends some rows of v. All but the first repeat at the depth of the list that holds them.
func (e *encoder) add(v *column.Vector, from, to int, at levels) {
	if v.Type.Kind == column.List {
		e.addLists(v, from, to, at)
		return
	}
	// The values are set in place, which is several times as fast as passing them around.
	start := len(e.values)
	e.values = slices.Grow(e.values, to-from)[:start+to-from]
	values := e.values[start:]
	e.convert(values, v, from)
	for i := range values {
		value, definition := &values[i], at.definition+1
		if v.IsNull(from+i) || v.Type.Kind == column.Null {
			*value, definition = pq.Value{}, at.definition
		}
		value.SetRepetitionLevel(at.repetition)
		value.SetDefinitionLevel(definition)
		value.SetColumnIndex(at.column)
		at.repetition = at.depth
	}
}

func (e *encoder) addLists(v *column.Vector, from, to int, at levels) {
	for row := from; row < to; row, at.repetition = row+1, at.depth {
		switch list := v.Spans[row]; {
		case v.IsNull(row):
			e.values = append(e.values, pq.Value{}.Level(at.repetition, at.definition, at.column))
		case list.Len() == 0:
			e.values = append(e.values, pq.Value{}.Level(at.repetition, at.definition+1, at.column))
		default:
			e.add(v.Elems, int(list.Start), int(list.End), levels{at.repetition, at.definition + 2, at.depth + 1, at.column})
		}
	}
}

// convert sets values to the rows of v that start at from, whether or not they are null.
func (e *encoder) convert(values []pq.Value, v *column.Vector, from int) {
	for i := range values {
		switch row := from + i; v.Type.Kind {
		case column.Null:
		case column.Bool:
			values[i] = pq.BooleanValue(v.Ints[row] != 0)
		case column.Float:
			values[i] = pq.DoubleValue(v.Floats[row])
		case column.Decimal:
			start, x := len(e.decimals), v.Decimals[row]
			e.decimals = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(e.decimals, uint64(x.Hi)), x.Lo)
			values[i] = pq.FixedLenByteArrayValue(e.decimals[start:])
		case column.String:
			values[i] = pq.ByteArrayValue(v.Bytes(row))
		case column.Date:
			values[i] = pq.Int32Value(int32(v.Ints[row]))
		default:
			values[i] = pq.Int64Value(v.Ints[row])
		}
	}
}
