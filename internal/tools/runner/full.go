package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"mrspec/internal/io/storage/cache"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/trash"
)

// withSpaceHeld adds to the failure of a full disk how much of it mrspec holds out of sight.
func withSpaceHeld(err error) error {
	full, isFull := errors.AsType[*disk.FullError](err)
	if !isFull {
		return err
	}
	var trashed, cached int64
	for _, entry := range trash.List() {
		if onOneDisk(full.Path, filepath.Dir(entry.Path)) {
			trashed += entry.Size
		}
	}
	for _, folder := range cache.Folders() {
		if onOneDisk(full.Path, folder) {
			cached += cache.Size(folder)
		}
	}
	held := func(size int64, command string) string {
		if size == 0 {
			return "nothing"
		}
		return fmt.Sprintf("%s (%q frees it)", humanize.IBytes(uint64(size)), command)
	}
	return fmt.Errorf("%w\nOn that disk, the trash holds %s, and the cache %s.", err, held(trashed, "mrspec trash empty"), held(cached, "mrspec cache clear")) //nolint:staticcheck,revive // a sentence of its own
}

func onOneDisk(a, b string) bool {
	first, second := nearestExisting(a), nearestExisting(b)
	return first != nil && second != nil && disk.SameDevice(first, second)
}

// nearestExisting looks upward, since a run that fails removes what it was writing.
func nearestExisting(path string) os.FileInfo {
	for {
		info, err := os.Stat(path)
		if err == nil || path == filepath.Dir(path) {
			return info
		}
		path = filepath.Dir(path)
	}
}
