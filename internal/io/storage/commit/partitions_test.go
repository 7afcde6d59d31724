package commit

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/plan"
)

// testReplacing checks what each kind of folder keeps. store puts files somewhere new, and returns that place and a way to read it.
func testReplacing(t *testing.T, store func(name string, files tree) (string, func() tree)) {
	const part = "/part-00000"
	old := tree{"d=1/s=a" + part: "old", "d=1/s=b%20c" + part: "old", "d=2/s=a" + part: "old", storage.SuccessFile: ""}
	day1, shopA := Scope{{{Column: "d", Value: "1"}}}, Scope{{{Column: "s", Value: "a"}}}
	for name, c := range map[string]struct {
		Destination
		written, kept, refusal string // folders, separated by commas
	}{
		"all":             {Destination{Kind: Folder}, "d=3/s=a", "", ""},
		"guarded-rerun":   {Destination{Kind: GuardedFolder}, "d=1/s=a,d=1/s=b c,d=2/s=a,d=3/s=a", "", ""},
		"guarded-loss":    {Destination{Kind: GuardedFolder}, "d=1/s=a,d=2/s=a", "", "remove the partition d=1/s=b%20c,"},
		"guarded-no-rows": {Destination{Kind: GuardedFolder}, "", "", "d=1/s=a and 2 more"},
		"guarded-early":   {Destination{Kind: GuardedFolder, Scope: day1}, "", "", "remove the partition d=2/s=a,"},
		"written":         {Destination{Kind: Partitions}, "d=1/s=b c", "d=1/s=a,d=2/s=a", ""},
		"scope":           {Destination{Kind: Partitions, Scope: day1}, "d=1/s=a", "d=2/s=a", ""},
		"scope-no-rows":   {Destination{Kind: Partitions, Scope: day1}, "", "d=2/s=a", ""},
		"inner-scope":     {Destination{Kind: Partitions, Scope: shopA}, "", "d=1/s=b%20c", ""},
		"empty-scope":     {Destination{Kind: Partitions, Scope: Scope{nil}}, "", "d=1/s=a,d=1/s=b%20c,d=2/s=a", ""},
		"doubt":           {Destination{Kind: Partitions, Scope: day1, Doubtful: true}, "d=1/s=a", "", "replace: written"},
		"no-doubt-left":   {Destination{Kind: Partitions, Scope: day1, Doubtful: true}, "d=1/s=a,d=1/s=b c", "d=2/s=a", ""},
	} {
		place, read := store(name, old)
		c.Path, c.PartitionBy = plan.Path{Text: place}, []string{"d", "s"}
		folders := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) }
		want := tree{storage.SuccessFile: ""}
		for _, folder := range folders(c.kept) {
			want[folder+part] = "old"
		}
		tx, err := Begin(t.Context(), []Destination{c.Destination}, nil, Options{})
		if err == nil {
			for _, folder := range folders(c.written) {
				must(t, writeAll(tx.Target(0).Create, folder+part, "new"))
				want[folder+part] = "new"
			}
			err = tx.Commit()
		}
		if c.refusal == "" {
			must(t, err)
		} else {
			want = old
			if !errors.As(err, new(diag.List)) || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: got %v, want %q", name, err, c.refusal)
			}
		}
		if got := read(); !maps.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestReplacing(t *testing.T) {
	testReplacing(t, func(name string, files tree) (string, func() tree) {
		dir := disktest.New(t, nil) + "/" + name + "/"
		disktest.Write(t, dir, files)
		return dir, func() tree { return disktest.Read(t, dir) }
	})
}
