package physical

import (
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// JoinChoice is a join whose method waits for the sizes of its sides. A run takes one of Hashes,
// if there are any, where that pays and its index fits in memory. Otherwise it merges the sides.
type JoinChoice struct {
	Sides  [2]*Pipeline
	Hashes []Hash
	Merge  *Exchange
	// Keyless joins give and fail as if the first side probed the second, whatever their method.
	Keyless bool
}

// Hash is a hash join: one side is held in an index, and the other probes it.
type Hash struct {
	Held    int      // the side
	Probe   Operator // its node has the held side as its second input
	AnySize bool     // it need not be small beside the other side
}

// Holding returns the hash join that holds a side, or nil if none may or it does not pay for so many rows.
// It serves a run that has counts or estimates of rows; Choose serves one that knows only bytes.
func (c *JoinChoice) Holding(side int, held, probing float64, workers int) *Hash {
	for i := range c.Hashes {
		if c.Hashes[i].Held == side && c.Hashes[i].pays(held, probing, workers) {
			return &c.Hashes[i]
		}
	}
	return nil
}

// pays reports whether the hash join is quicker than merging, for so many rows on either side. One goroutine builds the index.
// For a key of one number, that takes about a third of the time for a row that merging takes on all workers; for others, longer.
func (h *Hash) pays(held, probing float64, workers int) bool {
	const negligible = 100_000
	key := h.Probe.Node.Op.(*plan.Join).Key
	switch {
	case h.AnySize || held <= negligible:
		return true
	case len(key) == 1 && key[0].Type.Kind != column.String:
		return held*float64(workers) <= 3*(held+probing)
	default:
		return held*float64(max(workers, 2)) <= probing || held <= 5*negligible && held <= probing
	}
}

// Choose returns the hash join that holds the least, or nil if merging is quicker. sizes are the sides' bytes.
func (c *JoinChoice) Choose(sizes [2]int64, workers int) *Hash {
	if len(c.Hashes) == 0 {
		return nil
	}
	best := &c.Hashes[0]
	for i, hash := range c.Hashes {
		if sizes[hash.Held] < sizes[best.Held] {
			best = &c.Hashes[i]
		}
	}
	// One goroutine builds the index, so that must be no more than one worker's share of the rest.
	const negligible = 1 << 20
	share := sizes[1-best.Held] / int64(max(workers, 2))
	if best.AnySize || sizes[best.Held] <= max(share, negligible) {
		return best
	}
	return nil
}

// How implements Source.
func (c *JoinChoice) How() string {
	if len(c.Hashes) == 0 {
		return (&Shuffle{Exchange: c.Merge}).How()
	}
	held := [2]string{"the first side", "the second side"}[c.Hashes[0].Held]
	if len(c.Hashes) > 1 {
		held = "either side"
	}
	condition := "is small"
	if c.Hashes[0].AnySize {
		condition = "fits in memory"
	}
	return fmt.Sprintf("%s if %s %s, else %s; settled at run time by size", HashJoin, held, condition, c.Merge.Method)
}

func (c *JoinChoice) line(number func(*Pipeline) int) string {
	sides := numbers(c.Sides[:], " and ", number)
	if len(c.Hashes) == 0 {
		return fmt.Sprintf("%s of %s (%s)", stageOf(c.Merge.Node), sides, c.Merge.Method)
	}
	held := "the smaller"
	if len(c.Hashes) == 1 {
		held = fmt.Sprint("#", number(c.Sides[c.Hashes[0].Held]))
	}
	return fmt.Sprintf("%s of %s (%s holding %s, else %s)", stageOf(c.Merge.Node), sides, HashJoin, held, c.Merge.Method)
}

func (p *planner) join(node *plan.Node, op *plan.Join) Source {
	sides := [2]*Pipeline{p.pipeline(node.Inputs[0]), p.pipeline(node.Inputs[1])}
	merge := &Exchange{Node: node, Serves: node, Method: MergeJoin}
	return &JoinChoice{Sides: sides, Hashes: p.hashJoins(node, op), Merge: merge, Keyless: len(op.Key) == 0}
}

// hashJoins returns the hash joins that give the rows of a join, the preferred one first.
func (p *planner) hashJoins(node *plan.Node, op *plan.Join) []Hash {
	if p.options.Join == JoinMerge {
		return nil
	}
	// Without a key, a merge would bring all rows to one worker.
	anySize := p.options.Join == JoinHash || len(op.Key) == 0
	// Probing gives the rows in the order of the probing side, which is the order of a join without a key.
	mayReorder := op.Unordered && !p.options.Plain
	mayProbeInOrder := mayReorder || len(op.Key) == 0
	var hashes []Hash
	// An index does not note which of its rows were matched, so the join must not keep the others.
	if mayProbeInOrder && op.Kind != plan.Right && op.Kind != plan.Full {
		hashes = append(hashes, Hash{Held: 1, Probe: Operator{Kind: Probe, Node: node}, AnySize: anySize})
	}
	if mayReorder && (op.Kind == plan.Inner || op.Kind == plan.Right) {
		hashes = append(hashes, Hash{Held: 0, Probe: Operator{Kind: Probe, Node: mirrored(node, *op)}, AnySize: anySize})
	}
	return hashes
}

// mirrored returns an inner or a right join with its sides swapped.
func mirrored(node *plan.Node, op plan.Join) *plan.Node {
	if op.Kind == plan.Right {
		op.Kind = plan.Left
	}
	op.LeftKey, op.RightKey = op.RightKey, op.LeftKey
	return derive(node, &op, node.Columns, node.Inputs[1], node.Inputs[0])
}
