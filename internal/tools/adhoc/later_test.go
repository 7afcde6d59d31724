package adhoc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/tools/diff"
	"mrspec/internal/tools/runner"
)

// Few rows of this much padding fill a sample.
var padding = strings.Repeat("x", 20_000)

func filesOf(t *testing.T, name string, texts ...string) *Files {
	t.Helper()
	f := &Files{Notify: func(string) {}}
	for _, text := range texts {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		f.Paths = append(f.Paths, path)
	}
	return f
}

func TestWhatOnlyLaterRowsHaveIsNotLost(t *testing.T) {
	const rows = 300
	json := strings.Repeat(`{"pad": "`+padding+`", "user": {"id": 1}}`+"\n", rows)
	arrays := strings.Repeat(`["`+padding+`"]`+"\n", rows)
	xml := "<all>" + strings.Repeat(`<row id="1"><pad>`+padding+"</pad></row>", rows)
	csv := "n,x,pad\n" + strings.Repeat("1,1e3,"+padding+"\n", rows)
	for _, k := range []struct{ file, start, end, otherEnd, want string }{
		{"t.jsonl", json, `{"late": 5}`, `{"late": 6}`, "late int 5"},
		{"t.jsonl", json, `{"user": { "\u00e9" : [1] , "id": 1 }}`, `{"user": {"é": [2], "id": 1}}`, "user_é list(int) [1]"},
		{"t.jsonl", json, `{"user": "~a"}`, `{"user": "~b"}`, "user string ~a"},
		{"t.jsonl", arrays, `["a", 5]`, `["a", 6]`, "column2 int 5"},
		{"t.xml", xml, `<row ids="a"/></all>`, `<row ids="b"/></all>`, "ids string a"},
		{"t.csv", csv, "01234,1,a\n", "1234,1,a\n", "n string 1"},
		{"t.csv", csv, "1,9007199254740993,a\n", "1,9007199254740992,a\n", "x string 9007199254740993"},
	} {
		descriptions, err := filesOf(t, k.file, k.start+k.end).Describe(t.Context())
		if err != nil {
			t.Fatalf("%s: %v", k.end, err)
		}
		var got []string
		for _, c := range descriptions[0].columns {
			got = append(got, fmt.Sprintf("%s %s %.20s", c.Name, c.Type, c.Max))
		}
		if !slices.Contains(got, k.want) {
			t.Errorf("%s: want %q among %q", k.end, k.want, got)
		}
		comparisons, err := filesOf(t, k.file, k.start+k.end, k.start+k.otherEnd).Compare(t.Context(), diff.Options{})
		if err != nil || !comparisons[0].Differs() {
			t.Errorf("%s does not differ from %s: %v", k.end, k.otherEnd, err)
		}
	}
	for _, q := range []Query{{}, {Aggregate: []string{"sum(late)"}}} {
		j, err := filesOf(t, "t.jsonl", json+`{"late": 5}`).Query(t.Context(), q, runner.CompileOptions{})
		if err != nil || !strings.Contains(j.Text(), "late: int") {
			t.Errorf("the query %v lacks the late column: %v", q, err)
		}
	}
}

func TestEveryFileOfAFolderCanAddAColumn(t *testing.T) {
	folder := t.TempDir()
	for i := range 30 {
		text := "id,n\n1,2\n"
		if i == 1 {
			text = "id,n,late\n1,2,3\n"
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%02d.csv", i)), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	descriptions, err := (&Files{Paths: []string{folder}, Notify: func(string) {}}).Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if columns := descriptions[0].columns; len(columns) != 3 || columns[2].Values != 1 {
		t.Errorf("the columns are %v", columns)
	}
}
