//go:build unix

package disk

import "golang.org/x/sys/unix"

// StampOf returns the stamp of the file that path leads to.
func StampOf(path string) (Stamp, error) {
	var s unix.Stat_t
	err := unix.Stat(path, &s)
	return Stamp{Number: s.Ino, Size: s.Size, Modified: s.Mtim.Nano(), Changed: s.Ctim.Nano()}, err
}
