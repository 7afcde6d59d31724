//go:build linux || darwin

package disk

import "golang.org/x/sys/unix"

// Free returns the bytes that this user may still write to the file system of dir.
func Free(dir string) (int64, error) {
	var s unix.Statfs_t
	err := unix.Statfs(dir, &s)
	return int64(s.Bavail * uint64(s.Bsize)), err
}
