package aggregate

import "mrspec/internal/base/column"

// tallies is a count for each group.
type tallies struct{ counts []int64 }

func (t *tallies) Reset()          { t.counts = t.counts[:0] }
func (t *tallies) Grow(groups int) { t.counts = grown(t.counts, groups) }
func (t *tallies) Size() int       { return 8 * cap(t.counts) }

func (t *tallies) Result(out *column.Vector) *column.RowError {
	setInts(out, t.counts)
	return nil
}

func (t *tallies) add(groups []uint32, amounts []int64) {
	counts, amounts := t.counts, amounts[:len(groups)]
	for i, g := range groups {
		counts[g] += amounts[i]
	}
}

// count is count and countIf.
type count struct {
	tallies
	conditional bool
	flags       []int64
}

func (c *count) Add(groups []uint32, args []*column.Vector, _ int64) {
	switch {
	case len(args) > 0 && len(args[0].Nulls) > 0:
		c.flags = countedRows(c.flags, args, len(groups), c.conditional)
		c.add(groups, c.flags)
	case c.conditional:
		c.add(groups, args[0].Ints)
	default:
		counts := c.counts
		for _, g := range groups {
			counts[g]++
		}
	}
}

// countedRows returns 1 for each row that counts and 0 for the others, in the storage of flags.
func countedRows(flags []int64, args []*column.Vector, rows int, conditional bool) []int64 {
	if conditional {
		flags = append(flags[:0], args[0].Ints[:rows]...)
	} else {
		flags = grownWith(flags[:0], rows, 1)
	}
	if len(args) > 0 && len(args[0].Nulls) > 0 {
		for i, null := range args[0].Nulls[:rows] {
			flags[i] &= column.BoolInt(!null)
		}
	}
	return flags
}

func (c *count) StateTypes() []column.Type                     { return []column.Type{column.IntType} }
func (c *count) State(from, to int, out []*column.Vector)      { setInts(out[0], c.counts[from:to]) }
func (c *count) Merge(groups []uint32, state []*column.Vector) { c.add(groups, state[0].Ints) }

// distinctCount is countDistinct over values in any order.
type distinctCount struct {
	tallies
	seen  *valueSet
	nulls nullFilter
}

func (d *distinctCount) Reset()    { d.tallies.Reset(); d.seen.reset() }
func (d *distinctCount) Size() int { return d.tallies.Size() + d.seen.size() }

func (d *distinctCount) Add(groups []uint32, args []*column.Vector, _ int64) {
	before := len(d.seen.groups)
	d.seen.add(d.nulls.apply(groups, args[0]))
	for _, g := range d.seen.groups[before:] {
		d.counts[g]++
	}
}

// sortedDistinctCount is countDistinct over values in order.
type sortedDistinctCount struct {
	tallies
	last *column.Vector // the value that ended the call before
}

func (d *sortedDistinctCount) Add(groups []uint32, values *column.Vector, _, _ []int64) {
	if len(groups) == 0 {
		return
	}
	if d.counts[groups[0]] == 0 || !equal(d.last, 0, values, 0) {
		d.counts[groups[0]]++
	}
	for i := 1; i < len(groups); i++ {
		if groups[i] != groups[i-1] || !equal(values, i, values, i-1) {
			d.counts[groups[i]]++
		}
	}
	d.last.Reset()
	d.last.AppendRow(values, len(groups)-1)
}
