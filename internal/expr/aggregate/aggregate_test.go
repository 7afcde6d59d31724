package aggregate

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

var testTypes = []column.Type{
	column.IntType, column.FloatType, column.FloatType, column.DecimalOf(2), column.BoolType,
	column.StringType, column.DateType, column.ListOf(column.StringType), column.NullType,
}

// randomVector draws ordinary values, or ones at the edges of the type, or a mix.
func randomVector(r *rand.Rand, t column.Type, rows int) *column.Vector {
	v, nulls, edges := column.NewVector(t), r.IntN(3), []int{0, 0, 1, 10}[r.IntN(4)]
	spread := []int{40, 120, 2100}[r.IntN(3)]
	for range rows {
		edge, sign := r.IntN(10) < edges, int64(r.IntN(2)*2-1)
		switch {
		case t.Kind == column.Null || r.IntN(5) < nulls:
			v.AppendNull()
		case t.Kind == column.Bool:
			v.AppendBool(sign > 0)
		case t.Kind == column.String:
			v.AppendString(strings.Repeat("ab"[r.IntN(2):], r.IntN(4)))
		case t.Kind == column.List:
			start, elements := v.Elems.Len(), randomVector(r, t.Elem(), r.IntN(3))
			v.Elems.AppendRows(elements, 0, elements.Len())
			v.AppendSpan(start, v.Elems.Len())
		case t.Kind == column.Float && edge:
			x := math.Ldexp(r.Float64()*float64(sign), min(r.IntN(spread)-spread/2, 1023))
			v.AppendFloat([]float64{x, x, x, x, 5e-324 * float64(sign), math.MaxFloat64 * float64(sign)}[r.IntN(4+spread/1000)] + 0)
		case t.Kind == column.Float:
			v.AppendFloat(float64(r.IntN(60)-20) / 10)
		case t.Kind == column.Decimal && edge:
			v.AppendDecimal(column.Int128{Lo: r.Uint64(), Hi: sign * r.Int64N(1<<62)})
		case t.Kind == column.Decimal:
			v.AppendDecimal(column.Int128Of(r.Int64N(60) - 20))
		case t.Kind == column.Int && edge:
			v.AppendInt([]int64{math.MaxInt64, math.MinInt64, sign * r.Int64()}[r.IntN(3)])
		default:
			v.AppendInt(r.Int64N(20) - 5)
		}
	}
	return v
}

func constant(x float64) *plan.Expr {
	v := column.NewVector(column.FloatType)
	v.AppendFloat(x)
	return plan.Constant(v)
}

func randomCall(r *rand.Rand, rows int) (*plan.AggregateCall, []*column.Vector) {
	for {
		f := functions[r.IntN(len(functions))]
		var exprs []*plan.Expr
		for range r.IntN(3) {
			exprs = append(exprs, plan.Ref(plan.Column{Type: testTypes[r.IntN(len(testTypes))]}))
		}
		if f.name == "quantile" {
			exprs = append(exprs, constant(float64(r.IntN(11))/10))
		}
		if call, err := Resolve(f.name, exprs); err == nil {
			var args []*column.Vector
			for _, arg := range call.Args {
				args = append(args, randomVector(r, arg.Type, rows))
			}
			call.Source = fmt.Sprint(f.name, len(args))
			return call, args
		}
	}
}

func exactAt(v *column.Vector, row int) *big.Rat {
	switch v.Type.Kind {
	case column.Float:
		return new(big.Rat).SetFloat64(v.Floats[row])
	case column.Decimal:
		return new(big.Rat).SetFrac(v.Decimals[row].Big(), column.BigPow10(int(v.Type.Scale)))
	}
	return big.NewRat(v.Ints[row], 1)
}

const overflow = "overflow"

func showFloat(x float64) string {
	if math.IsInf(x, 0) {
		return overflow
	}
	return string(column.AppendFloatText(nil, x+0))
}

func show(v *column.Vector, row int) string { return string(column.AppendJSON(nil, v, row)) }

// reference computes an aggregate of some rows the slow and obvious way.
func reference(call *plan.AggregateCall, args []*column.Vector, rows []int) string {
	if len(args) == 0 {
		return fmt.Sprint(len(rows))
	}
	x, key := args[0], args[len(args)-1]
	rows = slices.DeleteFunc(slices.Clone(rows), key.IsNull)
	byKey := func(i, j int) int { return column.Compare(key, i, key, j) }
	var texts []string
	for _, row := range rows {
		if text := show(x, row); !strings.HasSuffix(call.Name, "Distinct") || !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	switch call.Name {
	case "count", "countDistinct":
		return fmt.Sprint(len(texts))
	case "countIf":
		return fmt.Sprint(strings.Count(strings.Join(texts, ""), "true"))
	case "collect", "collectDistinct":
		return "[" + strings.Join(texts, ",") + "]"
	}
	if len(rows) == 0 {
		return "null"
	}
	switch call.Name {
	case "mode":
		return referenceMode(x, rows)
	case "covariance", "corr", "slope", "intercept":
		return referencePairs(call.Name, x, key, rows)
	case "first":
		return texts[0]
	case "last":
		return texts[len(texts)-1]
	case "min", "minBy":
		return show(x, slices.MinFunc(rows, byKey))
	case "max", "maxBy":
		return show(x, slices.MaxFunc(rows, byKey))
	case "median", "quantile":
		slices.SortFunc(rows, byKey)
		whole, part := math.Modf(call.Fraction * float64(len(rows)-1))
		low, _ := exactAt(x, rows[int(whole)]).Float64()
		high, _ := exactAt(x, rows[min(int(whole)+1, len(rows)-1)]).Float64()
		return showFloat(interpolate(low, high, part))
	}
	return referenceMoment(call, x, rows)
}

func referenceMoment(call *plan.AggregateCall, x *column.Vector, rows []int) string {
	sum, n := new(big.Rat), int64(len(rows))
	for _, row := range rows {
		sum.Add(sum, exactAt(x, row))
	}
	rounded, _ := sum.Float64()
	switch kind := call.Column.Type.Kind; {
	case kind == column.Int && sum.Num().IsInt64():
		return sum.FloatString(0)
	case kind == column.Decimal && new(big.Rat).Abs(sum).Cmp(new(big.Rat).SetInt(column.BigPow10(36))) < 0:
		return sum.FloatString(2)
	case kind != column.Float:
		return overflow
	case call.Name == "sum":
		return showFloat(rounded)
	case call.Name == "avg":
		return showFloat(rounded / float64(n))
	case n == 1:
		return "null"
	}
	mean, squares := sum.Quo(sum, big.NewRat(n, 1)), new(big.Rat)
	for _, row := range rows {
		d := exactAt(x, row)
		squares.Add(squares, d.Sub(d, mean).Mul(d, d))
	}
	variance, _ := squares.Quo(squares, big.NewRat(n-1, 1)).Float64()
	if call.Name == "stddev" {
		return showFloat(math.Sqrt(variance))
	}
	return showFloat(variance)
}

func expectRows(t *testing.T, call *plan.AggregateCall, out *column.Vector, failure *column.RowError, want []string) {
	t.Helper()
	if failure == nil && out.Len() != len(want) {
		t.Fatalf("%s gives %d rows, want %d", call.Source, out.Len(), len(want))
	}
	for row, text := range want {
		if failure != nil && failure.Row == row {
			if text != overflow || !strings.HasPrefix(failure.Err.Error(), call.Source+": overflow") {
				t.Fatalf("%s fails at row %d with %v, want %s", call.Source, row, failure.Err, text)
			}
			return
		}
		if got := show(out, row); got != text {
			t.Fatalf("%s of %s: row %d is %s, want %s", call.Source, out.Type, row, got, text)
		}
	}
}

// pieces cuts rows at random.
func pieces(r *rand.Rand, args []*column.Vector, rows int, use func(from, to int, args []*column.Vector)) {
	for from, most := 0, 1+r.IntN(rows+1); from < rows; {
		to := min(rows, from+1+r.IntN(most))
		use(from, to, (&column.Batch{Columns: args}).Slice(from, to).Columns)
		from = to
	}
}

func TestEveryMethodMatchesTheReference(t *testing.T) {
	for seed := range uint64(4000) {
		r := rand.New(rand.NewPCG(seed, 1))
		rows, count := r.IntN(70), 1+r.IntN(5)
		call, args := randomCall(r, rows)
		call.Source += fmt.Sprint(" seed ", seed)
		groups, members, want := make([]uint32, rows), make([][]int, count), make([]string, count)
		for row := range groups {
			g := r.IntN(count)
			groups[row], members[g] = uint32(g), append(members[g], row)
		}
		for g := range want {
			want[g] = reference(call, args, members[g])
		}
		out, whole := column.NewVector(call.Column.Type), New(call)
		for range 2 {
			whole.Reset()
			pieces(r, args, rows, func(from, to int, args []*column.Vector) {
				whole.Grow(int(slices.Max(groups[from:to])) + 1)
				whole.Add(groups[from:to], args, int64(from))
				whole.Result(out)
			})
			whole.Grow(count)
			expectRows(t, call, out, whole.Result(out), want)
		}
		switch MethodOf(call) {
		case Combined:
			expectRows(t, call, out, combined(r, call, args, groups, count).Result(out), want)
		case Counted:
			expectRows(t, call, out, counted(r, call, args[0], members).Result(out), want)
		}
	}
}

// combined gives pieces of the rows to combiners of their own, and merges those in a random tree.
func combined(r *rand.Rand, call *plan.AggregateCall, args []*column.Vector, groups []uint32, count int) Combiner {
	parts := []Combiner{NewCombiner(call)}
	parts[0].Grow(count)
	pieces(r, args, len(groups), func(from, to int, args []*column.Vector) {
		part := NewCombiner(call)
		part.Grow(count)
		part.Add(groups[from:to], args, int64(from))
		parts = append(parts, part)
	})
	state, all := column.NewBatch(parts[0].StateTypes()), []uint32{0, 1, 2, 3, 4}
	for len(parts) > 1 {
		r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		pieces(r, nil, count, func(from, to int, _ []*column.Vector) {
			parts[0].State(from, to, state.Columns)
			state.Len = to - from
			column.Unpack(state, column.Pack(nil, state))
			parts[1].Merge(all[from:to], state.Columns)
		})
		parts = parts[1:]
	}
	return parts[0]
}

func counted(r *rand.Rand, call *plan.AggregateCall, x *column.Vector, members [][]int) Counter {
	values := column.NewVector(x.Type)
	var groups []uint32
	var counts, totals []int64
	for g, rows := range members {
		rows = slices.DeleteFunc(rows, x.IsNull)
		slices.SortFunc(rows, func(i, j int) int { return column.Compare(x, i, x, j) })
		totals = append(totals, int64(len(rows)))
		for i, row := range rows {
			if i > 0 && column.Compare(x, row, x, rows[i-1]) == 0 && r.IntN(3) > 0 {
				counts[len(counts)-1]++
				continue
			}
			values.AppendRow(x, row)
			groups, counts = append(groups, uint32(g)), append(counts, 1)
		}
	}
	counter := NewCounter(call)
	counter.Grow(len(members))
	pieces(r, []*column.Vector{values}, len(groups), func(from, to int, args []*column.Vector) {
		counter.Add(groups[from:to], args[0], counts[from:to], totals)
	})
	return counter
}

func TestSlidersMatchTheReference(t *testing.T) {
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 2))
		rows, moving, keyRows, width := 1+r.IntN(50), r.IntN(3) > 0, 1+r.IntN(60), 1+r.IntN(20)
		call, args := randomCall(r, rows)
		call.Source += fmt.Sprint(" seed ", seed)
		var frame []int
		starts, want := make([]int64, rows), make([]string, rows)
		for row := range rows {
			frame = append(frame, row)
			if r.IntN(keyRows) == 0 {
				frame = frame[len(frame)-1:]
			}
			for moving && len(frame) > 1+r.IntN(2*width) {
				frame = frame[1:]
			}
			starts[row], want[row] = int64(frame[0]), reference(call, args, frame)
		}
		slider, out := NewSlider(call, moving, 1<<30), column.NewVector(call.Column.Type)
		var failure *column.RowError
		pieces(r, args, rows, func(from, to int, args []*column.Vector) {
			if failure == nil {
				failure = slider.Slide(args, starts[from:to], out)
				expectRows(t, call, out, failure, want[from:to])
			}
		})
	}
}

func resolved(t testing.TB, name string, typ column.Type) *plan.AggregateCall {
	call, err := Resolve(name, []*plan.Expr{plan.Ref(plan.Column{Type: typ})})
	if err != nil {
		t.Fatal(err)
	}
	return call
}

func TestSumOutgrowsItsWindow(t *testing.T) {
	const rows = 1 << 14
	x := column.NewVector(column.FloatType)
	x.AppendFloat(1)
	x.Floats = grownWith(x.Floats, rows, 0x1.fffffffffffffp31)
	all := make([]int, rows)
	for i := range all {
		all[i] = i
	}
	for _, name := range []string{"sum", "variance"} {
		call, args, out := resolved(t, name, x.Type), []*column.Vector{x}, column.NewVector(x.Type)
		a := New(call)
		a.Grow(1)
		a.Add(make([]uint32, rows), args, 0)
		expectRows(t, call, out, a.Result(out), []string{reference(call, args, all)})
	}
}

func TestReplacedStringsAreFreed(t *testing.T) {
	x, out := column.NewVector(column.StringType), column.NewVector(column.StringType)
	a := New(resolved(t, "max", x.Type))
	a.Grow(2)
	for i := range 20_000 {
		x.Reset()
		x.AppendString(fmt.Sprintf("%05d%*s", i, i%2*500, ""))
		a.Add([]uint32{1}, []*column.Vector{x}, int64(i))
	}
	a.Result(out)
	if a.Size() > 64<<10 || !out.IsNull(0) || show(out, 1) != show(x, 0) {
		t.Errorf("holds %d bytes, and gives %s and %s", a.Size(), show(out, 0), show(out, 1))
	}
}

func TestDistinctSlidersForgetOldValues(t *testing.T) {
	for _, moving := range []bool{false, true} {
		slider := NewSlider(resolved(t, "countDistinct", column.IntType), moving, 1<<20)
		x, out, starts := column.NewVector(column.IntType), column.NewVector(column.IntType), make([]int64, 77)
		for first := int64(0); first < 50_000; first += 77 {
			x.Reset()
			for i := range starts {
				number := first + int64(i)
				x.AppendInt(number/1000*1000 + number%300)
				starts[i] = number / 1000 * 1000
			}
			if failure := slider.Slide([]*column.Vector{x}, starts, out); failure != nil {
				t.Fatal(failure.Err)
			}
			for i, got := range out.Ints {
				if want := min((first+int64(i))%1000+1, 300); got != want {
					t.Fatalf("row %d has %d, want %d", first+int64(i), got, want)
				}
			}
		}
	}
}

func TestResolveMistakes(t *testing.T) {
	number, text := plan.Ref(plan.Column{Type: column.IntType}), plan.Ref(plan.Column{Type: column.StringType})
	for _, c := range []struct {
		name string
		args []*plan.Expr
		want string
	}{
		{"sum", []*plan.Expr{text}, "fields"},
		{"sum", nil, "sum(x)"},
		{"max", []*plan.Expr{number, number}, "greatest"},
		{"countIf", []*plan.Expr{number}, "condition"},
		{"quantile", []*plan.Expr{number, number}, "constant"},
		{"quantile", []*plan.Expr{number, constant(95)}, "0 to 1"},
	} {
		if _, err := Resolve(c.name, c.args); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want a mention of %q", c.name, err, c.want)
		}
	}
}

func TestTextFrameLimit(t *testing.T) {
	x := column.NewVector(column.StringType)
	x.Data = make([]byte, 1<<20)
	x.Spans = grownWith(x.Spans, 2000, column.Span{End: 1 << 20})
	failure := NewMeter("f", false, math.MaxInt64).Check([]*column.Vector{x}, make([]int64, 2000))
	if failure == nil || failure.Row != 1535 || !strings.Contains(failure.Err.Error(), "more text") {
		t.Errorf("got %v", failure)
	}
}

func BenchmarkAdd(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	groups, ints, floats := make([]uint32, column.BatchRows), column.NewVector(column.IntType), column.NewVector(column.FloatType)
	for i := range groups {
		groups[i] = r.Uint32N(400)
		ints.AppendInt(r.Int64N(1000))
		floats.AppendFloat(float64(r.IntN(999)-300) / 10)
	}
	for _, name := range []string{"count", "sum", "max", "variance", "last"} {
		for _, x := range []*column.Vector{ints, floats} {
			b.Run(name+" "+x.Type.String(), func(b *testing.B) {
				a, args := New(resolved(b, name, x.Type)), []*column.Vector{x}
				a.Grow(400)
				for done := 0; done < b.N; done += len(groups) {
					a.Add(groups, args, int64(done))
				}
			})
		}
	}
}
