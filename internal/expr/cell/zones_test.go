package cell

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestZonesIgnoreTheMachine(t *testing.T) {
	files, err := zoneFiles()
	if err != nil {
		t.Fatal(err)
	}
	tokyo, err := fs.ReadFile(files, "Asia/Tokyo")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "Iceland"), tokyo, 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ZONEINFO", dir)
	zone, err := Zone("Iceland")
	if err != nil {
		t.Fatal(err)
	}
	if _, offset := time.Date(2024, 3, 5, 0, 0, 0, 0, zone).Zone(); offset != 0 {
		t.Errorf("Iceland is %d seconds from UTC", offset)
	}
	for _, name := range []string{"Europe", "europe/oslo", "posix/Europe/Oslo", "../UTC"} {
		if _, err := Zone(name); err == nil {
			t.Errorf("%s passes for a zone", name)
		}
	}
}
