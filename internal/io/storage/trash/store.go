package trash

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/state"
	"mrspec/internal/io/storage/workspace"
)

// An entry is a folder in the home beside the output. Its name holds its times, so that expiry opens
// nothing. The index has a file of the same name that leads there, and may be incomplete or missing.
const (
	entryKind   = "trash-"
	entryFormat = entryKind + "%d-%d-%s" // replaced, in Unix nanoseconds; period, in nanoseconds; the stage's name

	recordName = "record"
	// recordFormat is not JSON, which cannot hold a path that is not UTF-8.
	recordFormat = "mrspec trash version 1\npath %q\nperiod %d\n"
)

// A record in an entry has the output's base name, so that its folder can be moved.
// One in the index has the absolute path of that folder.
type record struct {
	path   string
	period time.Duration
}

func writeRecord(file string, r record) error {
	return disk.WriteFile(file, fmt.Sprintf(recordFormat, r.path, r.period))
}

func readRecord(file string) (r record, err error) {
	text, err := os.ReadFile(file)
	if err == nil {
		_, err = fmt.Sscanf(string(text), recordFormat, &r.path, &r.period)
	}
	return r, err
}

// times reads the name of an entry, or of its file in the index.
func times(entry string) (replaced, expires time.Time, ok bool) {
	var nanoseconds int64
	var period time.Duration
	var stage string
	_, err := fmt.Sscanf(filepath.Base(entry), entryFormat, &nanoseconds, &period, &stage)
	replaced = time.Unix(0, nanoseconds)
	return replaced, replaced.Add(period), err == nil
}

func expired(entry string) bool {
	_, expires, ok := times(entry)
	return ok && expires.Before(time.Now())
}

// folderOf returns the user's folder to which a stage or an entry belongs.
func folderOf(entry string) string { return filepath.Dir(filepath.Dir(entry)) }

// keep turns a stage into an entry.
func keep(stage string, replaced time.Time, period time.Duration) error {
	name := fmt.Sprintf(entryFormat, replaced.UnixNano(), period, filepath.Base(stage))
	if err := disk.Rename(stage, filepath.Join(filepath.Dir(stage), name)); err != nil {
		return err
	}
	// Without the index, the entry is still found from its own folder.
	if index, err := indexDir(); err == nil {
		_, _ = disk.MkdirAll(index, 0o700)
		_ = writeRecord(filepath.Join(index, name), record{folderOf(stage), period})
	}
	return nil
}

// discard deletes an entry, under the lock of its folder.
func discard(entry string) error {
	// Without its record, a half-deleted entry is never restored.
	for _, name := range []string{recordName, patchName, ""} {
		if err := disk.RemoveAll(filepath.Join(entry, name)); err != nil {
			return err
		}
	}
	if index, err := indexDir(); err == nil {
		_ = disk.Remove(filepath.Join(index, filepath.Base(entry)))
	}
	return nil
}

// tidy clears a folder of what killed runs left and of expired entries.
func tidy(dir string) {
	workspace.Sweep(dir, stageKind, rescue)
	workspace.Tidy(dir, func() {
		for _, entry := range workspace.Find(dir, entryKind) {
			if expired(entry) {
				_ = discard(entry) // or the next run will
			}
		}
	})
}

func indexDir() (string, error) {
	dir, err := state.Dir()
	return filepath.Join(dir, "trash"), err
}

// indexFiles returns the paths of the files in the index.
func indexFiles() []string {
	index, err := indexDir()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(index)
	files := make([]string, len(entries))
	for i, entry := range entries {
		files[i] = filepath.Join(index, entry.Name())
	}
	return files
}
