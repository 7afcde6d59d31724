package plan

import (
	"fmt"
	"slices"

	"mrspec/internal/base/column"
)

// Scan reads an input, in input order. It makes the columns of Input.Fields.
type Scan struct{ Input *Input }

// Traits implements Op.
func (*Scan) Traits() Traits { return Traits{} }

// Reads implements Op.
func (*Scan) Reads() []ColumnID { return nil }

// Describe implements Op.
func (op *Scan) Describe() string { return op.Input.Name }

// Prune implements Op.
func (op *Scan) Prune(d Demand) (Op, bool) {
	if op.Input.Database != nil {
		return &Scan{Input: op.Input.WithAnyOrder(!d.Ordered && !op.Input.numbersRows(d))}, false
	}
	// Later rules set the copy's Prefilter.
	input := *op.Input
	return &Scan{Input: &input}, false
}

// Values gives rows that are written in the job.
type Values struct {
	Columns Columns
	Rows    *column.Batch
}

// Traits implements Op.
func (*Values) Traits() Traits { return Traits{} }

// Reads implements Op.
func (*Values) Reads() []ColumnID { return nil }

// Describe implements Op.
func (op *Values) Describe() string { return fmt.Sprint(op.Rows.Len, ", written in the job") }

// Prune implements Op.
func (op *Values) Prune(Demand) (Op, bool) { return op, false }

// Union gives the rows of each input in turn. Sources[i][j] is the column of input i that becomes Columns[j].
type Union struct {
	Columns Columns
	Sources [][]ColumnID
}

// Traits implements Op.
func (*Union) Traits() Traits { return Traits{} }

// Reads implements Op.
func (op *Union) Reads() []ColumnID { return slices.Concat(op.Sources...) }

// Describe implements Op.
func (op *Union) Describe() string { return fmt.Sprint(len(op.Sources), " maps, one after another") }

// Prune implements Op.
func (op *Union) Prune(d Demand) (Op, bool) {
	pruned := &Union{Columns: d.Of(op.Columns), Sources: make([][]ColumnID, len(op.Sources))}
	places := op.Columns.Indexes(pruned.Columns)
	for i, sources := range op.Sources {
		for _, place := range places {
			pruned.Sources[i] = append(pruned.Sources[i], sources[place])
		}
	}
	return pruned, d.Ordered
}
