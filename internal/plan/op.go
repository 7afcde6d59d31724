package plan

import (
	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Op is what a node does: a pointer to one of the types in this file.
type Op interface {
	// Reads returns the columns that the operation itself looks at, as opposed to passing them on.
	Reads() []ColumnID
	// Describe tells people what it does, in the job's words, or nothing if they would not notice it.
	Describe() string
}

// Scan reads an input, in input order. It makes the columns of Input.Fields.
type Scan struct{ Input *Input }

// Values gives rows that are written in the job.
type Values struct {
	Columns Columns
	Rows    *column.Batch
}

// Compute adds columns, and passes on its input's. The expressions read only the input's.
type Compute struct{ Assignments []Assignment }

// Assignment is a column and the expression that gives it.
type Assignment struct {
	Column Column
	Expr   *Expr
}

// Filter keeps the rows for which Condition is true.
type Filter struct{ Condition *Expr }

// Explode repeats each row for every element of List.
type Explode struct {
	List    *Expr
	Element Column
}

// Number adds an int that grows with row order. Its values depend on the splits, so it only serves to sort by.
type Number struct{ Position Column }

// Union gives the rows of each input in turn. Sources[i][j] is the column of input i that becomes Columns[j].
type Union struct {
	Columns Columns
	Sources [][]ColumnID
}

// Lookup gives each row of its first input the columns of the row of its second, the table, that has an
// equal key. No match gives nulls, and two matches for a row are an error. Without a key the table must have one row.
type Lookup struct {
	Name          string
	Pos           diag.Pos
	Key, TableKey Columns // of the same types
	NullsMatch    bool
}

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
	Lookup                 *Lookup // set if the join stands in for a lookup too large for memory, whose rules then hold
}

// Ordering is one column to sort by. Null comes last in both directions.
type Ordering struct {
	Column     Column
	Descending bool
}

// Sort orders rows by Key and then by Order, stably. It keeps the first Keep rows of each key, and adds Windows.
type Sort struct {
	Key     Columns
	Order   []Ordering
	Keep    int64 // 0 keeps all
	Windows []Window
}

// Window is a column computed along the rows of each key. Its expressions may read the Sort's earlier windows.
type Window struct {
	Column    Column
	Name      string         // names its entry, which window.Of returns
	Arg       *Expr          // of lag and lead
	Aggregate *AggregateCall // of running and moving
	Count     int64          // rows for lag, lead and moving, or units if there is a Unit
	Unit      string         // moving along the Sort's first Order column, such as "day"
}

// Aggregate gives one row for each key, in ascending order; without a key, exactly one row.
// It passes on Key and makes the columns of Calls, which see the rows of a key by Order and then in input order.
type Aggregate struct {
	Key   Columns
	Order []Ordering
	Calls []*AggregateCall
}

// AggregateCall is one use of an aggregate function.
type AggregateCall struct {
	Column   Column // the result
	Name     string
	Args     []*Expr
	Fraction float64 // of quantile and median
	Source   string  // as the job spells it, for messages
}

// Limit keeps the first rows.
type Limit struct{ Rows int64 }

// Assert passes its rows on, and fails at the first for which a condition is not true.
type Assert struct {
	Conditions []*Expr
	Shown      Columns // the row as the message shows it
}
