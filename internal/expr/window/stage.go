package window

import (
	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/plan"
)

// outlet is the end of a stage. Its start and finish serve the stages that have nothing to do then.
type outlet struct {
	next    sink
	batch   column.Batch
	vectors []column.Vector
}

func (*outlet) start(int64)   {}
func (*outlet) finish() error { return nil }

// pass hands on the rows of b that begin at from, one for each mark, with the first rows of added. It copies no value.
func (o *outlet) pass(b *column.Batch, from int, marks []column.Mark, added *column.Vector) error {
	if len(marks) == 0 {
		return nil
	}
	o.vectors = o.vectors[:0]
	for _, v := range b.Columns {
		o.vectors = append(o.vectors, v.Slice(from, from+len(marks)))
	}
	o.vectors = append(o.vectors, added.Slice(0, len(marks)))
	o.batch.Len, o.batch.Columns = len(marks), o.batch.Columns[:0]
	for i := range o.vectors {
		o.batch.Columns = append(o.batch.Columns, &o.vectors[i])
	}
	return o.next(&o.batch, marks)
}

// passUntil hands on the rows of b before a failure, if there is one, and returns the earliest error.
func (o *outlet) passUntil(failure *column.RowError, b *column.Batch, from int, marks []column.Mark, added *column.Vector) error {
	return until(failure, marks, func(marks []column.Mark) error { return o.pass(b, from, marks, added) })
}

func until(failure *column.RowError, marks []column.Mark, use func([]column.Mark) error) error {
	if failure == nil {
		return use(marks)
	}
	if err := use(marks[:failure.Row]); err != nil {
		return err
	}
	return failure.Err
}

// arguments evaluates a window's expressions.
type arguments struct{ program *eval.Program }

func newArguments(layout plan.Columns, exprs ...*plan.Expr) arguments {
	return arguments{eval.New(exprs, layout)}
}

// each hands use the rows of b, in one or more parts, up to the first for which an expression fails.
func (a arguments) each(b *column.Batch, marks []column.Mark, use func(*column.Batch, []column.Mark, []*column.Vector) error) error {
	failure, err := a.program.Each(b, func(part *column.Batch, values []*column.Vector) error {
		if part.Len == 0 {
			return nil
		}
		own := marks[:part.Len]
		marks = marks[part.Len:]
		return use(part, own, values)
	})
	if err == nil && failure != nil {
		return failure.Err
	}
	return err
}

// ranking is rowNumber, rank and denseRank.
type ranking struct {
	outlet
	changesAt   column.Mark // the least mark at which a row gets a rank of its own
	dense       bool        // only such rows count
	ranks       *column.Vector
	rows, rank  int64 // within the key
	startsAfter int64 // the rows that the next key has had in other stretches
}

func newRowNumber(w setup) stage { return newRanking(w, column.Tie, false) }
func newRank(w setup) stage      { return newRanking(w, column.NewOrder, false) }
func newDenseRank(w setup) stage { return newRanking(w, column.NewOrder, true) }

func newRanking(w setup, changesAt column.Mark, dense bool) *ranking {
	return &ranking{outlet: w.out, changesAt: changesAt, dense: dense, ranks: column.NewVector(column.IntType)}
}

func (r *ranking) start(rowsBefore int64) { r.startsAfter = rowsBefore }

func (r *ranking) push(b *column.Batch, marks []column.Mark) error {
	r.ranks.Resize(len(marks))
	ranks, rows, rank, restart := r.ranks.Ints[:len(marks)], r.rows, r.rank, r.startsAfter
	dense, changesAt := r.dense, r.changesAt
	for i, mark := range marks {
		if mark == column.NewKey {
			rows = restart
		}
		changes := mark >= changesAt
		rows += column.BoolInt(changes) | column.BoolInt(!dense)
		if changes {
			rank = rows
		}
		ranks[i], restart = rank, 0
	}
	r.rows, r.rank, r.startsAfter = rows, rank, 0
	return r.pass(b, 0, marks, r.ranks)
}
