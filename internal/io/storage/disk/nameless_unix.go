//go:build !windows

package disk

import (
	"errors"
	"os"
)

func createNameless(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "mrspec-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
