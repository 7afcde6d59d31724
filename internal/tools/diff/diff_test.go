package diff

import (
	"math/rand/v2"
	"slices"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/plan"
)

// row is a key and a value. A negative one is null.
type row [2]int64

func planOf(rows []row) *plan.Plan {
	p := &plan.Plan{}
	columns := plan.Columns{p.NewColumn("k", column.IntType), p.NewColumn("v", column.IntType)}
	b := column.NewBatch(columns.Types())
	for _, r := range rows {
		for i, v := range b.Columns {
			v.AppendInt(r[i])
			if r[i] < 0 {
				v.SetNull(b.Len)
			}
		}
		b.Len++
	}
	node := &plan.Node{Op: &plan.Values{Columns: columns, Rows: b}, Columns: columns}
	p.Outputs = []*plan.Output{{Name: "result", Table: &plan.Table{Node: node, Columns: columns}}}
	return p
}

// slowTally strikes out equal rows, and then rows of equal keys.
func slowTally(older, newer []row, keyed bool) tally {
	t := tally{rows: [2]int64{int64(len(older)), int64(len(newer))}}
	gone, come := slices.Clone(older), slices.Clone(newer)
	strike := func(match func(a, b row) bool) (count int64) {
		gone = slices.DeleteFunc(gone, func(a row) bool {
			i := slices.IndexFunc(come, func(b row) bool { return match(a, b) })
			if i >= 0 {
				come, count = slices.Delete(come, i, i+1), count+1
			}
			return i >= 0
		})
		return count
	}
	strike(func(a, b row) bool { return a == b })
	t.reordered = len(gone)+len(come) == 0 && !slices.Equal(older, newer)
	t.changed = strike(func(a, b row) bool { return keyed && a[0] == b[0] || !keyed && t.rows == [2]int64{1, 1} })
	t.unpaired = [2]int64{int64(len(gone)), int64(len(come))}
	return t
}

func TestCountsAgreeWithStrikingOut(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const shown = 3
	for range 300 {
		size, values := []int{2, 6, 60}[r.IntN(3)], 2+r.Int64N(12)
		random := func() []row {
			rows := make([]row, r.IntN(size))
			for i := range rows {
				rows[i] = row{r.Int64N(4) - 1, r.Int64N(values) - 1}
			}
			return rows
		}
		older, newer := random(), random()
		if r.IntN(4) == 0 {
			newer = slices.Clone(older)
			r.Shuffle(len(newer), func(i, j int) { newer[i], newer[j] = newer[j], newer[i] })
		}
		options, engine := Options{Rows: shown}, flow.Options{Workers: 2, SplitSize: 64, Memory: 64 << 10}
		if r.IntN(3) > 0 {
			options.Key = []string{"k"}
		}
		comparisons, err := comparePlans(t.Context(), planOf(older), planOf(newer), engine, options)
		if err != nil {
			t.Fatal(err)
		}
		got := comparisons[0].tally
		for version := range got.rows {
			if got.samples[version].Len != int(min(got.unpaired[version], shown)) || got.pairs[version].Len != int(min(got.changed, shown)) {
				t.Fatalf("%v against %v by %v: the samples have the wrong length", newer, older, options.Key)
			}
			got.samples[version], got.pairs[version] = nil, nil
		}
		if want := slowTally(older, newer, options.Key != nil); got != want || comparisons[0].Differs() == slices.Equal(older, newer) {
			t.Fatalf("%v against %v by %v: got %+v, want %+v", newer, older, options.Key, got, want)
		}
	}
}
