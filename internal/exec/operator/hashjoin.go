package operator

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/hashtable"
	"mrspec/internal/plan"
)

// IndexSize returns about how much memory the Index of a node takes for this many rows, whose packed size is given.
func IndexSize(node *plan.Node, rows, packed int64) int64 {
	const perSpan, perNumber, perOtherKey = 4, 44, 72
	_, key := joinKeys(node)
	perRow := perSpan * int64(len(node.Inputs[1].Columns))
	if len(key) == 1 && key[0].Type.InInts() {
		return packed + (perRow+perNumber)*rows
	}
	return packed*3/2 + (perRow+perOtherKey)*rows // long keys are held twice
}

// Index holds the second input of a Lookup, or of a Join that keeps no unmatched right rows, by key.
// Once it is sealed, any number of tasks can probe it.
type Index struct {
	node     *plan.Node
	columns  plan.Columns
	rows     *column.Batch
	places   []int            // of the key in rows
	table    *hashtable.Table // nil without a key
	keyCount int
	// The rows of key i are byKey[firsts[i]:firsts[i+1]]. If all keys differ both are nil: key i is row i.
	firsts, byKey []int32
	trees         map[uint32]*sharedTree // of the keys with many rows, if the join has a match
}

// joinKeys returns the key columns of both inputs.
func joinKeys(node *plan.Node) (left, right plan.Columns) {
	if op, ok := node.Op.(*plan.Lookup); ok {
		return op.Key, op.TableKey
	}
	op := node.Op.(*plan.Join)
	return op.LeftKey, op.RightKey
}

// NewIndex returns an empty index.
func NewIndex(node *plan.Node) *Index {
	_, keys := joinKeys(node)
	x := &Index{node: node, columns: joinColumns(node, 1)}
	x.rows, x.places = column.NewBatch(x.columns.Types()), x.columns.Indexes(keys)
	return x
}

// Reserve makes room for so many rows, with so many bytes in the strings of a column.
func (x *Index) Reserve(rows int, text func(plan.Column) int) {
	for i, v := range x.rows.Columns {
		v.Reserve(rows, text(x.columns[i]))
	}
}

// Columns returns the layout that Add takes.
func (x *Index) Columns() plan.Columns { return x.columns }

// Add takes a copy of the next rows.
func (x *Index) Add(b *column.Batch) { x.rows.AppendRows(b, 0, b.Len) }

// Seal follows the last Add.
func (x *Index) Seal() {
	for _, v := range x.rows.Columns {
		if !slices.Contains(v.Nulls, true) { // which saves each probe a miss in the cache
			v.Nulls = nil
		}
	}
	rowIDs := memory.Make[uint32](x.rows.Len)
	x.keyCount = min(x.rows.Len, 1)
	if len(x.places) > 0 {
		keys := &column.Batch{Len: x.rows.Len, Columns: pick(nil, x.rows.Columns, x.places)}
		x.table = hashtable.New(keys.Types(), 0)
		x.table.Reserve(keys.Columns)
		for from := 0; from < keys.Len; from += column.BatchRows {
			to := min(from+column.BatchRows, keys.Len)
			x.table.Insert(keys.Slice(from, to).Columns, rowIDs[from:to])
		}
		x.keyCount = x.table.Len()
	}
	if x.keyCount == x.rows.Len {
		return
	}
	firsts, byKey := make([]int32, x.keyCount+2), memory.Make[int32](x.rows.Len)
	for _, id := range rowIDs {
		firsts[id+2]++
	}
	for i := 2; i < len(firsts); i++ {
		firsts[i] += firsts[i-1]
	}
	for row, id := range rowIDs {
		byKey[firsts[id+1]] = int32(row)
		firsts[id+1]++
	}
	x.firsts, x.byKey = firsts, byKey
	if op, ok := x.node.Op.(*plan.Join); ok && op.Match != nil {
		x.trees = map[uint32]*sharedTree{}
		for id := range uint32(x.keyCount) {
			if firsts[id+1]-firsts[id] > fewRights {
				x.trees[id] = &sharedTree{}
			}
		}
	}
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
		pairs.setLeft(b)
		if pairs.match == nil && (p.firsts == nil || !pairs.tellsPairs) {
			pairs.setOnce(p.find(b))
			return pairs.flush()
		}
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
	rights := p.byKey[p.firsts[id]:p.firsts[id+1]]
	if pairs.searches(len(rights)) {
		if done, err := pairs.addWithin(left, p.treeOf(id, pairs.bounds, rights)); done {
			return err
		}
	}
	return pairs.addAll(left, rights)
}

// sharedTree is built by the first task that meets its key.
type sharedTree struct {
	once sync.Once
	tree *boundTree
}

func (x *Index) treeOf(id uint32, b *bounds, rights []int32) *boundTree {
	shared := x.trees[id]
	shared.once.Do(func() { shared.tree = b.index(x.rows, rights) })
	return shared.tree
}
