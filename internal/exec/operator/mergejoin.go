package operator

import (
	"slices"
	"sync"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/plan"
)

// Within a key the right rows come first, to be held while the left rows stream past.
const (
	rightTag = 0
	leftTag  = 1
)

// mergeJoin runs a Join by shuffling both inputs.
type mergeJoin struct {
	node    *plan.Node
	op      *plan.Join
	columns [2]plan.Columns // of each input, those that the shuffle carries
	in, out [2]*shuffle.Layout
}

func newMergeJoin(node *plan.Node, op *plan.Join) *mergeJoin {
	j := &mergeJoin{node: node, op: op}
	for side, keys := range [2]plan.Columns{op.LeftKey, op.RightKey} {
		j.columns[side] = joinColumns(node, side)
		carried := func(id plan.ColumnID) bool { return j.columns[side].Index(id) >= 0 }
		j.in[side], j.out[side] = rowLayout(node.Inputs[side].Columns, keys, nil, carried), rowLayout(j.columns[side], keys, nil, carried)
		for _, layout := range []*shuffle.Layout{j.in[side], j.out[side]} {
			layout.Tagged, layout.Tag = true, [2]int{leftTag, rightTag}[side]
		}
	}
	return j
}

// joinColumns returns the columns of one input that a Join or a Lookup uses.
func joinColumns(node *plan.Node, side int) plan.Columns {
	read := node.Op.Reads()
	return slices.DeleteFunc(slices.Clone(node.Inputs[side].Columns), func(c plan.Column) bool {
		return node.Columns.Index(c.ID) < 0 && !slices.Contains(read, c.ID)
	})
}

func (j *mergeJoin) Configure(*shuffle.Options) {}

func (j *mergeJoin) NewMapper(input int, sorter *shuffle.Sorter, _ Options) Mapper {
	return rowMapper{sorter, j.in[input]}
}

func (j *mergeJoin) NewReducer(options Options, emit column.Emit) Reducer {
	r := &joinReducer{mergeJoin: j, pairs: newPairer(j.node, j.op, j.columns[0], j.columns[1], emit)}
	r.left, r.right = column.NewBatch(j.columns[0].Types()), column.NewBatch(j.columns[1].Types())
	r.leftKey = pick(nil, r.left.Columns, j.columns[0].Indexes(j.op.LeftKey))
	r.held = heldRows{store: options.Space.NewStore(), pageSize: options.Memory / 4, page: column.NewBatch(j.columns[1].Types()), read: column.NewBatch(j.columns[1].Types())}
	if r.pairs.bounds != nil { // the worker's room for sorting is free by now
		r.held.pageSize, r.held.budget = 2*options.Memory, options.Space.Budget
	}
	return r
}

type joinReducer struct {
	*mergeJoin
	pairs       *pairer
	left, right *column.Batch
	leftKey     []*column.Vector
	starts      [2][]uint32 // by tag
	ends        [][2]int32  // for each group in the chunk, by tag
	matched     []bool

	// The right rows of a key that spans chunks, and whether it has had left rows to pair with.
	held       heldRows
	holding    bool
	heldPaired bool
	heldTree   func() *boundTree // of the page in memory, once the left rows have begun
}

func (r *joinReducer) Start(int64) {}

func (r *joinReducer) Finish() error { return nil }

func (r *joinReducer) Push(chunk *shuffle.Chunk) error {
	r.decode(chunk)
	r.pairs.setLeft(r.left)
	whole := r.ends
	if chunk.Open || r.holding {
		whole = whole[:len(whole)-1]
	}
	r.matched = column.Sized(r.matched, r.right.Len)
	clear(r.matched)
	r.pairs.right, r.pairs.rightsMatched = r.right, r.matched
	var from [2]int32
	for _, to := range whole {
		if err := r.joinGroup(from, to); err != nil {
			return err
		}
		from = to
	}
	if err := r.pairs.flush(); err != nil || len(whole) == len(r.ends) {
		return err
	}
	r.holding = chunk.Open
	return r.joinPart(from)
}

func (r *joinReducer) decode(chunk *shuffle.Chunk) {
	starts, ends := [2][]uint32{r.starts[0][:0], r.starts[1][:0]}, r.ends[:0]
	for i, start := range chunk.Starts {
		if chunk.Marks[i] == column.NewKey && i > 0 {
			ends = append(ends, [2]int32{int32(len(starts[0])), int32(len(starts[1]))})
		}
		tag := chunk.Tag(start) & 1
		starts[tag] = append(starts[tag], start)
	}
	ends = append(ends, [2]int32{int32(len(starts[0])), int32(len(starts[1]))})
	r.starts, r.ends = starts, ends
	for side, b := range [2]*column.Batch{r.left, r.right} {
		layout := r.out[side]
		b.Len = len(starts[layout.Tag])
		chunk.DecodeGroup(layout, starts[layout.Tag], b.Columns)
		chunk.DecodeRest(layout, starts[layout.Tag], b.Columns)
	}
}

// canPair reports whether a left row's key can match at all.
func (r *joinReducer) canPair(left int32) bool {
	return r.op.Lookup != nil && r.op.Lookup.NullsMatch || !hasNull(r.leftKey, int(left))
}

// addFirstPair lists a left row of a lookup with the first of its matches, which notes whether there are more.
func (r *joinReducer) addFirstPair(left, first int32, matches int) error {
	r.pairs.right.Columns[r.columns[1].Index(r.op.Several)].Ints[first] = column.BoolInt(matches > 1)
	return r.pairs.add(left, first)
}

// treeOf returns the search tree of the pairer's right rows from up to to, or nil if each must be tried.
func (r *joinReducer) treeOf(from, to int32) *boundTree {
	if !r.pairs.searches(int(to - from)) {
		return nil
	}
	return r.pairs.bounds.index(r.pairs.right, countUp(nil, int(from), int(to)))
}

// pairInChunk lists a left row with the right rows from up to to, or with those that their tree finds.
func (r *joinReducer) pairInChunk(left, from, to int32, tree *boundTree) error {
	if done, err := r.pairs.addWithin(left, tree); done {
		return err
	}
	if r.op.Lookup != nil {
		return r.addFirstPair(left, from, int(to-from))
	}
	return r.pairs.addPairs(left, from, to)
}

// pairWithHeld lists a left row with the held rows.
func (r *joinReducer) pairWithHeld(left int32) error {
	p, pages := r.pairs, 0
	if r.heldTree == nil {
		r.heldTree = sync.OnceValue(func() *boundTree { return r.treeOf(0, int32(r.held.page.Len)) })
	}
	return r.held.each(p, func() error {
		pages++
		switch {
		case r.op.Lookup == nil && p.right == r.held.page:
			return r.pairInChunk(left, 0, int32(p.right.Len), r.heldTree())
		case r.op.Lookup == nil:
			return p.addPairs(left, 0, int32(p.right.Len))
		case pages == 1:
			return r.addFirstPair(left, 0, r.held.rows)
		default:
			return nil
		}
	})
}

func (r *joinReducer) joinGroup(from, to [2]int32) error {
	p := r.pairs
	paired := from[leftTag] < to[leftTag] && from[rightTag] < to[rightTag] && r.canPair(from[leftTag])
	const fewLefts = 8 // sorting the right rows costs about as much as trying them so often
	var tree *boundTree
	if paired && to[leftTag]-from[leftTag] > fewLefts {
		tree = r.treeOf(from[rightTag], to[rightTag])
	}
	for left := from[leftTag]; left < to[leftTag]; left++ {
		if paired {
			if err := r.pairInChunk(left, from[rightTag], to[rightTag], tree); err != nil {
				return err
			}
		}
		if err := p.endLeft(left, paired); err != nil {
			return err
		}
	}
	return p.endRights(from[rightTag], to[rightTag], paired)
}

// joinPart takes the rest of the chunk, which is part of a key too large for one.
func (r *joinReducer) joinPart(from [2]int32) error {
	p := r.pairs
	if err := r.held.add(r.right, int(from[rightTag])); err != nil {
		return err
	}
	for left := from[leftTag]; left < int32(r.left.Len); left++ {
		paired := r.held.rows > 0 && r.canPair(left)
		if paired && p.needsPairs() {
			if err := r.pairWithHeld(left); err != nil {
				return err
			}
		}
		r.heldPaired = r.heldPaired || paired
		if err := p.endLeft(left, paired); err != nil {
			return err
		}
	}
	if err := p.flush(); err != nil || r.holding {
		return err
	}
	defer r.release()
	if !p.keepsRight {
		return nil
	}
	if err := r.held.each(p, func() error { return p.endRights(0, int32(p.right.Len), r.heldPaired) }); err != nil {
		return err
	}
	return p.flush()
}

func (r *joinReducer) release() {
	r.held.clear()
	r.heldPaired, r.heldTree = false, nil
}
