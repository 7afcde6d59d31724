package shuffle

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/key"
	"mrspec/internal/exec/spill"
)

type row struct {
	group         string
	order, serial int64
}

var (
	rowTypes  = []column.Type{column.StringType, column.IntType, column.IntType}
	rowLayout = &Layout{
		Group: []key.Field{{Column: 0}},
		Order: []key.Field{{Column: 1, Order: key.Descending}},
		Value: []key.Field{{Column: 2, Order: key.Unordered}},
	}
)

func fill(t *testing.T, s *Shuffle, r *rand.Rand, rows []row) {
	t.Helper()
	sorters := []*Sorter{s.NewSorter(), s.NewSorter()}
	for task, part := range slices.Collect(slices.Chunk(rows, len(rows)/(1+r.IntN(400))+1)) {
		b := column.NewBatch(rowTypes)
		for _, x := range part {
			b.Columns[0].AppendString(x.group)
			b.Columns[1].AppendInt(x.order)
			b.Columns[2].AppendInt(x.serial)
		}
		sorter := sorters[r.IntN(2)]
		sorter.StartTask(task)
		if err := cmp.Or(sorter.Add(rowLayout, b.Columns, len(part)), sorter.Flush()); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Seal(t.Context(), 2); err != nil {
		t.Fatal(err)
	}
}

func readAll(t *testing.T, s *Shuffle) (rows []row) {
	t.Helper()
	merger, b := s.NewMerger(), column.NewBatch(rowTypes)
	for _, keys := range s.Ranges(3) {
		before, err := merger.Start(keys)
		if err != nil || s.options.Keep == 0 && int(before) != len(rows) {
			t.Fatalf("a range starts after %d rows, want %d: %v", before, len(rows), err)
		}
		first := len(rows)
		err = merger.Each(func(c *Chunk) error {
			c.DecodeGroup(rowLayout, c.Starts, b.Columns)
			c.DecodeRest(rowLayout, c.Starts, b.Columns)
			for i, mark := range c.Marks {
				x, want := row{column.Text(b.Columns[0], i), b.Columns[1].Ints[i], b.Columns[2].Ints[i]}, column.NewKey
				if n := len(rows); n > 0 && rows[n-1].group == x.group && (n > first || !s.options.SplitGroups) {
					want = column.NewOrder
					if rows[n-1].order == x.order {
						want = column.Tie
					}
				}
				rows = append(rows, x)
				if mark != want {
					return fmt.Errorf("row %d has mark %d, want %d", len(rows), mark, want)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return rows
}

func TestShuffleSortsStably(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		prefix := strings.Repeat("p", []int{0, 0, 5, 40, 1600}[r.IntN(5)])
		groups, orders := 1<<r.IntN(14), int64(1)<<r.IntN(40)
		rows := make([]row, r.IntN(12000/(1+len(prefix)/100)))
		for i := range rows {
			rows[i] = row{prefix + fmt.Sprint(r.IntN(groups)), r.Int64N(orders) - orders/2, int64(i)}
		}
		options := Options{Keep: int64(r.IntN(2) * 3), SortMemory: 1 << (12 + r.IntN(12)), IndexMemory: 1 << 20, RangeSize: 1 << r.IntN(18)}
		options.SplitGroups = options.Keep == 0 && r.IntN(2) == 0
		s := New(&spill.Space{Budget: memory.NewBudget(1 << r.IntN(24)), Dir: t.TempDir()}, options)
		fill(t, s, r, rows)

		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(b.order, a.order)) })
		seen := map[string]int64{}
		want := slices.DeleteFunc(rows, func(x row) bool {
			seen[x.group]++
			return options.Keep > 0 && seen[x.group] > options.Keep
		})
		if got := readAll(t, s); !slices.Equal(got, want) {
			t.Fatalf("seed %d, %+v: got %d rows, want %d, or they differ", seed, options, len(got), len(want))
		}
		s.Close()
	}
}

func TestSlackFollowsTheLastRecordOfAChunk(t *testing.T) {
	s := New(&spill.Space{Budget: memory.NewBudget(1 << 24), Dir: t.TempDir()}, Options{SortMemory: 1 << 22, IndexMemory: 1 << 20, RangeSize: 1 << 20})
	defer s.Close()
	rows := slices.Repeat([]row{{"a", 1, 1}}, 100)
	fill(t, s, rand.New(rand.NewPCG(1, 0)), rows)
	const bytes = 100
	for room := bytes; room < bytes+3*key.Slack; room++ {
		merger, c := s.NewMerger(), &Chunk{Data: make([]byte, 0, room)}
		_, err := merger.Start(s.Ranges(1)[0])
		if err := cmp.Or(err, merger.tree.take(c, len(rows), bytes)); err != nil {
			t.Fatal(err)
		}
		if left := cap(c.Data) - len(c.Data); left < key.Slack {
			t.Fatalf("with room for %d bytes, only %d follow the records", room, left)
		}
	}
}
