package scalar

import (
	"errors"

	"mrspec/internal/base/column"
)

// MaxBytes bounds the strings and lists that one call computes for a batch, and so also for a row.
// A list's element counts as ElementBytes, and its own text.
const (
	MaxBytes     = 64 << 20
	ElementBytes = 8
)

// ErrTooLarge fails the row at which a call passes MaxBytes, and the rows after it.
var ErrTooLarge = errors.New("a computed string or list may take at most 64 MiB")

// Call is one run of a function over whole vectors.
type Call struct {
	Len      int
	Args     []*column.Vector // a lambda's results come as lists beside the elements they stem from
	Out      *column.Vector
	Failures []column.RowError // in row order; these rows of Out are null

	spent int     // of MaxBytes
	picks []int32 // rows to gather
}

// kernel sets the rows of Out, which has its length already, and its nulls unless the kernel sees nulls.
type kernel func(*Call)

// Run computes c.Out and c.Failures.
func (b *Bound) Run(c *Call) {
	c.Out.Resize(c.Len)
	clear(c.Out.Spans)
	c.Failures, c.spent, c.picks = c.Failures[:0], 0, c.picks[:0]
	if !b.seesNulls {
		for _, arg := range c.Args {
			c.addNulls(arg.Nulls)
		}
	}
	b.kernel(c)
}

func (c *Call) addNulls(nulls []bool) {
	if len(c.Out.Nulls) == 0 {
		c.Out.Nulls = append(c.Out.Nulls, nulls...)
		return
	}
	for i, null := range nulls {
		if null {
			c.Out.Nulls[i] = true
		}
	}
}

// fail fails a row, unless it is null: dense kernels also compute the meaningless values under nulls.
func (c *Call) fail(row int, err error) {
	if !c.Out.IsNull(row) {
		c.Out.SetNull(row)
		c.Failures = append(c.Failures, column.RowError{Row: row, Err: err})
	}
}

// rows yields the rows that are to be computed.
func (c *Call) rows(yield func(int) bool) {
	for i := range c.Len {
		switch {
		case c.Out.IsNull(i):
		case c.spent > MaxBytes:
			c.fail(i, ErrTooLarge)
		case !yield(i):
			return
		}
	}
}

// afford charges bytes to a row, and fails it if they are too many.
func (c *Call) afford(row, bytes int) bool {
	c.spent += bytes
	if c.spent > MaxBytes {
		c.fail(row, ErrTooLarge)
	}
	return c.spent <= MaxBytes
}

// times returns count*size, or more than MaxBytes if that is larger, without overflow.
func times(count int64, size int) int { return int(min(count, MaxBytes+1)) * size }

// weight returns the bytes that a copy of a row takes. It stops counting past MaxBytes.
func weight(v *column.Vector, row int) int {
	switch v.Type.Kind {
	case column.String:
		return v.Spans[row].Len()
	case column.List:
		list := v.Spans[row]
		total := list.Len() * ElementBytes
		if len(v.Elems.Spans) > 0 {
			for i := list.Start; i < list.End && total <= MaxBytes; i++ {
				total += weight(v.Elems, int(i))
			}
		}
		return total
	default:
		return 0
	}
}

// setText makes a row the bytes that data has beyond Out.Data, from which it was grown.
func (c *Call) setText(row int, data []byte) {
	c.Out.Spans[row] = span(len(c.Out.Data), len(data))
	c.Out.Data = data
}

// keepText is setText for text that has not been afforded yet.
func (c *Call) keepText(row int, data []byte) {
	if c.afford(row, len(data)-len(c.Out.Data)) {
		c.setText(row, data)
	}
}

// copyRow sets a row to a copy of that row of src, which has Out's type.
func (c *Call) copyRow(row int, src *column.Vector) {
	out := c.Out
	switch kind := out.Type.Kind; {
	case src.IsNull(row):
		out.SetNull(row)
	case kind == column.Float:
		out.Floats[row] = src.Floats[row]
	case kind == column.Decimal:
		out.Decimals[row] = src.Decimals[row]
	case kind == column.String:
		c.keepText(row, append(out.Data, src.Bytes(row)...))
	case kind != column.List:
		out.Ints[row] = src.Ints[row]
	case c.afford(row, weight(src, row)):
		start := out.Elems.Len()
		out.Elems.AppendRows(src.Elems, int(src.Spans[row].Start), int(src.Spans[row].End))
		out.Spans[row] = span(start, out.Elems.Len())
	}
}

// intOr returns a row of an int argument that may be left out.
func (c *Call) intOr(arg, row int, otherwise int64) int64 {
	if arg < len(c.Args) {
		return c.Args[arg].Ints[row]
	}
	return otherwise
}

// textOr returns a row of a string argument that may be left out.
func (c *Call) textOr(arg, row int, otherwise []byte) []byte {
	if arg < len(c.Args) {
		return c.Args[arg].Bytes(row)
	}
	return otherwise
}

func span(start, end int) column.Span { return column.Span{Start: uint32(start), End: uint32(end)} }

// within returns a part of a string or list, given by offsets from its start.
func within(whole column.Span, from, to int) column.Span {
	return span(int(whole.Start)+from, int(whole.Start)+to)
}

// identity gives the first argument as it is.
func identity(c *Call) {
	src, out := c.Args[0], c.Out
	copy(out.Ints, src.Ints)
	copy(out.Floats, src.Floats)
	copy(out.Decimals, src.Decimals)
	copy(out.Spans, src.Spans)
	c.borrow(src)
}

// borrow makes Out's spans point into the strings or elements of src.
func (c *Call) borrow(src *column.Vector) {
	switch src.Type.Kind {
	case column.String:
		c.Out.BorrowData(src.Data)
	case column.List:
		c.Out.BorrowElems(src.Elems)
	}
}
