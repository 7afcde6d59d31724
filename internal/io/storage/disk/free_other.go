//go:build !linux && !darwin && !windows

package disk

import "errors"

// Free returns the bytes that this user may still write to the file system of dir.
func Free(string) (int64, error) { return 0, errors.ErrUnsupported }
