package aggregate

import "mrspec/internal/base/column"

// collection is collect and collectDistinct.
type collection struct {
	list   *valueList
	keeper interface { // list, or the set around it
		reset()
		size() int
		add(groups []uint32, values *column.Vector)
	}
	groups int
	nulls  nullFilter

	order    []int32
	arranged *column.Vector
}

func newCollection(t column.Type) *collection {
	list := &valueList{values: column.NewVector(t)}
	return &collection{list: list, keeper: list, arranged: column.NewVector(t)}
}

func newDistinctCollection(t column.Type) *collection {
	set := newValueSet(t)
	return &collection{list: &set.valueList, keeper: set, arranged: column.NewVector(t)}
}

func (c *collection) Reset()          { c.groups = 0; c.keeper.reset() }
func (c *collection) Grow(groups int) { c.groups = max(c.groups, groups) }
func (c *collection) Size() int       { return c.keeper.size() }

func (c *collection) Add(groups []uint32, args []*column.Vector, _ int64) {
	c.keeper.add(c.nulls.apply(groups, args[0]))
}

func (c *collection) Result(out *column.Vector) *column.RowError {
	out.Resize(c.groups)
	c.order = column.Sized(c.order, len(c.list.groups))
	arrange(c.list.groups, out.Spans, func(from int, to uint32) { c.order[to] = int32(from) })
	for from := 0; from < len(c.order); from += column.BatchRows {
		c.arranged.Gather(c.list.values, c.order[from:min(from+column.BatchRows, len(c.order))])
		out.Elems.AppendRows(c.arranged, 0, c.arranged.Len())
	}
	return nil
}
