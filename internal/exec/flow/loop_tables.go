package flow

import (
	"slices"

	"mrspec/internal/exec/operator"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// pinned is the indexes and sorted runs of a table that a loop holds for its rounds. No reader frees such a table.
type pinned struct {
	indexes  map[*plan.Node]*operator.Index // by the node that probes
	reserved int64                          // for the indexes
	sorted   map[exchangeInput]*Sorted
}

type exchangeInput struct {
	exchange *physical.Exchange
	input    int
}

// Sorted is where an engine may leave the runs that it has made of a stream for an exchange.
// If it finds some, the stream has the same rows again.
type Sorted struct{ Runs *shuffle.Shuffle }

func (t *table[S]) pin() *table[S] {
	t.pinned = &pinned{indexes: map[*plan.Node]*operator.Index{}, sorted: map[exchangeInput]*Sorted{}}
	return t
}

func (p *pinned) hasIndex(node *plan.Node) bool {
	if p == nil {
		return false
	}
	_, found := p.indexes[node]
	return found
}

func (p *pinned) sortedFor(x *physical.Exchange, input int) *Sorted {
	if p.sorted[exchangeInput{x, input}] == nil {
		p.sorted[exchangeInput{x, input}] = &Sorted{}
	}
	return p.sorted[exchangeInput{x, input}]
}

// discard frees a pinned table, and all that has been made of it.
func (r *Run[S]) discard(t *table[S]) {
	r.budget.Give(t.pinned.reserved)
	for _, sorted := range t.pinned.sorted {
		if sorted.Runs != nil {
			sorted.Runs.Close()
		}
	}
	t.Free()
}

// unchangingSide returns the side of a join that is the same in every round of a loop, or -1.
func unchangingSide(choice *physical.JoinChoice) int {
	return slices.IndexFunc(choice.Sides[:], func(side *physical.Pipeline) bool {
		given, ok := side.Source.(*physical.Given)
		return ok && given.Number > 0 && len(side.Operators) == 0
	})
}

// joinUnchanging joins a side that stays with one that changes. The first is indexed or sorted once for all rounds.
// But if the other is smaller and still a fair part of its size, that is indexed in each round instead,
// since reading the larger side in order then beats looking its rows up.
func (r *Run[S]) joinUnchanging(choice *physical.JoinChoice, stays int) (*Stream[S], error) {
	const fairPart = 16
	sides, err := r.openAll(choice.Sides[:])
	if err != nil {
		return nil, err
	}
	node, changes, t := choice.Merge.Serves, 1-stays, sides[stays].pinned
	rows := r.estimate(node.Inputs[changes]).rows
	order := []int{stays, changes}
	if size := float64(t.rows); rows < size && size <= fairPart*rows {
		slices.Reverse(order)
	}
	for _, held := range order {
		at := slices.IndexFunc(choice.Hashes, func(hash physical.Hash) bool { return hash.Held == held })
		if at < 0 || held == changes && rows > float64(t.rows) {
			continue
		}
		r.reordered = true
		index, err := r.store(sides[held], node.Inputs[held].Columns, physical.Unlimited)
		if err != nil {
			return nil, err
		}
		probe := choice.Hashes[at].Probe
		if reserved, ok := r.reserveIndex(probe.Node, index); ok {
			return r.probe(sides[1-held], probe, index, reserved, r.took(node, physical.HashJoin))
		}
		sides[held] = index.stream()
	}
	return r.exchange(choice.Merge, sides)
}
