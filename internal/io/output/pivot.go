package output

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/plan"
)

const maxPivotColumns = 10_000

// opener starts the writing of rows whose columns are known only now.
type opener func(plan.Columns) (format.BatchWriter, error)

// pivot sets rows aside until it has seen every value that makes a column, and then writes them side by side.
type pivot struct {
	*plan.Output
	open          opener
	name, value   int   // places in the layout
	kept, carried []int // those of the other columns, and of the key behind them

	spool  spool
	queue  queue
	packed []byte
	names  *column.Vector // each once
	seen   map[string]bool
	last   *column.Batch // the row before
	text   []byte
}

func newPivot(o *plan.Output, tempDir string, open opener) *pivot {
	names, types := o.Table.Columns.Names(), o.Layout().Types()
	p := &pivot{
		Output: o, open: open, name: slices.Index(names, o.Pivot.Columns.Text), value: slices.Index(names, o.Pivot.Values.Text),
		spool: spool{dir: tempDir, budget: spoolBudget}, seen: map[string]bool{}, last: column.NewBatch(types),
	}
	p.names = column.NewVector(types[p.name])
	for i := range types {
		switch {
		case i >= len(names):
			p.carried = append(p.carried, i)
		case i != p.name && i != p.value:
			p.kept = append(p.kept, i)
		}
	}
	return p
}

// continues reports whether a row of b belongs to the same wide row as the one before it, which it also returns.
func (p *pivot) continues(b *column.Batch, row int) (before *column.Batch, at int, same bool) {
	before, at = b, row-1
	if row == 0 {
		before, at = p.last, 0
	}
	differs := func(i int) bool { return column.Compare(before.Columns[i], at, b.Columns[i], row) != 0 }
	return before, at, before.Len > 0 && !slices.ContainsFunc(p.kept, differs)
}

func (p *pivot) remember(b *column.Batch) {
	if b.Len > 0 {
		p.last.Reset()
		p.last.AppendRows(b, b.Len-1, b.Len)
	}
}

func (p *pivot) Write(b *column.Batch) error {
	names := b.Columns[p.name]
	for row := range b.Len {
		if before, at, same := p.continues(b, row); same && column.Compare(before.Columns[p.name], at, names, row) == 0 {
			return p.twoValues(b, row)
		}
		p.text = column.AppendJSON(p.text[:0], names, row)
		if p.seen[string(p.text)] {
			continue
		}
		if len(p.seen) == maxPivotColumns {
			return fmt.Errorf("pivot would make more than %s columns of %s; pivot on a column with fewer values",
				humanize.Comma(maxPivotColumns), diag.Quote(p.Pivot.Columns.Text))
		}
		p.seen[string(p.text)] = true
		p.names.AppendRow(names, row)
	}
	p.remember(b)
	p.packed = column.Pack(p.packed[:0], b)
	return p.spool.add(&p.queue, p.packed)
}

func (p *pivot) twoValues(b *column.Batch, row int) error {
	var cell []string
	for _, i := range append(slices.Clip(p.kept), p.name) {
		value := diag.Shorten(string(column.AppendJSON(nil, b.Columns[i], row)))
		cell = append(cell, diag.Escape(p.Table.Columns[i].Name+": "+value))
	}
	return fmt.Errorf("pivot has two values of %s for the cell {%s}; aggregate them in a step first, or keep a column that tells them apart",
		diag.Quote(p.Pivot.Values.Text), strings.Join(cell, ", "))
}

// columns sorts the names, and returns the columns of the result.
func (p *pivot) columns() (plan.Columns, error) {
	order := make([]int32, p.names.Len())
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return column.Compare(p.names, int(a), p.names, int(b)) })
	sorted := column.NewVector(p.names.Type)
	sorted.Gather(p.names, order)
	p.names = sorted

	var columns plan.Columns
	taken := map[string]bool{}
	for _, i := range p.kept {
		columns, taken[p.Table.Columns[i].Name] = append(columns, p.Table.Columns[i]), true
	}
	for row := range p.names.Len() {
		c := p.Table.Columns[p.value]
		c.Name = column.Text(p.names, row)
		if p.names.IsNull(row) {
			c.Name = "(null)"
		} else if c.Name == "" {
			c.Name = "(empty)"
		}
		if taken[c.Name] {
			return nil, errors.New("pivot would make a second column " + diag.Quote(c.Name) + "; rename the first, or change that value")
		}
		columns, taken[c.Name] = append(columns, c), true
	}
	if len(columns) == 0 { // there are no rows either, but a file needs a column
		return plan.Columns{p.Table.Columns[p.value]}, nil
	}
	return columns, nil
}

func (p *pivot) Close() error {
	defer p.spool.close()
	columns, err := p.columns()
	if err != nil {
		return err
	}
	w, err := p.open(columns)
	if err != nil {
		return err
	}
	types := columns.Types()
	for _, i := range p.carried {
		types = append(types, p.last.Columns[i].Type)
	}
	s := &spreader{pivot: p, to: w, wide: column.NewBatch(types)}
	p.last.Reset()
	err = p.spool.drain(&p.queue, format.Unpacking(p.last.Types(), s.add))
	if err == nil {
		err = s.flush()
	}
	if err != nil {
		return err
	}
	return w.Close()
}

// spreader makes the wide rows.
type spreader struct {
	*pivot
	to   format.BatchWriter
	wide *column.Batch
	next int // the first of the names that the unfinished row has no cell for
}

func (s *spreader) add(b *column.Batch) error {
	const mostCells, mostBytes = 1 << 17, 4 << 20
	for row := range b.Len {
		if _, _, same := s.continues(b, row); !same {
			s.endRow()
			if s.wide.Len*len(s.wide.Columns) >= mostCells || s.wide.Len%16 == 15 && s.wide.Size() > mostBytes {
				if err := s.flush(); err != nil {
					return err
				}
			}
			s.startRow(b, row)
		}
		for column.Compare(s.names, s.next, b.Columns[s.name], row) != 0 {
			s.cell().AppendNull()
		}
		s.cell().AppendRow(b.Columns[s.value], row)
	}
	s.remember(b)
	return nil
}

// cell returns the column of the next cell.
func (s *spreader) cell() *column.Vector {
	s.next++
	return s.wide.Columns[len(s.kept)+s.next-1]
}

func (s *spreader) startRow(b *column.Batch, row int) {
	s.wide.Len, s.next = s.wide.Len+1, 0
	for i, place := range s.kept {
		s.wide.Columns[i].AppendRow(b.Columns[place], row)
	}
	for i, place := range s.carried {
		s.wide.Columns[len(s.kept)+s.names.Len()+i].AppendRow(b.Columns[place], row)
	}
}

func (s *spreader) endRow() {
	for s.wide.Len > 0 && s.next < s.names.Len() {
		s.cell().AppendNull()
	}
}

func (s *spreader) flush() error {
	if s.wide.Len == 0 {
		return nil
	}
	s.endRow()
	defer func() { s.wide = column.NewBatch(s.wide.Types()) }() // its size counts the storage that it keeps
	return s.to.Write(s.wide)
}

// checkPivot returns the columns that are sure to be in the result.
func (s *settings) checkPivot(mistakes *diag.List) plan.Columns {
	if s.Pivot == nil {
		return s.Table.Columns
	}
	names := s.Table.Columns.Names()
	for _, name := range []plan.Word{s.Pivot.Columns, s.Pivot.Values} {
		if !slices.Contains(names, name.Text) {
			mistakes.Addf(name.Pos, "%s has no column %s%s", diag.Quote(s.Table.Name), diag.Quote(name.Text), diag.Suggest(name.Text, names))
		}
		if slices.Contains(s.PartitionBy, name.Text) {
			mistakes.Addf(s.At("partition_by", name.Text), "pivot uses up %s, so the result cannot be partitioned by it", diag.Quote(name.Text))
		}
	}
	if s.Pivot.Columns.Text == s.Pivot.Values.Text {
		mistakes.Addf(s.Pivot.Values.Pos, "pivot needs two columns: one whose values name the new columns, and one that fills them")
	}
	return slices.DeleteFunc(slices.Clone(s.Table.Columns), func(c plan.Column) bool { return c.Name == s.Pivot.Columns.Text || c.Name == s.Pivot.Values.Text })
}
