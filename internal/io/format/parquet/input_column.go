package parquet

import (
	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/typed"
)

// rowReader is a Reader, or an assembler over several.
type rowReader interface {
	Ready(rows int) (int, error)
	Holds() int64
	Next(rows int) ([]typed.Fault, error)
	Take(rows []int32) (*column.Vector, error)
	Coded() (codes []int32, dictionary *column.Vector, err error)
}

// inputColumn reads one field of a row group.
type inputColumn struct {
	typed.Converter
	reader rowReader // one of the next two
	leaf   Reader
	nested assembler

	size   int            // of the batch
	whole  *column.Vector // the batch as cells, unless the reader's own values are final
	picked *column.Vector
}

func (c *inputColumn) start(f *File, group int, scratch *[]byte) {
	if c.AsJSON {
		c.nested.start(f, group, c.Column, scratch)
		c.reader = &c.nested
	} else {
		c.leaf.Start(f, group, f.nodes[c.Node.Index].first, scratch)
		c.reader = &c.leaf
	}
}

// isSound reports whether no row of the group can be bad.
func (c *inputColumn) isSound() bool { return !c.AsJSON && c.leaf.sound && c.IsFinal() }

// take returns some rows of the batch, or with nil all, as a format's cells.
func (c *inputColumn) take(rows []int32) (_ *column.Vector, err error) {
	switch {
	case c.whole == nil:
		c.Stored, err = c.reader.Take(rows)
		return c.Stored, err
	case rows == nil:
		return c.whole, nil
	}
	if c.picked == nil || c.picked.Type != c.whole.Type {
		c.picked = column.NewVector(c.whole.Type)
	}
	c.picked.Gather(c.whole, rows)
	return c.picked, nil
}

// next moves on to a batch of so many rows, and adds their faults to r.
func (c *inputColumn) next(r *decode.Rows, count int) (err error) {
	c.whole, c.size = nil, count
	c.Faults, err = c.reader.Next(count)
	if err != nil || c.IsFinal() && len(c.Faults) == 0 {
		return err
	}
	c.Stored, err = c.reader.Take(nil)
	if err == nil {
		c.whole = c.Convert(r)
	}
	return err
}
