package trash

import (
	"os"
	"path/filepath"
	"testing"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/workspace"
)

func TestAnEntryOfVersion1IsRestored(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{"out.csv": "new\n"})
	disktest.Must(t, os.CopyFS(workspace.Home(dir), os.DirFS("testdata/version1")))
	entry, err := Restore(t.Context(), filepath.Join(dir, "out.csv"))
	disktest.Must(t, err)
	if got := disktest.Read(t, dir)["out.csv"]; got != "old\n" || entry.Replaced.UTC().Format("2006-01-02T15") != "2024-03-01T08" {
		t.Errorf("restored %q of %v", got, entry.Replaced)
	}
}
