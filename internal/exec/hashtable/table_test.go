package hashtable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"mrspec/internal/base/column"
)

func randomKeys(r *rand.Rand, types []column.Type, spread int, base int64, nulls bool) *column.Batch {
	b := column.NewBatch(types)
	b.Len = r.IntN(600)
	for _, v := range b.Columns {
		for range b.Len {
			switch n := r.IntN(spread); {
			case nulls && r.IntN(20) == 0:
				v.AppendNull()
			case v.Type == column.StringType:
				v.AppendString(strings.Repeat("\x00", n%30) + strings.TrimPrefix(fmt.Sprint(n/30), "0"))
			default:
				v.AppendInt(base + int64(n))
			}
		}
	}
	return b
}

func spell(columns []*column.Vector, row int) string {
	var text []byte
	for _, v := range columns {
		text = append(column.AppendJSON(text, v, row), ',')
	}
	return string(text)
}

func TestKeysAreNumberedInOrderOfFirstSight(t *testing.T) {
	layouts := [][]column.Type{{column.IntType}, {column.StringType}, {column.StringType, column.IntType}}
	for seed := range uint64(90) {
		r := rand.New(rand.NewPCG(seed, 0))
		types, base := layouts[seed%3], []int64{0, -50, math.MaxInt64 - 20, math.MinInt64}[r.IntN(4)]
		table, want := New(types, 1<<r.IntN(20)), map[string]uint32{}
		for round := range 12 {
			if round == 7 {
				table.Reset()
				clear(want)
			}
			b := randomKeys(r, types, 1<<r.IntN(2*round+1), base, r.IntN(2) == 0)
			found, ids := make([]uint32, b.Len), make([]uint32, b.Len)
			table.Find(b.Columns, found, &Scratch{})
			for row, id := range found {
				if known, ok := want[spell(b.Columns, row)]; ok && id != known || !ok && id != Missing {
					t.Fatalf("seed %d: Find(%s) = %d", seed, spell(b.Columns, row), id)
				}
			}
			table.Insert(b.Columns, ids)
			keys := column.NewBatch(types).Columns
			table.Keys(0, table.Len(), keys)
			for row, id := range ids {
				text := spell(b.Columns, row)
				if _, ok := want[text]; !ok {
					want[text] = uint32(len(want))
				}
				if id != want[text] || spell(keys, int(id)) != text {
					t.Fatalf("seed %d: %s is number %d, want %d", seed, text, id, want[text])
				}
			}
		}
	}
}
