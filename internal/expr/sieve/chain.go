package sieve

import (
	"cmp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/plan"
)

// Rows is a batch whose columns may still have to be decoded.
type Rows interface {
	// Take returns some rows of a column, or with nil all. The vector is valid until that column is taken again.
	Take(place int, rows []int32) *column.Vector
	// Coded returns the column as rows of a dictionary, or nil if it has none.
	Coded(place int) (codes []int32, dictionary *column.Vector)
}

// Chain runs sieves one after another, each on the rows that are left. It serves one goroutine.
type Chain struct {
	tests   []*test
	batches int
	kept    []int32
}

// NewChain returns a chain for rows of a layout that has all the columns of the sieves.
func NewChain(sieves []Sieve, layout plan.Columns) *Chain {
	c := &Chain{}
	for _, s := range sieves {
		c.tests = append(c.tests, newTest(s, layout.Indexes(s.Columns)))
	}
	return c
}

// Run returns those of n rows that pass, in order, or nil if all do.
func (c *Chain) Run(rows Rows, n int) []int32 {
	c.batches++
	if c.batches == 2 || c.batches%16 == 0 {
		c.reorder()
	}
	c.kept = column.Sized(c.kept, n)
	var kept []int32
	for _, t := range c.tests {
		before := n
		if kept != nil {
			before = len(kept)
		}
		if before == 0 {
			break
		}
		if t.resting > 0 {
			t.resting--
			continue
		}
		passed := t.narrow(rows, kept, before, c.kept)
		t.seen, t.passed = t.seen+float64(before), t.passed+float64(len(passed))
		if len(passed) < n {
			kept = passed
		}
	}
	return kept
}

// reorder puts first the tests that drop the most for their cost, and rests the hints that drop little.
func (c *Chain) reorder() {
	for _, t := range c.tests {
		if t.seen == 0 {
			continue
		}
		t.Share = t.passed / t.seen
		if t.Hint && t.Share > 0.8 {
			t.resting = 256 // batches; later rows may differ
		}
		t.seen, t.passed = 0, 0
	}
	slices.SortStableFunc(c.tests, func(a, b *test) int { return cmp.Compare((1-b.Share)/b.cost, (1-a.Share)/a.cost) })
}

// test is one worker's state of a sieve.
type test struct {
	Sieve
	places  []int
	program *eval.Program

	cost         float64 // for a row, roughly
	seen, passed float64
	resting      int

	dictionary *column.Vector // the last one that was judged
	verdicts   []uint8        // on its rows
	passes     []uint8
	vectors    []*column.Vector
	words      []int64
}

func newTest(s Sieve, places []int) *test {
	t := &test{Sieve: s, places: places, cost: 1}
	if s.condition != nil {
		t.program = eval.New([]*plan.Expr{s.condition}, s.layout)
	}
	return t
}

// narrow returns, in the storage of out, those of n rows that pass. The rows are those listed, or with nil the first.
func (t *test) narrow(rows Rows, listed []int32, n int, out []int32) []int32 {
	if len(t.places) == 1 {
		if codes, dictionary := rows.Coded(t.places[0]); dictionary != nil {
			if dictionary != t.dictionary {
				t.dictionary, t.verdicts = dictionary, append(t.verdicts[:0], t.judge([]*column.Vector{dictionary}, dictionary.Len())...)
			}
			t.cost = 1
			return keepCoded(out, listed, codes, t.verdicts)
		}
	}
	t.vectors, t.cost = t.vectors[:0], 1
	for _, place := range t.places {
		v := rows.Take(place, listed)
		t.vectors, t.cost = append(t.vectors, v), t.cost+1
		if v.Type.Kind == column.String {
			t.cost += 8
		}
	}
	return keep(out, listed, t.judge(t.vectors, n))
}

// judge returns 1 for each row that passes, and 0 for the others.
func (t *test) judge(vectors []*column.Vector, n int) []uint8 {
	t.passes = column.Sized(t.passes, n)
	if t.keys != nil {
		t.keys.mark(t.passes, wordsOf(vectors[0], &t.words))
		setNulls(t.passes, vectors[0].Nulls, 0)
		return t.passes
	}
	rest := t.passes
	// The condition cannot fail.
	_, _ = t.program.Each(&column.Batch{Len: n, Columns: vectors}, func(part *column.Batch, results []*column.Vector) error {
		passes := rest[:part.Len]
		for row, holds := range results[0].Ints[:len(passes)] {
			passes[row] = uint8(holds & 1)
		}
		setNulls(passes, results[0].Nulls, uint8(column.BoolInt(t.keepsNull)))
		rest = rest[part.Len:]
		return nil
	})
	return t.passes
}

func setNulls(passes []uint8, nulls []bool, verdict uint8) {
	for row, isNull := range nulls {
		if isNull {
			passes[row] = verdict
		}
	}
}

// keep writes every row and moves on only after one that passes, which leaves no branch to mispredict.
func keep(out, listed []int32, passes []uint8) []int32 {
	kept := 0
	if listed == nil {
		for row, pass := range passes {
			out[kept] = int32(row)
			kept += int(pass)
		}
		return out[:kept]
	}
	for i, row := range listed[:len(passes)] {
		out[kept] = row
		kept += int(passes[i])
	}
	return out[:kept]
}

// keepCoded is keep for rows that pass if their code does.
func keepCoded(out, listed, codes []int32, verdicts []uint8) []int32 {
	kept := 0
	if listed == nil {
		for row, code := range codes {
			out[kept] = int32(row)
			kept += int(verdicts[code])
		}
		return out[:kept]
	}
	for _, row := range listed {
		out[kept] = row
		kept += int(verdicts[codes[row]])
	}
	return out[:kept]
}
