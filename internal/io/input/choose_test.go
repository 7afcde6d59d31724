package input

import (
	"testing"

	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

func TestHasLines(t *testing.T) {
	for _, c := range []struct {
		format string
		file   storage.File
		want   bool
	}{
		{"", storage.File{Name: "a.csv.gz"}, true},
		{"", storage.File{Name: "a.json.csv"}, true},
		{"jsonl", storage.File{Name: "a.json"}, true},
		{"", storage.File{Name: "a.JSON.gz"}, false},
		{"", storage.File{Name: "a.xlsx"}, false},
		{"parquet", storage.File{Name: "a"}, false},
		{"csv", storage.File{Name: "a", Stream: true}, false},
	} {
		if got := HasLines(&plan.Input{Format: c.format}, c.file); got != c.want {
			t.Errorf("%s in format %q: got %v", c.file.Name, c.format, got)
		}
	}
}
