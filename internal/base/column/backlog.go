package column

// Backlog is the latest rows of a column that arrives in batches. Rows are numbered from 0 as they arrive.
type Backlog struct {
	*Vector
	first int64 // the number of the vector's row 0
	spare *Vector
}

// NewBacklog returns a backlog before its first row.
func NewBacklog(t Type) *Backlog { return &Backlog{Vector: NewVector(t), spare: NewVector(t)} }

// Index returns the place in the vector of a numbered row.
func (b *Backlog) Index(number int64) int { return int(number - b.first) }

// Next returns the number that the next row will have.
func (b *Backlog) Next() int64 { return b.first + int64(b.Len()) }

// Forget gives up the rows before a number, at a constant cost for each.
func (b *Backlog) Forget(before int64) {
	dropped := b.Index(before)
	if dropped <= 0 || 2*dropped < b.Len() {
		return
	}
	b.spare.Reset()
	b.spare.AppendRows(b.Vector, dropped, b.Len())
	b.Vector, b.spare, b.first = b.spare, b.Vector, before
	if b.spare.Len() > 8*BatchRows { // too large to keep idle
		b.spare = NewVector(b.Type)
	}
}
