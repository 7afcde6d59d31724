package key

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
)

func appendRandom(r *rand.Rand, v *column.Vector, nulls bool) {
	anyInt := func() int64 { return int64(r.Uint64()) >> r.IntN(64) }
	switch {
	case nulls && r.IntN(10) == 0:
		v.AppendNull()
	case v.Type.Kind == column.String:
		var text strings.Builder
		for range r.IntN(4) {
			text.WriteString([]string{"\x00", "a", "b", "\U0010ffff", "京", "abcdefgh", strings.Repeat("x", 254)}[r.IntN(7)])
		}
		v.AppendString(text.String())
	case v.Type.Kind == column.Float:
		v.AppendFloat([]float64{0, math.MaxFloat64, -math.SmallestNonzeroFloat64, r.NormFloat64(), float64(anyInt())}[r.IntN(5)])
	case v.Type.Kind == column.Decimal:
		v.AppendDecimal(column.Int128{Lo: r.Uint64() >> r.IntN(3), Hi: anyInt() >> r.IntN(64)})
	case v.Type.Kind == column.List:
		start := v.Elems.Len()
		for range r.IntN(3) {
			appendRandom(r, v.Elems, nulls)
		}
		v.AppendSpan(start, v.Elems.Len())
	default:
		v.AppendInt([]int64{anyInt(), anyInt(), math.MinInt64, math.MaxInt64, 255, -256}[r.IntN(6)])
	}
}

func TestEncodingKeepsValuesAndOrder(t *testing.T) {
	const rows = 150
	r := rand.New(rand.NewPCG(1, 2))
	for _, typ := range []column.Type{
		column.IntType, column.FloatType, column.DecimalOf(2), column.StringType,
		column.ListOf(column.StringType), column.ListOf(column.ListOf(column.IntType)),
	} {
		for round, order := range slices.Repeat([]Order{Ascending, Descending, Unordered}, 2) {
			values := column.NewVector(typ)
			for range rows {
				appendRandom(r, values, round < 3)
			}
			var data []byte
			var offsets []uint32
			var keys [][]byte
			var encoded Rows
			encoded.Start([]*column.Vector{values}, 0, rows, []Field{{0, order}}, 0)
			encoded.Append([]Field{{0, order}})
			for row := range rows {
				offsets, keys = append(offsets, uint32(len(data))), append(keys, encoded.Data[encoded.Starts[row]:encoded.Ends[row]])
				data = append(data, keys[row]...)
			}
			data = slices.Grow(data, Slack)
			decoded := column.NewVector(typ)
			Decode(decoded, data, offsets, order)
			if int(offsets[rows-1]) != len(data) {
				t.Errorf("%v, order %d: decoding ended at %d of %d", typ, order, offsets[rows-1], len(data))
			}
			for i := range rows {
				if column.Compare(values, i, decoded, i) != 0 {
					t.Fatalf("%v, order %d: %s came back as %s", typ, order, column.Text(values, i), column.Text(decoded, i))
				}
				for j := range rows {
					want := column.Compare(values, i, values, j)
					if want != 0 && bytes.HasPrefix(keys[i], keys[j]) {
						t.Fatalf("%v, order %d: %x starts with %x", typ, order, keys[i], keys[j])
					}
					if order == Descending && !values.IsNull(i) && !values.IsNull(j) {
						want = -want
					}
					ordered := order == Ascending || order == Descending && typ.Kind != column.List
					if got := bytes.Compare(keys[i], keys[j]); ordered && got != want {
						t.Fatalf("%v, order %d: %s against %s gave %d", typ, order, column.Text(values, i), column.Text(values, j), got)
					}
				}
			}
		}
	}
}
