package source

import (
	"strings"
	"testing"

	"mrspec/internal/io/storage"
)

func TestAPanicInALibraryNamesTheFile(t *testing.T) {
	src := &File{Info: storage.File{Path: "a.xls"}, Shape: &Shape{FormatName: "xls"}}
	if err := src.Guard(func() error { panic("index out of range") }); err == nil || !strings.HasPrefix(err.Error(), "a.xls: the file is damaged") {
		t.Errorf("got %v", err)
	}
}
