package operator

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/plan"
)

// none stands for the absent side of a pair.
const none = -1

// pairer turns pairs of rows with equal keys into the rows of a join, however they were found.
// The caller sets the left and the right rows, lists rows of them, and flushes before it changes either.
type pairer struct {
	node                  *plan.Node
	op                    *plan.Join
	emit                  column.Emit
	left, right           *column.Batch
	keepsLeft, keepsRight bool // rows without a match
	tellsPairs            bool // false if only the left rows come out

	lefts, rights []int32
	out           *pairGatherer

	// With a match expression the lists hold candidates. A row listed with none follows its candidates,
	// and applyMatch keeps or drops it by whether one of them has matched.
	match         *eval.Program
	bounds        *bounds // nil if the match has none
	candidates    *pairGatherer
	tried         [2][]int32
	holds         *column.Vector
	leftMatched   bool
	rightsMatched []bool // for each row of right; the caller provides it if keepsRight
}

func newPairer(node *plan.Node, op *plan.Join, left, right plan.Columns, emit column.Emit) *pairer {
	p := &pairer{
		node: node, op: op, emit: emit,
		keepsLeft:  op.Keeps(0),
		keepsRight: op.Keeps(1),
		tellsPairs: op.Kind != plan.Semi && op.Kind != plan.Anti,
		out:        newPairGatherer(op, left, right, node.Columns),
	}
	if op.Match != nil {
		columns := readBy(slices.Concat(op.Key, left, right), op.Match)
		p.holds, p.bounds = column.NewVector(column.BoolType), newBounds(op, left, right)
		p.match, p.candidates = eval.New([]*plan.Expr{op.Match}, columns), newPairGatherer(op, left, right, columns)
	}
	return p
}

// setLeft makes b the left rows. It is also called when their batch has been filled anew.
func (p *pairer) setLeft(b *column.Batch) {
	p.left = b
	if p.bounds != nil {
		p.bounds.knowsLefts = false
	}
}

// searches reports whether it pays to search so many right rows of a key, and not to try each.
func (p *pairer) searches(rights int) bool { return p.bounds != nil && rights > fewRights }

// addWithin lists a left row with those right rows of a tree that can match it. It reports false if the tree is of no use.
func (p *pairer) addWithin(left int32, tree *boundTree) (bool, error) {
	if tree == nil {
		return false, nil
	}
	rights, ok := p.bounds.candidates(tree, p.left, left, !p.tellsPairs)
	return ok, p.addAll(left, rights)
}

func (p *pairer) add(left, right int32) error {
	p.lefts, p.rights = append(p.lefts, left), append(p.rights, right)
	if len(p.lefts) < column.BatchRows {
		return nil
	}
	return p.flush()
}

// addAll lists a left row with each of some right rows.
func (p *pairer) addAll(left int32, rights []int32) error {
	for len(rights) > 0 {
		n := min(len(rights), column.BatchRows-len(p.lefts))
		for _, right := range rights[:n] {
			p.lefts, p.rights = append(p.lefts, left), append(p.rights, right)
		}
		rights = rights[n:]
		if len(p.lefts) < column.BatchRows {
			return nil
		}
		if err := p.flush(); err != nil {
			return err
		}
	}
	return nil
}

// setOnce lists the result of a join without a match expression, in which a left row comes out at most once.
// found has the right row of each, or hashtable.Missing, which becomes none as an int32.
func (p *pairer) setOnce(found []uint32) {
	lefts, rights := column.Sized(p.lefts, len(found)), column.Sized(p.rights, len(found))
	stays := [2]int64{column.BoolInt(p.keepsLeft), column.BoolInt(p.op.Kind != plan.Anti)} // without a match, and with one
	kept := int64(0)
	for left, right := range found {
		lefts[kept], rights[kept] = int32(left), int32(right)
		kept += stays[column.BoolInt(int32(right) != none)&1]
	}
	p.lefts, p.rights = lefts[:kept], rights[:kept]
}

// needsPairs is false if it is enough to know whether a key has right rows.
func (p *pairer) needsPairs() bool { return p.tellsPairs || p.match != nil }

// addPairs lists a left row with the right rows from up to to, which have its key.
func (p *pairer) addPairs(left, from, to int32) error {
	for right := from; right < to && p.needsPairs(); right++ {
		if err := p.add(left, right); err != nil {
			return err
		}
	}
	return nil
}

// endLeft follows the last pair of a left row. paired says whether its key has right rows.
func (p *pairer) endLeft(left int32, paired bool) error {
	if p.match != nil || p.keepsAlone(paired) {
		return p.add(left, none)
	}
	return nil
}

func (p *pairer) keepsAlone(matched bool) bool {
	return p.keepsLeft && !matched || p.op.Kind == plan.Semi && matched
}

// endRights follows the last pair of the key that these right rows have. paired says whether that has left rows.
func (p *pairer) endRights(from, to int32, paired bool) error {
	for right := from; right < to && p.keepsRight && (p.match != nil || !paired); right++ {
		if err := p.add(none, right); err != nil {
			return err
		}
	}
	return nil
}

func (p *pairer) flush() (err error) {
	if p.match != nil && len(p.lefts) > 0 {
		err = p.applyMatch()
	}
	lefts, rights := p.lefts, p.rights
	p.lefts, p.rights = lefts[:0], rights[:0]
	if len(lefts) > 0 {
		if err := p.emit(p.out.gather(p.left, p.right, lefts, rights)); err != nil {
			return err
		}
	}
	return err
}

// applyMatch cuts the lists down to the rows of the result, up to the first failure.
func (p *pairer) applyMatch() error {
	lefts, rights := p.tried[0][:0], p.tried[1][:0]
	for i, left := range p.lefts {
		if left != none && p.rights[i] != none {
			lefts, rights = append(lefts, left), append(rights, p.rights[i])
		}
	}
	p.tried = [2][]int32{lefts, rights}
	holds := p.holds
	holds.Reset()
	var failure *column.RowError
	if len(lefts) > 0 {
		failure, _ = p.match.Each(p.candidates.gather(p.left, p.right, lefts, rights), func(b *column.Batch, results []*column.Vector) error {
			holds.AppendRows(results[0], 0, b.Len)
			return nil
		})
	}
	kept, candidate := 0, 0
	defer func() { p.lefts, p.rights = p.lefts[:kept], p.rights[:kept] }()
	for i, left := range p.lefts {
		right, keep := p.rights[i], false
		switch {
		case left == none:
			keep = !p.rightsMatched[right]
		case right == none:
			keep, p.leftMatched = p.keepsAlone(p.leftMatched), false
		case failure != nil && candidate == failure.Row:
			return inStep(p.node, failure.Err)
		default:
			if holds.Ints[candidate] != 0 && !holds.IsNull(candidate) {
				keep, p.leftMatched = p.tellsPairs, true
				if p.keepsRight {
					p.rightsMatched[right] = true
				}
			}
			candidate++
		}
		if keep {
			p.lefts[kept], p.rights[kept] = left, right
			kept++
		}
	}
	return nil
}

// pairGatherer builds some of a join's columns for a list of pairs.
type pairGatherer struct {
	out *column.Batch
	// Each column's place on either side, or -1. A key column is on both.
	inLeft, inRight []int
	mayLackLeft     bool
}

func newPairGatherer(op *plan.Join, left, right, columns plan.Columns) *pairGatherer {
	g := &pairGatherer{column.NewBatch(columns.Types()), left.Indexes(columns), right.Indexes(columns), op.Keeps(1)}
	for i, c := range columns {
		if k := op.Key.Index(c.ID); k >= 0 {
			g.inLeft[i], g.inRight[i] = left.Index(op.LeftKey[k].ID), right.Index(op.RightKey[k].ID)
		}
	}
	return g
}

func (g *pairGatherer) gather(left, right *column.Batch, lefts, rights []int32) *column.Batch {
	g.out.Len = len(lefts)
	for i, v := range g.out.Columns {
		switch inLeft, inRight := g.inLeft[i], g.inRight[i]; {
		case inLeft < 0:
			v.Gather(right.Columns[inRight], rights)
			v.Fetch()
		case inRight < 0 || !g.mayLackLeft:
			v.Gather(left.Columns[inLeft], lefts)
		default:
			v.Reset()
			for pair, row := range lefts {
				if row != none {
					v.AppendRow(left.Columns[inLeft], int(row))
				} else {
					v.AppendRow(right.Columns[inRight], int(rights[pair]))
				}
			}
		}
	}
	return g.out
}

// hasNull reports whether a row is null in any of the columns.
func hasNull(columns []*column.Vector, row int) bool {
	for _, v := range columns {
		if v.IsNull(row) {
			return true
		}
	}
	return false
}
