package flow

import (
	"slices"

	"mrspec/internal/io/format"
	"mrspec/internal/plan"
)

// inputCounts returns the rows of the inputs, for reports. It gives no count that could differ between two runs.
func (r *Run[S]) inputCounts() []format.InputCount {
	whole := readWhole(r.plan.Logical)
	if r.keeping != nil {
		whole = r.keeping.whole
	}
	var counts []format.InputCount
	for _, in := range r.Stats().Inputs {
		t := r.plan.Logical.Inputs[slices.IndexFunc(r.plan.Logical.Inputs, func(t *plan.Table) bool { return t.Name == in.Name })]
		if whole[t.Node] {
			counts = append(counts, format.InputCount{Name: in.Name, Rows: in.Rows, Skipped: in.Skipped})
		} else {
			counts = append(counts, format.InputCount{Name: in.Name, Partly: true})
		}
	}
	return counts
}

// readWhole returns the nodes that no limit can stop early.
func readWhole(p *plan.Plan) map[*plan.Node]bool {
	whole := map[*plan.Node]bool{}
	for _, root := range p.Roots() {
		whole[root] = true
	}
	for _, node := range slices.Backward(plan.Walk(p.Roots()...)) {
		for i, input := range node.Inputs {
			needsAll := whole[node] || node.Op.Traits().Checks || i > 0 && node.Op.Traits().RowByRow
			switch node.Op.(type) {
			case *plan.Limit:
				needsAll = false
			case *plan.Sort, *plan.Aggregate, *plan.Join, *plan.Loop:
				needsAll = true
			}
			whole[input] = whole[input] || needsAll
		}
	}
	return whole
}
