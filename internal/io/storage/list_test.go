package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/s3/s3test"
	"mrspec/internal/plan"
)

var must = disktest.Must

var sample = disktest.Tree{
	"in/a.csv": "a", "in/a/x.csv": "x", "in/B.csv": "b", "in/c.txt": "c", "in/a/deep/y.csv": "y",
	"in/_SUCCESS": "", "in/.hidden.csv": "", "in/_tmp/z.csv": "", "in/.mrspec-7/trash-1/old": "",
	"odd/r[1].csv": "", "odd/r1.csv": "", "odd/[x]/f.csv": "", "odd/x/g.csv": "",
}

var listings = map[string]string{
	"in/a.csv":          "in/a.csv",
	"in/_SUCCESS":       "in/_SUCCESS",
	"in":                "in/B.csv in/a.csv in/a/deep/y.csv in/a/x.csv in/c.txt",
	"in/a/":             "in/a/deep/y.csv in/a/x.csv",
	"in/_tmp":           "in/_tmp/z.csv",
	"in/*.csv":          "in/B.csv in/a.csv",
	"in/?.{txt,tsv}":    "in/c.txt",
	"in/a*":             "in/a.csv in/a/deep/y.csv in/a/x.csv",
	"in/*/":             "in/a/deep/y.csv in/a/x.csv",
	"*/a/x.csv":         "in/a/x.csv",
	"in/**/*.csv":       "in/B.csv in/a.csv in/a/deep/y.csv in/a/x.csv",
	"**/**/**/y.csv":    "in/a/deep/y.csv",
	"in/a/**":           "in/a/deep/y.csv in/a/x.csv",
	"in/.*":             "in/.hidden.csv",
	"in/_*":             "in/_SUCCESS in/_tmp/z.csv",
	"odd/r[1].csv":      "odd/r[1].csv",
	"odd/r[12].csv":     "odd/r1.csv",
	`odd/r\[*`:          "odd/r[1].csv",
	"odd/[x]/*.csv":     "odd/[x]/f.csv",
	"in/missing.csv":    "",
	"in/*.json":         "",
	"in/a.csv/*":        "",
	"in/a.csv/":         "",
	"missing/**/*.json": "",
}

// listed returns the paths that text leads to, or "" for ErrNoMatch.
func listed(t *testing.T, dir, text string) string {
	t.Helper()
	files, err := List(t.Context(), []plan.Path{{Dir: dir, Text: text}})
	if errors.Is(err, ErrNoMatch) {
		return ""
	}
	must(t, err)
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, " ")
}

func TestList(t *testing.T) {
	dir := filepath.Join(disktest.New(t, nil), "no [glob]{")
	disktest.Write(t, dir, sample)
	for text, want := range listings {
		if runtime.GOOS == "windows" && strings.Contains(text, `\`) { // which is a slash there
			continue
		}
		if got := listed(t, dir, text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestListS3(t *testing.T) {
	server := s3test.Start(t)
	for key, content := range sample {
		server.Put(key, content)
	}
	server.Put("in/marker/", "")
	const bucket = "s3://" + s3test.Bucket + "/"
	for text, want := range listings {
		if got := strings.ReplaceAll(listed(t, "ignored", bucket+text), bucket, ""); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}

	var want []string
	for i := range 1010 { // more than a page
		key := fmt.Sprintf("many/%04d", i)
		server.Put(key, "")
		want = append(want, bucket+key)
	}
	if got := strings.Fields(listed(t, "", bucket+"many")); !slices.Equal(got, want) {
		t.Errorf("got %d files, want %d in order", len(got), len(want))
	}
}

func TestListKeepsTheOrderOfPaths(t *testing.T) {
	dir := disktest.New(t, sample)
	files, err := List(t.Context(), []plan.Path{{Dir: dir, Text: "in/c.txt"}, {Text: "-"}, {Dir: dir, Text: "in/a.csv"}})
	must(t, err)
	if len(files) != 3 || files[0].Name != "c.txt" || !files[1].Stream || files[2].Size != 1 {
		t.Errorf("got %+v", files)
	}
}

func TestListFollowsLinks(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{
		"in/f": "", "in/sub/up": "-> ..", "in/away": "-> ../other", "other/g": "", "other/back": "-> ../in",
		"broken/a.csv": "", "broken/b.txt": "-> nowhere",
	})
	for text, want := range map[string]string{
		"in": "in/away/g in/f", "in/**/g": "in/away/g", "broken/**/*.csv": "broken/a.csv", "in/away/../in/f": "in/away/../in/f",
	} {
		if got := listed(t, dir, text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if _, err := List(t.Context(), []plan.Path{{Dir: dir, Text: "broken"}}); err == nil || !strings.Contains(err.Error(), "broken/b.txt") {
		t.Errorf("a broken link gave %v", err)
	}
}

func TestListReportsMistakes(t *testing.T) {
	for _, text := range []string{"", "a[.csv", "{a/b,c}", "hdfs://host/file"} {
		_, err := List(t.Context(), []plan.Path{{Dir: t.TempDir(), Text: text}})
		if _, ok := errors.AsType[diag.List](err); !ok {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestListFindsPartitions(t *testing.T) {
	dir := filepath.Join(disktest.New(t, nil), "job=1")
	disktest.Write(t, dir, disktest.Tree{"y=2024/k=a%2Fb/v=file": "", "y=2024/k=" + nullPartition + "/f": "", "y=2024/x/y=100%/f": ""})
	year := Partition{Column: "y", Value: "2024"}
	for text, want := range map[string][]Partition{
		"y=2024/k=a%2Fb/v=file": {year, {Column: "k", Value: "a/b"}},
		"*/k=a*":                {year, {Column: "k", Value: "a/b"}},
		"y=2024/k=_*/f":         {year, {Column: "k", Null: true}},
		"y=2024/x":              {{Column: "y", Value: "100%"}},
	} {
		files, err := List(t.Context(), []plan.Path{{Dir: dir, Text: text}})
		must(t, err)
		if !slices.Equal(files[0].Partitions, want) {
			t.Errorf("%s: got %v, want %v", text, files[0].Partitions, want)
		}
	}
}

func TestListWhereNeverOpensWhatIsRuledOut(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{"in/d=1/f": "", "in/d=2/f": "-> would fail"})
	for day, want := range map[string]int{"1": 1, "3": 0} {
		listing, err := ListWhere(t.Context(), []plan.Path{{Dir: dir, Text: "in"}}, func(p []Partition) bool { return p[0].Value == day })
		files := slices.Collect(listing.All())
		if err != nil || len(files) != want {
			t.Errorf("day %s: got %v, %v", day, files, err)
		}
	}
}

func TestPartitionFolders(t *testing.T) {
	for want, p := range map[string]Partition{
		"k=..%2F..%2Fescaped":               {Column: "k", Value: "../../escaped"},
		"城市=New York":                       {Column: "城市", Value: "New York"},
		"%5Ffile=08%3A00%0A%FF":             {Column: "_file", Value: "08:00\n\xff"},
		"k=__HIVE_DEFAULT_PARTITION__":      {Column: "k", Null: true},
		"a%3D=%5F_HIVE_DEFAULT_PARTITION__": {Column: "a=", Value: nullPartition},
	} {
		if got := p.Folder(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		p := Partition{Column: rapid.StringN(1, 5, -1).Draw(t, "column"), Value: string(rapid.SliceOfN(rapid.Byte(), 1, -1).Draw(t, "value"))}
		folder := p.Folder()
		if back, _ := ParsePartition(folder); back != p || Hidden(folder) || strings.ContainsAny(folder, "/\\\x00") {
			t.Fatalf("%q reads back as %v", folder, back)
		}
	})
}

func BenchmarkList(b *testing.B) {
	dir := b.TempDir()
	for i := range 10_000 {
		must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), nil, 0o666))
	}
	for b.Loop() {
		_, err := List(b.Context(), []plan.Path{{Dir: dir, Text: "*.csv"}})
		must(b, err)
	}
}
