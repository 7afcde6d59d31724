package spill

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mrspec/internal/base/memory"
)

func TestBlocksBeyondTheBudgetGoToDisk(t *testing.T) {
	space := &Space{Budget: memory.NewBudget(50), Dir: t.TempDir()}
	store := space.NewStore()
	var buffer []byte
	var last Block
	for _, text := range []string{"kept", "spilled", "this too"} {
		var err error
		last, err = store.Put([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := store.Get(last, &buffer); string(got) != text {
			t.Errorf("got %q, %v; want %q", got, err, text)
		}
	}
	if got := space.Spilled.Load(); got != 15 {
		t.Errorf("spilled %d bytes, want 15", got)
	}
	if _, err := store.file.WriteAt([]byte("X"), 10); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Get(last, &buffer); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a changed block gave %v", err)
	}
	store.Close()
	if left, _ := os.ReadDir(space.Dir); len(left) > 0 || !space.Budget.Take(50) {
		t.Errorf("Close left files (%v) or kept memory", left)
	}
}

func TestUnusableFolderNamesTheFlag(t *testing.T) {
	space := &Space{Budget: memory.NewBudget(0), Dir: filepath.Join(t.TempDir(), "absent")}
	if _, err := space.NewStore().Put([]byte("x")); err == nil || !strings.Contains(err.Error(), "--temp-dir") {
		t.Errorf("got %v", err)
	}
}
