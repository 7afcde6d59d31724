package parquet

import (
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"golang.org/x/sync/errgroup"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// A row group waits in memory until it has this many rows, or this many bytes of values.
const (
	groupRows  = 128 << 10
	groupBytes = 16 << 20
)

// slabBytes is how many bytes of values are gathered before the cores are called on to encode them.
const slabBytes = 2 << 20

// Writer writes a file whose columns all admit null.
type Writer struct {
	file        *pq.GenericWriter[any]
	rows, bytes int // in the open row group

	slab      *column.Batch // the rows that wait to be encoded
	slabBytes int
	sizes     []int // of the rows at hand
	order     []int // the columns' places
	encoders  []encoder
}

// NewWriter starts a file with these columns, whose names differ.
func NewWriter(out io.Writer, names []string, types []column.Type, compression plan.Compression) *Writer {
	root := orderedGroup{Group: pq.Group{}}
	w := &Writer{slab: column.NewBatch(types), encoders: make([]encoder, min(len(types), runtime.GOMAXPROCS(0)))}
	for i, name := range names {
		w.order = append(w.order, i)
		root.Group[name] = nodeOf(types[i])
		root.fields = append(root.fields, pq.Group{name: root.Group[name]}.Fields()...)
	}
	w.file = pq.NewGenericWriter[any](out, pq.NewSchema("mrspec", root),
		pq.Compression(codecOf(compression)),
		pq.DataPageVersion(1), // which every reader knows
		pq.PageBufferSize(64<<10),
		pq.DictionaryMaxBytes(256<<10),
	)
	return w
}

func codecOf(compression plan.Compression) compress.Codec {
	switch compression {
	case plan.Gzip:
		return &pq.Gzip
	case plan.Zstd:
		return &pq.Zstd
	default:
		return &pq.Snappy
	}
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

// Write adds the rows of b. Where one batch ends and the next starts leaves no trace in the file.
func (w *Writer) Write(b *column.Batch) error {
	w.sizes = column.Sized(w.sizes, b.Len)
	clear(w.sizes)
	for _, v := range b.Columns {
		if v.Type.Kind != column.String && v.Type.Kind != column.List {
			continue
		}
		for row := range w.sizes {
			w.sizes[row] += contentSize(v, row)
		}
	}
	from := 0
	for row, size := range w.sizes {
		size += valueBytes * len(b.Columns)
		w.rows, w.bytes, w.slabBytes = w.rows+1, w.bytes+size, w.slabBytes+size
		groupEnds := w.rows == groupRows || w.bytes >= groupBytes
		if !groupEnds && w.slabBytes < slabBytes {
			continue
		}
		w.slab.AppendRows(b, from, row+1)
		from = row + 1
		if err := w.encodeSlab(groupEnds); err != nil {
			return err
		}
	}
	w.slab.AppendRows(b, from, b.Len)
	return nil
}

// Any value counts as valueBytes, and a string or list as its contentSize more.
const valueBytes = 8

func contentSize(v *column.Vector, row int) (size int) {
	switch {
	case v.IsNull(row):
	case v.Type.Kind == column.String:
		size = v.Spans[row].Len()
	case v.Type.Kind == column.List:
		for i := v.Spans[row].Start; i < v.Spans[row].End; i++ {
			size += valueBytes + contentSize(v.Elems, int(i))
		}
	}
	return size
}

// encodeSlab shares the slab's columns among the cores.
func (w *Writer) encodeSlab(groupEnds bool) error {
	writers, columns := w.file.ColumnWriters(), w.slab.Columns
	// The largest go first, so that no core is left with one at the end.
	slices.SortFunc(w.order, func(a, b int) int { return columns[b].Size() - columns[a].Size() })
	var taken atomic.Int64
	var cores errgroup.Group
	for i := range w.encoders {
		cores.Go(func() error {
			for {
				next := int(taken.Add(1)) - 1
				if next >= len(w.order) {
					return nil
				}
				place := w.order[next]
				if err := w.encoders[i].write(writers[place], columns[place], place); err != nil {
					return err
				}
			}
		})
	}
	err := cores.Wait()
	w.slab.Reset()
	w.slabBytes = 0
	if err != nil || !groupEnds {
		return err
	}
	w.rows, w.bytes = 0, 0
	return w.file.Flush()
}

// Close writes the last row group and the footer.
func (w *Writer) Close() error {
	if err := w.encodeSlab(false); err != nil {
		return err
	}
	return w.file.Close()
}
