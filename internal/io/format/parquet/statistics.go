package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/typed"
)

func (f *File) chunk(group, index int) *chunk {
	return &f.footer.RowGroups[group].Columns[index].MetaData
}

// bounds returns two rows that no value of a column in a row group lies outside of, or nil if the footer does not tell.
func (f *File) bounds(group, index int) *column.Vector {
	c := &f.Columns[index]
	// The two older fields are not used: writers ordered them in different ways. Nor is an order defined without column orders.
	low, high := f.chunk(group, index).Statistics.MinValue, f.chunk(group, index).Statistics.MaxValue
	kind, width := c.physical.Kind(), widthOf(c.physical)
	ordered := len(c.lists) == 0 && kind != pq.Boolean && kind != pq.Int96 && (c.isText || c.Type.Kind != column.String)
	if !ordered || len(f.footer.ColumnOrders) == 0 || len(low) == 0 || len(high) == 0 {
		return nil
	}
	// A footer has no checksum, but many writers state the bounds twice.
	if older := f.chunk(group, index).Statistics; len(older.Min) > 0 && (!bytes.Equal(older.Min, low) || !bytes.Equal(older.Max, high)) {
		return nil
	}
	data := slices.Concat(low, high)
	if width == 0 {
		le := binary.LittleEndian
		data = slices.Concat(le.AppendUint32(nil, uint32(len(low))), low, le.AppendUint32(nil, uint32(len(high))), high)
	} else if len(low) != width || len(high) != width {
		return nil
	}
	var both stored
	ends := typed.Values{Vector: column.NewVector(c.Type)}
	if both.start(c, format.Plain, data) != nil || both.read(&ends, 2) != nil || ends.Faults != nil || column.Compare(ends.Vector, 0, ends.Vector, 1) > 0 {
		return nil
	}
	return ends.Vector
}

// isSound reports whether every value of a column in a row group is sure to fit its type, and so need not be read to check that.
func (f *File) isSound(group, index int) bool {
	c := &f.Columns[index]
	return c.alwaysFits && len(c.lists) == 0 || c.Type.Kind == column.Date && f.bounds(group, index) != nil
}
