package flow

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/plan/physical"
)

// verify fails with every check that the stored rows of an assert do not pass.
func (r *Run[S]) verify(a *physical.Assertion, t *table[S]) error {
	var lines []string
	fails := func(check, how string) {
		lines = append(lines, fmt.Sprintf("step %s: assert %s does not hold%s", diag.Escape(a.Node.Step), diag.Escape(check), how))
	}
	for i, check := range a.Op.Checks {
		failures := r.rowsOf(a.Tallies[i])
		if failures == 0 {
			continue
		}
		count := prose.Count(failures, "row")
		if failures > physical.ShownRows {
			count += fmt.Sprint(", of which the first ", physical.ShownRows, " are")
		}
		fails(check.Source, " for "+count+":")
		rows := NewStream(t.size, func() {}, t.Sources()...).then(Operator{Operator: a.Samples[i]})
		sample, err := r.store(rows, a.Samples[i].Node.Columns, physical.ShownRows)
		if err != nil {
			return err
		}
		err = sample.Stored.(Fetchable).Read(func(b *column.Batch) error {
			for row := range b.Len {
				lines = append(lines, "  "+column.Text(b.Columns[0], row))
			}
			return nil
		})
		sample.release()
		if err != nil {
			return err
		}
	}
	rows := t.rows
	if r.keeping != nil { // which may store only the rows that fail
		rows = r.rowsOf(a.Node)
	}
	if rows < a.Op.MinRows {
		fails(fmt.Sprint("min_rows: ", a.Op.MinRows), ": the step has "+prose.Count(rows, "row"))
	}
	if len(lines) == 0 {
		return nil
	}
	return cmp.Or(r.checkRowsLeft(), errors.New(strings.Join(lines, "\n"))) // the cause, rather than its effect
}
