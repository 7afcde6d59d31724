package plan

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"
)

// An operation that Ops forgot could not be sent to a cluster.
func TestOpsListsEveryOperation(t *testing.T) {
	var declared, listed []string
	paths, _ := filepath.Glob("op_*.go")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`\*(\w+)\) Traits\(\) Traits`).FindAllSubmatch(text, -1) {
			declared = append(declared, string(match[1]))
		}
	}
	for _, op := range Ops() {
		listed = append(listed, reflect.TypeOf(op).Elem().Name())
	}
	slices.Sort(declared)
	slices.Sort(listed)
	if !slices.Equal(declared, listed) {
		t.Errorf("Ops lists %v, but the package declares %v", listed, declared)
	}
}
