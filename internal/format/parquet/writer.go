package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	pq "github.com/parquet-go/parquet-go"

	"mrspec/internal/column"
)

// A row group waits in memory until it has this many rows, or this many bytes of values.
const (
	groupRows  = 128 << 10
	groupBytes = 16 << 20
)

// Writer writes a file whose columns all admit null, compressed with Snappy.
type Writer struct {
	file        *pq.GenericWriter[any]
	rows, bytes int // in the open row group

	values   []pq.Value
	decimals []byte // what values point into
}

// NewWriter starts a file with these columns, whose names differ.
func NewWriter(out io.Writer, names []string, types []column.Type) *Writer {
	root := orderedGroup{Group: pq.Group{}}
	for i, name := range names {
		root.Group[name] = nodeOf(types[i])
		root.fields = append(root.fields, pq.Group{name: root.Group[name]}.Fields()...)
	}
	return &Writer{file: pq.NewGenericWriter[any](out, pq.NewSchema("mrspec", root),
		pq.Compression(&pq.Snappy),
		pq.DataPageVersion(1), // which every reader knows
		pq.PageBufferSize(64<<10),
		pq.DictionaryMaxBytes(256<<10),
	)}
}

// orderedGroup keeps its fields in order, where a Group sorts them by name.
type orderedGroup struct {
	pq.Group
	fields []pq.Field
}

func (g orderedGroup) Fields() []pq.Field { return g.fields }

func nodeOf(t column.Type) pq.Node {
	var node pq.Node
	switch t.Kind {
	case column.Bool:
		node = pq.Leaf(pq.BooleanType)
	case column.Int:
		node = pq.Int(64)
	case column.Float:
		node = pq.Leaf(pq.DoubleType)
	case column.Decimal:
		node = pq.Decimal(int(t.Scale), column.ComputedDigits, pq.FixedLenByteArrayType(16))
	case column.Date:
		node = pq.Date()
	case column.Timestamp:
		node = pq.Timestamp(pq.Microsecond)
	case column.List:
		node = pq.List(nodeOf(t.Elem()))
	default:
		node = pq.Encoded(pq.String(), &pq.RLEDictionary)
	}
	return pq.Optional(node)
}

// Write adds the rows of b.
func (w *Writer) Write(b *column.Batch) error {
	for i, writer := range w.file.ColumnWriters() {
		w.values, w.decimals = slices.Grow(w.values[:0], b.Len), w.decimals[:0]
		for row := range b.Len {
			w.add(b.Columns[i], row, levels{column: i})
		}
		w.bytes += 8 * len(w.values)
		if _, err := writer.WriteRowValues(w.values); err != nil {
			return err
		}
	}
	if w.rows += b.Len; w.rows < groupRows && w.bytes < groupBytes {
		return nil
	}
	w.rows, w.bytes = 0, 0
	return w.file.Flush()
}

// Close writes the last row group and the footer.
func (w *Writer) Close() error { return w.file.Close() }

// levels is a value's place among lists; see Reader.
type levels struct {
	repetition, definition, depth, column int
}

func (w *Writer) add(v *column.Vector, row int, at levels) {
	var value pq.Value
	if !v.IsNull(row) && v.Type.Kind != column.Null {
		at.definition++
		if v.Type.Kind != column.List {
			value = w.valueOf(v, row)
		} else if list := v.Spans[row]; list.Len() > 0 {
			at.definition++
			at.depth++
			for i := list.Start; i < list.End; i++ {
				w.add(v.Elems, int(i), at)
				at.repetition = at.depth
			}
			return
		}
	}
	w.values = append(w.values, value.Level(at.repetition, at.definition, at.column))
}

func (w *Writer) valueOf(v *column.Vector, row int) pq.Value {
	switch v.Type.Kind {
	case column.Bool:
		return pq.BooleanValue(v.Ints[row] != 0)
	case column.Float:
		return pq.DoubleValue(v.Floats[row])
	case column.Decimal:
		start, x := len(w.decimals), v.Decimals[row]
		w.decimals = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(w.decimals, uint64(x.Hi)), x.Lo)
		return pq.FixedLenByteArrayValue(w.decimals[start:])
	case column.String:
		w.bytes += v.Spans[row].Len()
		return pq.ByteArrayValue(v.Bytes(row))
	case column.Date:
		return pq.Int32Value(int32(v.Ints[row]))
	default:
		return pq.Int64Value(v.Ints[row])
	}
}
