package disk

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestCloseReportsAFailedWriteBack(t *testing.T) {
	f, err := Open(filepath.Join(t.TempDir(), "out"), os.O_WRONLY|os.O_CREATE)
	if err != nil {
		t.Fatal(err)
	}
	lost := errors.New("the device lost a block")
	defer SetHook(func(operation, _ string) error {
		if operation == "write back" {
			return lost
		}
		return nil
	})()
	f.StartWriteBack()
	if err := f.Close(); !errors.Is(err, lost) {
		t.Errorf("Close gave %v", err)
	}
}
