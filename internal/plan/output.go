package plan

// Output says where and how to write a table. An empty option has the format's default.
type Output struct {
	Name  string
	Table *Table // for rejects it has columns, but no node
	Path  Path   // "-" is standard output, and a final "/" makes a folder

	Format            string // empty if the path, or the terminal, decides
	Header            *bool
	Delimiter         string
	Parts             int
	PartitionBy       []string // names among Table.Columns
	ReplacePartitions bool
	ForExcel          bool
}

// Layout returns the columns of the batches that the output takes:
// the table's, followed by its key if that decides the part.
func (o *Output) Layout() Columns {
	if o.Parts > 1 {
		return append(append(Columns{}, o.Table.Columns...), o.Table.Key...)
	}
	return o.Table.Columns
}
