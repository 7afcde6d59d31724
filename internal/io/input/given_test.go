package input

import (
	"testing"

	"mrspec/internal/plan"
)

func TestGivenContentIsNamedAsAFile(t *testing.T) {
	for _, c := range []struct {
		path, format, want string
		emptyIsNull        bool
	}{
		{"data/a.tsv", "", "data/a.tsv", true},
		{"data/*.JSONL.gz", "", "t.jsonl", false},
		{"data/**/*.parquet", "", "t.parquet", false},
		{"data/*.{csv,tsv}", "", "t.csv", true},
		{"data/", "", "t.csv", true},
		{"json.2024.csv", "", "json.2024.csv", true},
		{"logs/*.log", "lines", "t.log", false},
		{"logs/a.*", "keyvalue", "t", true},
	} {
		in := &plan.Input{Name: "t", Paths: []plan.Path{{Text: c.path}}, Format: c.format, Content: []byte{}}
		if got := givenFile(in).Path; got != c.want || EmptyIsNull(in) != c.emptyIsNull {
			t.Errorf("%s gives %s and %v, want %s and %v", c.path, got, EmptyIsNull(in), c.want, c.emptyIsNull)
		}
	}
}
