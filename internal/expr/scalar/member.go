package scalar

import (
	"slices"
	"sort"

	"mrspec/internal/base/column"
)

func prepareIn(s *site) kernel {
	s.readAsTime(1, s.Args[0].Type)
	s.readAsTime(0, s.Args[1].Type.Elem())
	a, b := s.Args[0].Type, s.Args[1].Type.Elem()
	compare := Order(column.Compare)
	switch common, ok := Unify(a, b); {
	case !ok:
		return s.refuseComparison(a, b)
	case a != b && a.IsNumber() && b.IsNumber():
		compare = compareNumbers
	default:
		s.convert(0, common)
		s.convert(1, column.ListOf(common))
	}
	if list, ok := s.literal(1); ok {
		return inConstants(list, compare)
	}
	return func(c *Call) {
		lists := c.Args[1]
		for i := range c.rows {
			found, unknown := false, false
			for e := int(lists.Spans[i].Start); e < int(lists.Spans[i].End) && !found; e++ {
				null := lists.Elems.IsNull(e)
				found, unknown = !null && compare(c.Args[0], i, lists.Elems, e) == 0, unknown || null
			}
			c.setFound(i, found, unknown)
		}
	}
}

func (c *Call) setFound(row int, found, unknown bool) {
	c.Out.Ints[row] = column.BoolInt(found)
	if unknown && !found {
		c.Out.SetNull(row)
	}
}

// inConstants looks strings up in a set, and other values in the sorted list.
func inConstants(list *column.Vector, compare Order) kernel {
	elements := list.Elems
	var known []int32
	texts, sketches := map[string]bool{}, new(byteSet)
	for e := int(list.Spans[0].Start); e < int(list.Spans[0].End); e++ {
		if !elements.IsNull(e) {
			known = append(known, int32(e))
			if elements.Type.Kind == column.String {
				texts[string(elements.Bytes(e))], sketches[sketch(elements.Bytes(e))] = true, true
			}
		}
	}
	unknown := len(known) < list.Spans[0].Len()
	if elements.Type.Kind == column.String {
		return func(c *Call) {
			for i := range c.rows {
				text := c.Args[0].Bytes(i)
				c.setFound(i, sketches[sketch(text)] && texts[string(text)], unknown)
			}
		}
	}
	sortPicks(known, elements, 1)
	var ints []int64
	for i := 0; i < len(known) && len(elements.Ints) > 0; i++ {
		ints = append(ints, elements.Ints[known[i]])
	}
	return func(c *Call) {
		if x := c.Args[0]; len(ints) > 0 && x.Type == elements.Type && !unknown {
			amongInts(c.Out.Ints, x.Ints, ints)
			return
		}
		for i := range c.rows {
			_, found := sort.Find(len(known), func(k int) int { return compare(c.Args[0], i, elements, int(known[k])) })
			c.setFound(i, found, unknown)
		}
	}
}

// amongInts looks values up in a sorted list. A short one is quicker to go through than to search.
func amongInts(out, values, list []int64) {
	const short = 8
	values = values[:len(out)]
	if len(list) > short {
		for i, x := range values {
			_, found := slices.BinarySearch(list, x)
			out[i] = column.BoolInt(found)
		}
		return
	}
	clear(out)
	for _, element := range list {
		for i, x := range values {
			out[i] |= column.BoolInt(x == element)
		}
	}
}

// sketch is a hash so cheap that it pays to try it before a map.
func sketch(text []byte) byte {
	if len(text) == 0 {
		return 0
	}
	return byte(len(text))*59 + text[0]*11 + text[len(text)-1]
}

func inRange(c *Call) {
	out, x, low := c.ints()
	for i, high := range c.Args[2].Ints {
		out[i] = column.BoolInt(low[i] <= x[i]) & column.BoolInt(x[i] <= high)
	}
}
