package plan

import (
	"slices"

	"mrspec/internal/base/diag"
)

// Lookup gives each row of its first input the columns of the row of its second, the table, that has an
// equal key. No match gives nulls, and two matches for a row are an error. Without a key the table must have one row.
type Lookup struct {
	Name          string
	Pos           diag.Pos
	Key, TableKey Columns // of the same types
	NullsMatch    bool
}

// Traits implements Op.
func (*Lookup) Traits() Traits { return Traits{RowByRow: true} }

// Reads implements Op.
func (op *Lookup) Reads() []ColumnID { return slices.Concat(op.Key, op.TableKey).IDs() }

// Describe implements Op.
func (op *Lookup) Describe() string { return op.Name + by(op.Key) }

// Prune implements Op.
func (op *Lookup) Prune(d Demand) (Op, bool) { return op, d.Ordered }

// JoinKind says which rows a join keeps.
type JoinKind string

// The kinds of join.
const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Right JoinKind = "right"
	Full  JoinKind = "full"
	Semi  JoinKind = "semi"
	Anti  JoinKind = "anti"
)

// Join pairs the rows of two inputs that have equal keys with no null in them. Keys come in ascending order.
// Within a key, the left rows come in order, each with its matches in order, and then the unmatched right rows.
// It makes Key and passes on the other columns of both inputs (only the left's for Semi and Anti),
// but not LeftKey and RightKey.
type Join struct {
	Kind                   JoinKind
	Key, LeftKey, RightKey Columns // of the same types
	Match                  *Expr   // optional; reads Key and the columns that are passed on
	Unordered              bool    // nothing can see the order of the result

	// Lookup is set if the join stands in for a lookup too large for memory. Each left row then gets only its
	// first match, in which the bool column Several is made true if there are more.
	Lookup  *Lookup
	Several ColumnID
}

// Keeps reports whether the rows of a side, 0 or 1, are in the result if they have no match.
func (op *Join) Keeps(side int) bool {
	if side == 0 {
		return op.Kind == Left || op.Kind == Full || op.Kind == Anti
	}
	return op.Kind == Right || op.Kind == Full
}

// Traits implements Op.
func (*Join) Traits() Traits { return Traits{} }

// Reads implements Op.
func (op *Join) Reads() []ColumnID {
	return append(slices.Concat(op.LeftKey, op.RightKey).IDs(), Reads(op.Match)...)
}

// Describe implements Op.
func (op *Join) Describe() string {
	if op.Match == nil {
		return string(op.Kind) + by(op.Key)
	}
	return string(op.Kind) + by(op.Key) + ", matching " + spelling(op.Match)
}

// Prune implements Op.
func (op *Join) Prune(d Demand) (Op, bool) {
	pruned := *op
	pruned.Unordered = !d.Ordered
	return &pruned, d.Ordered
}
