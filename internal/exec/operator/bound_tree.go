package operator

import (
	"math"
	"slices"
	"sort"

	"mrspec/internal/base/column"
)

// boundTree searches the right rows of one key. It never changes, so workers can share it.
//
// For each bound it has the rows in an order in which those that satisfy it come first, whatever the left row is.
// For `day >= since && day <= until` that is by rising since, and by falling until. A binary search then gives the
// length of both beginnings, and a match must lie in both. The leaves of the tree are the first order, and each node
// has the earliest place in the second order of any row below it, so a search enters only nodes that hold a match.
type boundTree struct {
	terms    []bound
	values   []*column.Vector // of each term, for each of rows
	rows     []int32
	orders   [][]int32 // places in rows; those that a null keeps from matching are left out
	earliest []int32   // node i has the children 2i and 2i+1
}

func newBoundTree(terms []bound, values []*column.Vector, rows []int32) *boundTree {
	t := &boundTree{terms: terms, values: values, rows: rows}
	complete := countUp(nil, 0, len(rows))
	for i, term := range terms {
		complete = slices.DeleteFunc(complete, func(place int32) bool { return !term.open && values[i].IsNull(int(place)) })
	}
	for i, term := range terms {
		order, v := slices.Clone(complete), values[i]
		slices.SortFunc(order, func(a, b int32) int {
			if aNull, bNull := v.IsNull(int(a)), v.IsNull(int(b)); aNull || bNull {
				return int(column.BoolInt(bNull) - column.BoolInt(aNull))
			}
			return term.sign * column.Compare(v, int(a), v, int(b))
		})
		t.orders = append(t.orders, order)
	}
	if len(terms) == 1 {
		return t
	}
	places := make([]int32, len(rows))
	for i, place := range t.orders[1] {
		places[place] = int32(i)
	}
	leaves := 1
	for leaves < len(complete) {
		leaves *= 2
	}
	t.earliest = slices.Repeat([]int32{math.MaxInt32}, 2*leaves)
	for i, place := range t.orders[0] {
		t.earliest[leaves+i] = places[place]
	}
	for node := leaves - 1; node > 0; node-- {
		t.earliest[node] = min(t.earliest[2*node], t.earliest[2*node+1])
	}
	return t
}

// search appends the places of the rows within the bounds that a row of lefts sets, in any order. With one, it stops at the first.
func (t *boundTree) search(found []int32, lefts []*column.Vector, row int, one bool) []int32 {
	var within [2]int
	for i, term := range t.terms {
		order := t.orders[i]
		within[i] = sort.Search(len(order), func(at int) bool {
			if isOpen := t.values[i].IsNull(int(order[at])); isOpen || lefts[i].IsNull(row) {
				return !isOpen
			}
			above := term.sign * term.compare(lefts[i], row, t.values[i], int(order[at]))
			return above < 0 || above == 0 && !term.orEqual
		})
	}
	most := within[0]
	if one {
		most = min(most, 1)
	}
	if len(t.terms) == 1 {
		return append(found, t.orders[0][:most]...)
	}
	var visit func(node, first, leaves int)
	visit = func(node, first, leaves int) {
		switch {
		case first >= within[0] || int(t.earliest[node]) >= within[1] || len(found) == most:
		case leaves == 1:
			found = append(found, t.orders[0][first])
		default:
			visit(2*node, first, leaves/2)
			visit(2*node+1, first+leaves/2, leaves/2)
		}
	}
	visit(1, 0, len(t.earliest)/2)
	return found
}
