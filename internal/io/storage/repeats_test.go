package storage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/plan"
)

func TestAFileIsListedOnce(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{
		"in/m1.csv": "1", "in/m2.csv": "1", "in/latest.csv": "-> m2.csv", "in/~$m1.csv": "lock", "alias": "-> in",
		"days/d=1/f": "1", "days/current": "-> d=1", "twins/d=1/f": "1", "twins/d=2/other": "2",
		"clash/d=1/f": "1", "clash/d=latest": "-> d=1", "half/" + UnfinishedFile: "", "half/f": "",
	})
	must(t, os.Link(filepath.Join(dir, "in/m1.csv"), filepath.Join(dir, "hard.csv")))
	must(t, os.Link(filepath.Join(dir, "twins/d=1/f"), filepath.Join(dir, "twins/d=2/f")))
	for texts, want := range map[string]string{
		"in":                                  "in/m1.csv in/m2.csv",
		"in/m2.csv in/m*.csv":                 "in/m2.csv in/m1.csv",
		"in/m1.csv ./in//m1.csv in/../in/m1*": "in/m1.csv",
		"alias/ in/*.csv":                     "alias/m1.csv alias/m2.csv",
		"hard.csv in/m1.csv":                  "hard.csv",
		"in/latest.csv":                       "in/latest.csv",
		"in/~$*":                              "in/~$m1.csv",
		"days":                                "days/d=1/f",
		"twins twins":                         "twins/d=1/f twins/d=2/f twins/d=2/other",
		"clash":                               "clash/d=1/f and clash/d=latest/f are one file",
		"half":                                "cannot read half: it holds _UNFINISHED",
	} {
		var paths []plan.Path
		for text := range strings.FieldsSeq(texts) {
			paths = append(paths, plan.Path{Dir: dir, Text: text})
		}
		files, err := List(t.Context(), paths)
		var got []string
		for _, f := range files {
			got = append(got, f.Path)
		}
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", texts, got, err, want)
		}
	}
}

func TestHardLinksAreOneFile(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{"a.csv": "1", "c.csv": "1"})
	must(t, os.Link(filepath.Join(dir, "a.csv"), filepath.Join(dir, "b.csv")))
	if got := listed(t, dir, "*.csv"); got != "a.csv c.csv" {
		t.Errorf("got %q", got)
	}
}
