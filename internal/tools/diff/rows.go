package diff

import (
	"context"
	"hash/maphash"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/plan"
	"mrspec/internal/tools/rewrite"
)

// tally is how the rows of two results differ.
type tally struct {
	rows      [2]int64
	unpaired  [2]int64 // removed and added
	changed   int64
	reordered bool // set only if the rows are the same

	// The first rows of each kind. Row i of one of pairs has changed into row i of the other.
	samples, pairs [2]*column.Batch
}

func (t *tally) rowsDiffer() bool {
	return t.reordered || t.changed+t.unpaired[before]+t.unpaired[after] > 0
}

// compare runs one plan that gives every row of both results, and then the rows that one has more often than the other.
func (c *Comparison) compare(ctx context.Context, b *rewrite.Builder, engine flow.Options, sampleRows int) error {
	both, columns, sign := c.stack(b)
	numbered, position := b.Number(both)
	surplus, first := b.Call("sum", sign), b.Call("min", position)
	unequal := rewrite.Filter(rewrite.Group(numbered, columns, surplus, first), plan.Condition("!=", plan.Ref(surplus.Column), plan.Int(0)))
	unequal = rewrite.Apply(unequal, &plan.Sort{Key: columns[:c.keys], Order: []plan.Ordering{{Column: first.Column}}})

	var digests [2]maphash.Hash
	digests[after].SetSeed(digests[before].Seed())
	var text []byte
	m := newMatcher(c, columns.Types(), sampleRows)
	err := b.Answer(ctx, engine,
		rewrite.Question{Node: both, Columns: slices.Concat(columns, plan.Columns{sign}), Take: func(rows *column.Batch) {
			for row, sign := range rows.Columns[len(columns)].Ints {
				text = text[:0]
				for _, v := range rows.Columns[:len(columns)] {
					text = append(column.AppendJSON(text, v, row), ',')
				}
				c.rows[versionOf(sign)]++
				_, _ = digests[versionOf(sign)].Write(text) // never fails
			}
		}},
		rewrite.Question{Node: unequal, Columns: slices.Concat(columns, plan.Columns{surplus.Column}), Take: m.take})
	m.endKey()
	c.reordered = !c.rowsDiffer() && digests[before].Sum64() != digests[after].Sum64()
	return err
}

// versionOf tells the version from the sign that its rows count with.
func versionOf(sign int64) int {
	if sign < 0 {
		return before
	}
	return after
}

// stack returns the old rows and then the new ones, with a sign of -1 and 1. A column whose type has changed becomes text.
func (c *Comparison) stack(b *rewrite.Builder) (both *plan.Node, columns plan.Columns, sign plan.Column) {
	parts := []rewrite.Part{{Node: asOld(c.tables[before].Node)}, {Node: c.tables[after].Node}}
	for _, name := range c.columns {
		var values [2]*plan.Expr
		for version, t := range c.tables {
			values[version] = plan.Ref(t.Columns[slices.Index(t.Columns.Names(), name)])
		}
		for version, e := range values {
			if values[before].Type != values[after].Type && e.Type != column.StringType {
				e = &plan.Expr{Kind: plan.Call, Name: "string", Type: column.StringType, Args: []*plan.Expr{e}}
			}
			parts[version].Exprs = append(parts[version].Exprs, e)
		}
		columns = append(columns, b.Column(name, parts[after].Exprs[len(columns)].Type))
	}
	parts[before].Exprs, parts[after].Exprs = append(parts[before].Exprs, plan.Int(-1)), append(parts[after].Exprs, plan.Int(1))
	sign = b.Column("sign", column.IntType)
	return b.Union(slices.Concat(columns, plan.Columns{sign}), parts...), columns, sign
}

// asOld returns a copy of a node that checks no assert, which the change may be meant to mend, and whose failures say whose they are.
func asOld(root *plan.Node) *plan.Node {
	root = rewrite.WithoutAsserts(root)[root]
	for _, node := range plan.Walk(root) {
		node.Step += " of the old version"
	}
	return root
}

// matcher pairs up, key by key, the rows that only one version has. It counts them all and holds few.
type matcher struct {
	*Comparison
	most int // rows in a sample

	key    *column.Batch // the current one, once there is one
	counts [2]int64
	held   [2]*column.Batch // the key's first rows
}

func newMatcher(c *Comparison, types []column.Type, most int) *matcher {
	m := &matcher{Comparison: c, most: most, key: column.NewBatch(types[:c.keys])}
	for version := range m.held {
		m.held[version], m.samples[version], m.pairs[version] = column.NewBatch(types), column.NewBatch(types), column.NewBatch(types)
	}
	return m
}

// take is given distinct rows by key, each followed by how many more of it the new version has.
func (m *matcher) take(b *column.Batch) {
	for row, surplus := range b.Columns[len(m.columns)].Ints {
		if !m.hasKey(b, row) {
			m.endKey()
			m.key.Reset()
			m.key.AppendRows(b, row, row+1)
		}
		version, count := versionOf(surplus), max(surplus, -surplus)
		m.counts[version] += count
		// That is enough for a sample of pairs and one of the rest.
		for held := m.held[version]; count > 0 && held.Len < 2*m.most; count-- {
			held.AppendRows(b, row, row+1)
		}
	}
}

func (m *matcher) hasKey(b *column.Batch, row int) bool {
	for i, v := range m.key.Columns {
		if m.key.Len == 0 || column.Compare(v, 0, b.Columns[i], row) != 0 {
			return false
		}
	}
	return true
}

func (m *matcher) endKey() {
	var paired int64
	if m.keys > 0 || m.rows == [2]int64{1, 1} { // a lone row, such as a grand total, needs no key
		paired = min(m.counts[before], m.counts[after])
	}
	m.changed += paired
	shown := int(min(paired, int64(m.most)))
	for version, held := range m.held {
		rest := m.counts[version] - paired
		m.unpaired[version] += rest
		m.sample(m.pairs[version], held, 0, paired)
		m.sample(m.samples[version], held, shown, rest)
		held.Reset()
	}
	m.counts = [2]int64{}
}

// sample adds count rows of held, or as many as there is room for.
func (m *matcher) sample(to, held *column.Batch, from int, count int64) {
	to.AppendRows(held, from, from+int(min(count, int64(m.most-to.Len))))
}
