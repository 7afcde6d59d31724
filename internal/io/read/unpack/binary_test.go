package unpack

import (
	"strings"
	"testing"

	"mrspec/internal/io/read/source"
)

func TestAHeldFileHasALimit(t *testing.T) {
	src := &source.File{Shape: &source.Shape{FormatName: "parquet"}}
	if _, size, err := hold(src, strings.NewReader("1234"), 4); size != 4 || err != nil {
		t.Errorf("at the limit: got %d, %v", size, err)
	}
	if _, _, err := hold(src, strings.NewReader("12345"), 4); err == nil || !strings.Contains(err.Error(), "store it as a plain file") {
		t.Errorf("past the limit: got %v", err)
	}
}
