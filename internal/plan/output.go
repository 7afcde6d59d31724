package plan

import (
	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Output says where and how to write a table. An empty option has the format's default.
type Output struct {
	Name  string
	Table *Table // for rejects it has columns, but no node
	Path  Path   // "-" is standard output, and a final "/" makes a folder
	// Database, if not nil, is the table to write. Path is then its address.
	Database *Database

	Format      string // empty if the path, or the terminal, decides
	Header      *bool
	Delimiter   string
	NullAs      string
	Compression Compression
	Parts       int
	PartitionBy []string // names among Table.Columns
	Replace     Replace
	ForExcel    bool

	Pivot  *Pivot
	Report *Report // set together with Sheet
	Sheet  *Sheet

	Places []Place // of the keys that the job writes
}

// Compression is a way to compress an output.
type Compression string

// The compressions.
const (
	Gzip Compression = "gzip"
	Zstd Compression = "zstd"
)

// Place is where a job writes a key of an output, or an item of its value.
type Place struct {
	Key, Item string
	Pos       diag.Pos
}

// At returns the place of a key's item, or with "" of the key itself. It falls back to the path.
func (o *Output) At(key, item string) diag.Pos {
	for _, p := range o.Places {
		if p.Key == key && p.Item == item {
			return p.Pos
		}
	}
	return o.Path.Pos
}

// Replace says how much of what is stored an output takes the place of.
type Replace struct {
	Mode ReplaceMode
	// Fixed lists the partition columns that can have only some values in this run:
	// those that ReplaceNamed names, or else those that a where fixes to a constant.
	Fixed []Fixed
	// Doubtful says that the run may stand for only some of the partitions that have those values.
	Doubtful bool
}

// Fixed is a column and its values, which are of the column's type.
type Fixed struct {
	Column string
	Values *column.Vector
}

// ReplaceMode is what a job says under replace.
type ReplaceMode string

// The modes of replacing.
const (
	ReplaceUnstated   ReplaceMode = ""           // everything, unless a partition would be lost
	ReplaceAll        ReplaceMode = "all"        // everything
	ReplaceWritten    ReplaceMode = "written"    // the partitions that get rows
	ReplacePartitions ReplaceMode = "partitions" // those, and the ones with the Fixed values
	ReplaceNamed      ReplaceMode = "named"      // the ones with the Fixed values; a row for another is an error
)

// Partial reports whether the mode leaves some partitions as they are.
func (m ReplaceMode) Partial() bool { return m != ReplaceUnstated && m != ReplaceAll }

// Layout returns the columns of the batches that the output takes:
// the table's, followed by its key if that decides the part.
func (o *Output) Layout() Columns {
	if o.Parts > 1 {
		return append(append(Columns{}, o.Table.Columns...), o.Table.Key...)
	}
	return o.Table.Columns
}
