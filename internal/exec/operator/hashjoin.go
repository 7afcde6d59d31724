package operator

import (
	"cmp"
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/hashtable"
	"mrspec/internal/plan"
)

// IndexSize returns about how much memory an Index takes for this many rows, whose packed size is given.
func IndexSize(rows, packed int64) int64 { return packed*3/2 + 24*rows }

// Index holds the second input of a Lookup, or of a Join that keeps no unmatched right rows, by key.
// Once it is sealed, any number of tasks can probe it.
type Index struct {
	node     *plan.Node
	columns  plan.Columns
	rows     *column.Batch
	places   []int            // of the key in rows
	table    *hashtable.Table // nil without a key
	rowIDs   []uint32         // each row's key
	keyCount int
	// The rows of key i are byKey[firsts[i]:firsts[i+1]]. If all keys differ both are nil: key i is row i.
	firsts, byKey []int32
}

// joinKeys returns the key columns of both inputs.
func joinKeys(node *plan.Node) (left, right plan.Columns) {
	if op, ok := node.Op.(*plan.Lookup); ok {
		return op.Key, op.TableKey
	}
	op := node.Op.(*plan.Join)
	return op.LeftKey, op.RightKey
}

// NewIndex returns an empty index for about this many rows.
func NewIndex(node *plan.Node, rows int) *Index {
	_, keys := joinKeys(node)
	x := &Index{node: node, columns: joinColumns(node, 1), rowIDs: make([]uint32, 0, rows)}
	x.rows = column.NewBatch(x.columns.Types())
	if len(keys) > 0 {
		x.table = hashtable.New(keys.Types(), 64*rows+1<<16)
	}
	x.places = x.columns.Indexes(keys)
	return x
}

// Columns returns the layout that Add takes.
func (x *Index) Columns() plan.Columns { return x.columns }

// Add takes a copy of the next rows.
func (x *Index) Add(b *column.Batch) {
	x.rows.AppendRows(b, 0, b.Len)
	x.rowIDs = memory.Grow(x.rowIDs, b.Len)[:x.rows.Len]
	x.keyCount = 1
	if x.table != nil {
		x.table.Insert(pick(nil, b.Columns, x.places), x.rowIDs[x.rows.Len-b.Len:])
		x.keyCount = x.table.Len()
	}
}

// Seal follows the last Add.
func (x *Index) Seal() {
	if x.keyCount < x.rows.Len {
		x.firsts, x.byKey = make([]int32, x.keyCount+2), make([]int32, x.rows.Len)
		for _, id := range x.rowIDs {
			x.firsts[id+2]++
		}
		for i := 2; i < len(x.firsts); i++ {
			x.firsts[i] += x.firsts[i-1]
		}
		for row, id := range x.rowIDs {
			x.byKey[x.firsts[id+1]] = int32(row)
			x.firsts[id+1]++
		}
	}
	x.rowIDs = nil
}

// KeysDiffer reports whether no two rows of a sealed index have one key.
func (x *Index) KeysDiffer() bool { return x.firsts == nil }

// NotOneRow is the error of a lookup without a key.
func NotOneRow(node *plan.Node, rows int64) error {
	return inStep(node, fmt.Errorf("lookup %s has no key, so it needs exactly one row, but found %d; give it a key",
		diag.Escape(node.Op.(*plan.Lookup).Name), rows))
}

func severalMatches(op *plan.Lookup, keys []*column.Vector, row int) error {
	return fmt.Errorf("lookup %s finds several rows for %s; make its keys unique, or use a join",
		diag.Escape(op.Name), describeRow(op.TableKey, keys, row))
}

// prober finds the keys of one task's rows.
type prober struct {
	*Index
	places     []int
	nullsMatch bool
	keys       []*column.Vector
	ids        []uint32
	scratch    hashtable.Scratch
}

func (p *prober) find(b *column.Batch) []uint32 {
	p.ids, p.keys = column.Sized(p.ids, b.Len), pick(p.keys, b.Columns, p.places)
	if p.table == nil {
		for row := range p.ids {
			p.ids[row] = uint32(p.keyCount - 1) // Missing if there are no rows
		}
		return p.ids
	}
	p.table.Find(p.keys, p.ids, &p.scratch)
	for _, v := range p.keys {
		for row, isNull := range v.Nulls {
			if isNull && !p.nullsMatch {
				p.ids[row] = hashtable.Missing
			}
		}
	}
	return p.ids
}

// NewProbe returns the work of the index's node on rows of its first input, which keep their order.
func (x *Index) NewProbe(emit column.Emit) column.Emit {
	keys, _ := joinKeys(x.node)
	p := &prober{Index: x, places: x.node.Inputs[0].Columns.Indexes(keys)}
	if op, ok := x.node.Op.(*plan.Lookup); ok {
		p.nullsMatch = op.NullsMatch
		return p.lookUp(op, emit)
	}
	return p.join(x.node.Op.(*plan.Join), emit)
}

func (p *prober) lookUp(op *plan.Lookup, emit column.Emit) column.Emit {
	var made plan.Columns
	for _, c := range p.columns {
		if p.node.Columns.Index(c.ID) >= 0 {
			made = append(made, c)
		}
	}
	g, emitWith := newGatherer(p.columns, made), extend(p.node, made, emit)
	var rows []int32
	return func(b *column.Batch) error {
		rows = column.Sized(rows, b.Len)
		for row, id := range p.find(b) {
			rows[row] = int32(id)
			if id == hashtable.Missing || p.firsts == nil {
				continue
			}
			rows[row] = p.byKey[p.firsts[id]]
			if p.firsts[id+1]-p.firsts[id] > 1 {
				err := located(p.node, b, &column.RowError{Row: row, Err: severalMatches(op, p.keys, row)})
				if row == 0 {
					return err
				}
				return cmp.Or(emitWith(b.Slice(0, row), g.gather(p.rows, rows[:row]).Columns), err)
			}
		}
		return emitWith(b, g.gather(p.rows, rows).Columns)
	}
}

func (p *prober) join(op *plan.Join, emit column.Emit) column.Emit {
	pairs := newPairer(p.node, op, p.node.Inputs[0].Columns, p.columns, emit)
	pairs.right = p.rows
	return func(b *column.Batch) error {
		pairs.left = b
		for row, id := range p.find(b) {
			paired := id != hashtable.Missing
			if paired && pairs.needsPairs() {
				if err := p.pairWith(pairs, int32(row), id); err != nil {
					return err
				}
			}
			if err := pairs.endLeft(int32(row), paired); err != nil {
				return err
			}
		}
		return pairs.flush()
	}
}

func (p *prober) pairWith(pairs *pairer, left int32, id uint32) error {
	if p.firsts == nil {
		return pairs.add(left, int32(id))
	}
	for _, right := range p.byKey[p.firsts[id]:p.firsts[id+1]] {
		if err := pairs.add(left, right); err != nil {
			return err
		}
	}
	return nil
}
