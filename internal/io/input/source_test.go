package input

import (
	"strings"
	"testing"

	"mrspec/internal/io/storage"
)

func TestAPanicInALibraryNamesTheFile(t *testing.T) {
	src := &source{file: storage.File{Path: "a.xls"}, shape: &shape{formatName: "xls"}}
	if err := src.guard(func() error { panic("index out of range") }); err == nil || !strings.HasPrefix(err.Error(), "a.xls: the file is damaged") {
		t.Errorf("got %v", err)
	}
}
