package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"mrspec/internal/base/column"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const firstDay, lastDay = -719_162, 2_932_896

func open(t *testing.T, content []byte) *File {
	t.Helper()
	f, err := Open(bytes.NewReader(content), int64(len(content)))
	must(t, err)
	return f
}

// readColumn returns each row as JSON, or as ! and the text of its fault.
func readColumn(t *testing.T, f *File, index int) (rows []string) {
	t.Helper()
	var r Reader
	for i, group := range f.Groups {
		r.Start(f, i, index, new([]byte))
		for left := int(group.Rows); left > 0; {
			count, err := r.Ready(min(left, 1000))
			must(t, err)
			faults, err := r.Next(count)
			must(t, err)
			v, err := r.Take(nil)
			must(t, err)
			left -= count
			for row := range count {
				rows = append(rows, string(column.AppendJSON(nil, v, row)))
			}
			for _, fault := range faults {
				rows[len(rows)-count+fault.Row] = "!" + fault.Text
			}
		}
	}
	return rows
}

func appendRandom(v *column.Vector, random *rand.Rand) {
	switch kind := v.Type.Kind; {
	case random.IntN(5) == 0, kind == column.Null:
		v.AppendNull()
	case kind == column.Bool:
		v.AppendBool(random.IntN(2) == 0)
	case kind == column.Float:
		v.AppendFloat(random.NormFloat64())
	case kind == column.Decimal:
		v.AppendDecimal(column.Int128{Lo: random.Uint64(), Hi: (random.Int64() - 1<<62) >> (1 + random.IntN(63))})
	case kind == column.String:
		v.AppendString(strings.Repeat(fmt.Sprint("é", random.Int32()), random.IntN(3)))
	case kind == column.List:
		start := v.Elems.Len()
		for range random.IntN(4) {
			appendRandom(v.Elems, random)
		}
		v.AppendSpan(start, v.Elems.Len())
	case kind == column.Date:
		v.AppendInt(firstDay + random.Int64N(lastDay-firstDay))
	default:
		v.AppendInt(random.Int64N(1<<56) - 1<<55)
	}
}

func TestEveryTypeReadsBack(t *testing.T) {
	types := []column.Type{column.StringType, column.BoolType, column.IntType, column.FloatType, column.DecimalOf(20), column.DateType,
		column.TimestampType, column.ListOf(column.DecimalOf(2)), column.ListOf(column.ListOf(column.StringType)), column.NullType}
	names := strings.Fields("z y x w v u t s r q")
	for _, batches := range []int{0, 1, groupRows/column.BatchRows + 1} {
		var content bytes.Buffer
		w, b := NewWriter(&content, names, types, ""), column.NewBatch(types)
		want, random := make([][]string, len(types)), rand.New(rand.NewPCG(1, 2))
		for range batches {
			b.Reset()
			for ; b.Len < column.BatchRows; b.Len++ {
				for i, v := range b.Columns {
					appendRandom(v, random)
					want[i] = append(want[i], string(column.AppendJSON(nil, v, b.Len)))
				}
			}
			must(t, w.Write(b))
		}
		must(t, w.Close())
		f := open(t, content.Bytes())
		if len(f.Groups) < min(batches, 2) {
			t.Errorf("%d batches are in %d row groups", batches, len(f.Groups))
		}
		for i, c := range f.Columns {
			if f.Roots[i].Name != names[i] || c.Type != types[i] && types[i] != column.NullType || !slices.Equal(readColumn(t, f, i), want[i]) {
				t.Errorf("%d batches: column %s of %s came back changed, as %s of %s", batches, names[i], types[i], c.Name, c.Type)
			}
		}
	}
}

func describeAll(t *testing.T, content []byte) (columns []string) {
	f := open(t, content)
	for i, c := range f.Columns {
		if c.decode == nil {
			columns = append(columns, "unsupported")
		} else {
			columns = append(columns, c.Type.String()+" "+strings.Join(readColumn(t, f, i), " "))
		}
	}
	return columns
}

func TestFilesFromDuckDB(t *testing.T) {
	for name, want := range map[string][]string{
		"duckdb_deltas": {"int 2147483647 -2147483648 2147483647 5", "int 4000000000 1 4294967295 7"},
		"duckdb_types": {"int 1", "int 1", `list(string) ["a"]`, "list(int) [1]", "list(int) [1]", "unsupported", "float 0.1", "int 200",
			"decimal(2) -1.25", "decimal(2) -1.25", "decimal(2) -1.25",
			`timestamp "1969-12-31T23:59:59.999Z"`, `timestamp "1969-12-31T23:59:59.999999Z"`, `string "01:02:03.5"`,
			`string "c4ca4238-a0b9-2382-0dcc-509a6f75849b"`, `list(list(string)) [[],null,["a",null]]`},
	} {
		content, err := os.ReadFile("testdata/" + name + ".parquet")
		must(t, err)
		if got := describeAll(t, content); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
}

func TestStoredValues(t *testing.T) {
	text := func(s string) pq.Value { return pq.ByteArrayValue([]byte(s)) }
	for _, c := range []struct {
		node   pq.Node
		values []pq.Value
		want   string
	}{
		{pq.Leaf(pq.DoubleType), []pq.Value{pq.DoubleValue(math.NaN()), pq.DoubleValue(math.Copysign(0, -1)), pq.DoubleValue(math.Inf(-1))}, "float !NaN 0 !-Inf"},
		{pq.Uint(64), []pq.Value{pq.Int64Value(math.MaxInt64), pq.Int64Value(-1)}, "int 9223372036854775807 !18446744073709551615"},
		{pq.Leaf(pq.ByteArrayType), []pq.Value{text("\xc3"), text("\xa9"), text("")}, "string !\xc3 !\xa9 \"\""},
		{pq.Encoded(pq.String(), &pq.RLEDictionary), []pq.Value{text("a"), text("\xff"), text("a"), text("\xff")}, "string \"a\" !\xff \"a\" !\xff"},
		{pq.Date(), []pq.Value{pq.Int32Value(lastDay), pq.Int32Value(lastDay + 1)}, `date "9999-12-31" !10000-01-01`},
		{pq.Timestamp(pq.Nanosecond), []pq.Value{pq.Int64Value(-1)}, "timestamp !1969-12-31T23:59:59.999999999Z"},
		{pq.Timestamp(pq.Microsecond), []pq.Value{pq.Int64Value((lastDay + 1) * column.MicrosPerDay)}, "timestamp !10000-01-01T00:00:00Z"},
		{pq.Leaf(pq.Int96Type), []pq.Value{pq.Int96Value(deprecated.Int96{1e9, 0, 2_440_587})}, `timestamp "1969-12-31T00:00:01Z"`},
		{pq.Decimal(1, 40, pq.ByteArrayType), []pq.Value{text("\xff"), text(strings.Repeat("\xff", 20)), text("\x01" + strings.Repeat("\x00", 16))},
			"decimal(1) -0.1 -0.1 !34028236692093846346337460743176821145.6"},
		{pq.Time(pq.Microsecond), []pq.Value{pq.Int64Value(-3_600_500_000), pq.Int64Value(86_400e6)}, `string "-01:00:00.5" "24:00:00"`},
		{pq.Repeated(pq.Leaf(pq.DoubleType)), []pq.Value{pq.DoubleValue(1).Level(0, 1, 0), {}, pq.DoubleValue(math.NaN()).Level(0, 1, 0)}, "list(float) [1] [] !NaN"},
	} {
		var content bytes.Buffer
		w := pq.NewGenericWriter[any](&content, pq.NewSchema("", pq.Group{"c": c.node}))
		_, err := w.ColumnWriters()[0].WriteRowValues(c.values)
		must(t, err)
		must(t, w.Close())
		if got := describeAll(t, content.Bytes())[0]; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{"a,b\n": "not a Parquet file", "PARE": "encrypted", "PAR1 and no footer": "cut off"} {
		if _, err := Open(strings.NewReader(content), int64(len(content))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestBytesDoNotDependOnBatches(t *testing.T) {
	types := []column.Type{column.IntType, column.StringType, column.ListOf(column.StringType)}
	rows, random := column.NewBatch(types), rand.New(rand.NewPCG(3, 4))
	for ; rows.Len < groupRows+5000; rows.Len++ {
		for _, v := range rows.Columns {
			appendRandom(v, random)
		}
	}
	write := func(batchRows int) []byte {
		var content bytes.Buffer
		w := NewWriter(&content, []string{"a", "b", "c"}, types, "")
		for from := 0; from < rows.Len; from += batchRows {
			must(t, w.Write(rows.Slice(from, min(from+batchRows, rows.Len))))
		}
		must(t, w.Close())
		return content.Bytes()
	}
	if !bytes.Equal(write(column.BatchRows), write(777)) {
		t.Error("the same rows in other batches give another file")
	}
}
