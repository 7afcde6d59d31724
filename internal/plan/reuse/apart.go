package reuse

import (
	"slices"

	"mrspec/internal/plan"
)

// A file's rows reach a node "apart" if what they give there depends on no other file of their input.
// That holds through row operations, unions, and lookups or joins whose other side is a table. This file finds how far it holds.

// leadsToFiles reports whether some input's files reach a node apart. shared says that this would take another pass.
func (p *Plan) leadsToFiles(node *plan.Node, shared bool) bool {
	return slices.ContainsFunc(p.scansApart(node, shared), func(s scanApart) bool {
		return !s.shared || !p.inOrder && p.files(s.node).Count > 1 && p.copies(s.node) < mostPasses
	})
}

// scanApart is a scan whose files reach some node apart, and whether others read a node on the way.
type scanApart struct {
	node   *plan.Node
	shared bool
}

func (p *Plan) scansApart(node *plan.Node, shared bool) (scans []scanApart) {
	seen := map[scanApart]bool{}
	var visit func(scanApart)
	visit = func(at scanApart) {
		at.shared = at.shared || p.Stored[at.node]
		if seen[at] {
			return
		}
		seen[at] = true
		if p.isKeptScan(at.node) {
			scans = append(scans, at)
		}
		for _, side := range p.sidesApart(at.node) {
			visit(scanApart{at.node.Inputs[side], at.shared})
		}
	}
	visit(scanApart{node, shared})
	return scans
}

func (p *Plan) isKeptScan(node *plan.Node) bool {
	_, scans := node.Op.(*plan.Scan)
	return scans && p.files(node).Refusal == "" && ownKey(node, true).Refusal == ""
}

// sidesApart returns the inputs of a node whose rows it takes one at a time, with nothing but tables to go by.
func (p *Plan) sidesApart(node *plan.Node) []int {
	sides, known := p.sides[node]
	if !known {
		sides = p.findSidesApart(node)
		p.sides[node] = sides
	}
	return sides
}

func (p *Plan) findSidesApart(node *plan.Node) (sides []int) {
	if ownKey(node, true).Refusal != "" {
		return nil
	}
	switch op := node.Op.(type) {
	case *plan.Compute, *plan.Filter, *plan.Explode, *plan.Locate, *plan.Require:
		return []int{0}
	case *plan.Assert: // which a route can go around, if it runs for its own sake
		if slices.ContainsFunc(p.logical.Steps, func(step *plan.Table) bool { return step.Asserts && step.Node == p.Original(node) }) {
			return []int{0}
		}
	case *plan.Union:
		for side := range node.Inputs {
			sides = append(sides, side)
		}
	case *plan.Lookup:
		if p.isTable(node, 1) {
			return []int{0}
		}
	case *plan.Join:
		for side := range node.Inputs {
			mayHold := !op.Keeps(1-side) && (side == 0 || op.Kind == plan.Inner || op.Kind == plan.Right)
			if mayHold && op.Unordered && !p.inOrder && p.isTable(node, 1-side) && p.outgrows(node.Inputs[side], node.Inputs[1-side]) {
				return []int{side}
			}
		}
	}
	return sides
}

// isTable reports whether one of two inputs has a key, and stays the same when the other's files change.
func (p *Plan) isTable(node *plan.Node, side int) bool {
	table := p.scansUnder(node.Inputs[side])
	return p.Key(node.Inputs[side]).Refusal == "" &&
		!slices.ContainsFunc(p.scansApart(node.Inputs[1-side], false), func(s scanApart) bool { return table[p.Original(s.node)] })
}

// outgrows reports whether one side of a join looks like a growing folder, and the other like a table.
func (p *Plan) outgrows(rows, table *plan.Node) bool {
	const smallTable = 16 << 20
	many, few := p.total(rows), p.total(table)
	return many.Count > 1 && (few.Count <= 1 || 4*few.Count <= many.Count) && few.Size <= max(many.Size, smallTable)
}

func (p *Plan) total(node *plan.Node) (total Files) {
	for scan := range p.scansUnder(node) {
		total.Count += p.inputs[scan].Count
		total.Size += p.inputs[scan].Size
	}
	return total
}

func (p *Plan) scansUnder(node *plan.Node) map[*plan.Node]bool {
	scans := map[*plan.Node]bool{}
	for _, under := range plan.Walk(node) {
		if _, is := under.Op.(*plan.Scan); is {
			scans[p.Original(under)] = true
		}
	}
	return scans
}
