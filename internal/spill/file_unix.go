//go:build !windows

package spill

import (
	"errors"
	"os"
)

// createNameless returns a file that vanishes when it is closed, even if the process is killed.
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
