package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/typed"
)

// readAll returns the values of all columns, without their types.
func readAll(content []byte) (text string, err error) {
	f, err := Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return "", err
	}
	var out []byte
	for _, root := range f.Roots {
		if root.Unsupported != "" {
			return "", errors.New(root.Unsupported)
		}
		for group := 0; group < len(f.Groups); group++ {
			c := inputColumn{Converter: typed.Converter{Column: typed.ColumnOf(root)}}
			c.start(f, group, new([]byte))
			for left := min(int(f.Groups[group].Rows), 10_000); left > 0 && err == nil; left-- {
				out, err = appendNext(out, c.reader)
			}
		}
		out = append(out, '\n')
	}
	return string(out), err
}

func appendNext(out []byte, r rowReader) ([]byte, error) {
	if _, err := r.Ready(1); err != nil {
		return out, err
	}
	if faults, err := r.Next(1); err != nil || len(faults) > 0 {
		return out, fmt.Errorf("%v: %w", faults, err)
	}
	v, err := r.Take(nil)
	if err != nil {
		return out, err
	}
	return append(column.AppendText(out, v, 0), '|'), nil
}

func sample(t testing.TB, name string) []byte {
	content, err := os.ReadFile("testdata/" + name + ".parquet")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestNestedValuesAreJSON(t *testing.T) {
	want := strings.Join([]string{
		`1|2|3|`,
		`{"a":1,"b":{"c":[1,null,3],"d":"2024-03-01"},"e":1.50}||{"a":null,"b":null,"e":null}|`,
		`{"k":[{"x":1.5}],"j":null}||{}|`,
		`["{\"p\":\"a\\\"b\",\"q\":[[1],[]]}",null]||[]|`,
		`{"1":"one"}||{}|`, "",
	}, "\n")
	for _, name := range []string{"spark_nested", "spark_nested_old"} {
		if got, err := readAll(sample(t, name)); got != want || err != nil {
			t.Errorf("%s: got %v and\n%s\nwant\n%s", name, err, got, want)
		}
	}
}

func TestAFlippedBitInTheFooterChangesNoValue(t *testing.T) {
	var own bytes.Buffer
	types := []column.Type{column.IntType, column.StringType, column.DecimalOf(2), column.DateType, column.TimestampType, column.ListOf(column.FloatType)}
	w, b, random := NewWriter(&own, strings.Fields("a b c d e f"), types, ""), column.NewBatch(types), rand.New(rand.NewPCG(1, 2))
	for ; b.Len < 5; b.Len++ {
		for _, v := range b.Columns {
			appendRandom(v, random)
		}
	}
	must(t, w.Write(b))
	must(t, w.Close())
	for name, content := range map[string][]byte{"ours": own.Bytes(), "spark": sample(t, "spark_nested")} {
		want, err := readAll(content)
		must(t, err)
		const schemaAndFirstChunks = 520
		start := len(content) - int(binary.LittleEndian.Uint32(content[len(content)-8:])) - 8
		for bit := 8 * start; bit < 8*(start+schemaAndFirstChunks); bit++ {
			flipped := slices.Clone(content)
			flipped[bit/8] ^= 1 << (bit % 8)
			if got, err := readAll(flipped); err == nil && got != want {
				t.Errorf("%s, bit %d: got\n%s\nwant\n%s", name, bit, got, want)
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range []string{"spark_nested", "spark_nested_old", "duckdb_deltas"} {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		first, err := readAll(content)
		if again, _ := readAll(content); err == nil && again != first {
			t.Errorf("got %q, and then %q", first, again)
		}
	})
}
