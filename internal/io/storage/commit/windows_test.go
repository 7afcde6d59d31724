//go:build windows

package commit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mrspec/internal/io/storage/disk/disktest"
)

func TestAnOpenOutputIsWaitedForAndThenNamed(t *testing.T) {
	dir := disktest.New(t, tree{"a": "old", "b": "old"})
	held, err := os.Open(filepath.Join(dir, "b"))
	must(t, err)
	err = run(dir, keepsTrash, file("a", "new"), file("b", "new"))
	if err == nil || !strings.Contains(err.Error(), "cannot write b: permission denied; if a program such as Excel") {
		t.Errorf("got %v", err)
	}
	expect(t, disktest.Read(t, dir), tree{"a": "old", "b": "old"})

	time.AfterFunc(100*time.Millisecond, func() { held.Close() })
	must(t, run(dir, keepsTrash, file("a", "new"), file("b", "new")))
	expect(t, disktest.Read(t, dir), tree{"a": "new", "b": "new"})
}
