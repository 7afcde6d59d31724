package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mrspec/internal/io/storage/disk/disktest"
)

func TestVersion1IsReadWhole(t *testing.T) {
	dir, err := filepath.Abs("testdata/version1")
	disktest.Must(t, err)
	t.Setenv("XDG_STATE_HOME", dir)
	stored := disktest.Read(t, dir)["mrspec/history/20240301-080000-250abcde.json"]
	for _, id := range []string{"last", "20240301", "abcde"} {
		r, err := Find(id)
		disktest.Must(t, err)
		if string(r.JSON()) != stored {
			t.Errorf("%s reads as %s", id, r.JSON())
		}
	}
}

// newHistory returns the folder of a history that holds these files.
func newHistory(t *testing.T, files disktest.Tree) string {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir, _, err := list()
	disktest.Must(t, err)
	disktest.Write(t, dir, files)
	return dir
}

func TestDamagedAndLaterRecordsAreLeftOut(t *testing.T) {
	newHistory(t, disktest.Tree{"1.json": `{"version": 1, "outcome": "failed", "new": 1}`, "2.json": `{"version": 2, "steps": 1}`, "3.json": `{"ver`})
	if runs, err := Latest(5); err != nil || len(runs) != 1 {
		t.Errorf("got %v, %v", runs, err)
	}
	if _, err := Find("2"); err == nil || !strings.Contains(err.Error(), "a newer mrspec") {
		t.Errorf("got %v", err)
	}
}

func save(t *testing.T, r *Run) {
	r.End(Succeeded)
	if err := r.Save(); err != nil {
		t.Error(err)
	}
}

func TestConcurrentRunsAreKeptAndTheOldestDropped(t *testing.T) {
	old := disktest.Tree{}
	for i := range maxRuns {
		old[fmt.Sprintf("1999%04d.json", i)] = ""
	}
	dir := newHistory(t, old)
	var runs sync.WaitGroup
	for range 20 {
		runs.Go(func() { save(t, Start("job.yaml", "")) })
	}
	runs.Wait()
	save(t, Start("job.yaml", ""))
	files, _ := os.ReadDir(dir)
	if saved, err := Latest(maxRuns); err != nil || len(saved) != 21 || len(files) != maxRuns {
		t.Errorf("%d new runs in %d files, %v", len(saved), len(files), err)
	}
}

func TestALargeRecordIsAbridged(t *testing.T) {
	dir, long := newHistory(t, nil), strings.Repeat("x", 1<<20)
	r := Start("job.yaml", "")
	r.Error, r.Params[long], r.Steps = long, long, make([]Step, 1000)
	r.Inputs, r.Operations = []Input{{Paths: []string{long}}}, make([]Operation, 1000)
	save(t, r)
	stored := disktest.Read(t, dir)[r.ID+extension]
	if len(stored) > maxRecordBytes || !strings.Contains(stored, `"abridged": true`) {
		t.Errorf("stored %d bytes", len(stored))
	}
	if r.Inputs[0].Paths[0] != long || r.Params[long] != long {
		t.Error("the run itself was cut, and so its report would be")
	}
}

func TestCredentialsAreHidden(t *testing.T) {
	r := Start("job.yaml", "")
	r.Params = map[string]string{"API_KEY": "hunter22", "source": "s3://me:open/sesame@bucket/a", "month": "2024-02"}
	r.Error, r.Outputs = `cannot use "hunter22"`, []string{"s3://bucket/hunter22/me@example.csv"}
	r.End(Failed)
	text := string(r.JSON())
	if strings.Contains(text, "hunter22") || strings.Contains(text, "sesame") {
		t.Errorf("a secret is in %s", text)
	}
	if r.Params["month"] != "2024-02" || r.Outputs[0] != "s3://bucket/***/me@example.csv" {
		t.Errorf("too much is hidden in %s", text)
	}
}
