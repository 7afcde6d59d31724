package input_test

import (
	"bytes"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"mrspec/internal/plan"
)

// parquetOf returns a file with the one column A.
func parquetOf[T any](t *testing.T, value T) string {
	var content bytes.Buffer
	if err := pq.Write(&content, []struct{ A T }{{value}}); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestParquetFilesWhoseTypesDiffer(t *testing.T) {
	seven, code, half := parquetOf(t, int64(7)), parquetOf(t, "007"), parquetOf(t, 0.5)
	runCases(t, []readCase{
		{"text stays text", plain, files{"1.parquet": seven, "2.parquet": code}, lines("A", "1: 7", "1: 007")},
		{"ints and floats", plain, files{"1.parquet": seven, "2.parquet": half}, lines("A", "1: 7", "1: 0.5")},
		{"no int is rounded", plain, files{"1.parquet": half, "2.parquet": parquetOf(t, int64(1<<53+1))}, lines("A", "1: 0.5", "error: would round")},
		{"nor in a list", plain, files{"1.parquet": parquetOf(t, []float64{0.5}), "2.parquet": parquetOf(t, []int64{1<<53 + 1})}, lines("A", "1: [0.5]", "error: would round")},
		{"in partitions", plain, files{"p=1/t.parquet": seven, "p=2/t.parquet": code}, lines("A|p", "1: 7|1", `error: column "A" is string here, but int`)},
		{"declared", declare(plain, "a int"), files{"1.parquet": seven, "2.parquet": code}, lines("a", "1: 7", "1: 7")},
		{"optional", declare(plain, "b int,a", optional), files{"1.parquet": seven}, lines("b|a", "1: ∅|7")},
		{"only optional", declare(plain, "b int", optional), files{"1.parquet": seven}, lines("b", "1: ∅")},
	})
}

func TestAJSONFieldMayBeInAnotherFile(t *testing.T) {
	runCases(t, []readCase{
		{"later", declare(plain, "price int"), files{"1.jsonl": `{"prices":1}`, "2.jsonl": "x\n" + `{"price":2}`}, lines("price", "1: ∅", "error: 2.jsonl:1: not valid JSON")},
	})
}

func TestFoldersAgreeWithTheirFiles(t *testing.T) {
	typed := declare(plain, "a int")
	fromFile := func(f *plan.Field) { f.Header = "a" }
	regex := plan.Input{Format: "regex", Pattern: `(?P<a>\d)(?P<b>\d)`}
	runCases(t, []readCase{
		{"the same value", typed, files{"a=07/t.csv": "a,b\n7,x\n,y\n"}, lines("a", "2: 7", "3: 7")},
		{"no such column", typed, files{"a=7/t.csv": "b\n8\n"}, lines("a", "2: 7")},
		{"csv", typed, files{"a=7/t.csv": "a\n8\n"}, lines("a", `error: t.csv:2: column "a" is "8", but the folder says "a=7"`)},
		{"undeclared, and skipping", plan.Input{SkipBadRows: true}, files{"a=7/t.csv": "a\n8\n"}, lines("a", `error: the folder says`)},
		{"a null folder", typed, files{"a=__HIVE_DEFAULT_PARTITION__/t.csv": "a\n8\n"}, lines("a", `error: the folder says`)},
		{"json", typed, files{"a=7/t.jsonl": `{"a":8}`}, lines("a", `error: the folder says…at: "a"`)},
		{"parquet", typed, files{"a=7/t.parquet": parquetOf(t, int64(8))}, lines("a", `error: the folder says`)},
		{"regex", regex, files{"a=7/t.log": "81\n"}, lines("a|b", `error: the folder says`)},
		{"the file's", declare(plain, "a int", fromFile), files{"a=7/t.csv": "a\n8\n"}, lines("a", "2: 8")},
		{"both", declare(plain, "own int,a int", fromFile), files{"a=7/t.csv": "a\n8\n"}, lines("own|a", "2: 8|7")},
	})
}
