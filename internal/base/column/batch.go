package column

// BatchRows is the usual length of a batch: its vectors stay in the cache. Any length is valid.
const BatchRows = 2048

// Batch is some rows, column by column. A batch that is handed to a function is read-only, and valid
// only until that function returns: whoever keeps a value copies it.
type Batch struct {
	Len     int
	Columns []*Vector

	// File and Lines say where the rows stand in an input. Lines is empty after a shuffle.
	File  string
	Lines []int64
}

// Emit receives batches in order.
type Emit func(*Batch) error

// NewBatch returns an empty batch with columns of these types.
func NewBatch(types []Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(types))}
	for i, t := range types {
		b.Columns[i] = NewVector(t)
	}
	return b
}

// Reset empties b.
func (b *Batch) Reset() {
	b.Len, b.Lines = 0, b.Lines[:0]
	for _, v := range b.Columns {
		v.Reset()
	}
}

// AppendRows adds a copy of the rows of src from up to to, without their place in the input.
func (b *Batch) AppendRows(src *Batch, from, to int) {
	b.Len += to - from
	for i, v := range b.Columns {
		v.AppendRows(src.Columns[i], from, to)
	}
}

// Slice returns a view of the rows from up to to.
func (b *Batch) Slice(from, to int) *Batch {
	view := &Batch{Len: to - from, Columns: make([]*Vector, len(b.Columns)), File: b.File}
	vectors := make([]Vector, len(b.Columns))
	for i, v := range b.Columns {
		vectors[i] = v.Slice(from, to)
		view.Columns[i] = &vectors[i]
	}
	if len(b.Lines) > 0 {
		view.Lines = b.Lines[from:to]
	}
	return view
}

// Size returns about how many bytes b holds.
func (b *Batch) Size() int {
	size := 0
	for _, v := range b.Columns {
		size += v.Size()
	}
	return size
}

// RowError is a failure at one row of a batch. The rows before it have their right values.
type RowError struct {
	Row int
	Err error
}

// Types returns the types of b's columns.
func (b *Batch) Types() []Type {
	types := make([]Type, len(b.Columns))
	for i, v := range b.Columns {
		types[i] = v.Type
	}
	return types
}
