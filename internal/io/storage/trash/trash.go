// Package trash replaces files and folders, and keeps what they replace for a while on the same file system.
package trash

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/workspace"
	"mrspec/internal/plan"
)

// DefaultPeriod is how long a replaced output is kept unless the user says otherwise.
const DefaultPeriod = 24 * time.Hour

var errNotInTrash = errors.New(`the trash has no version of it; "mrspec trash list" shows what it has`)

// Entry is a replaced version of an output.
type Entry struct {
	Path              string // where it was
	Folder            bool
	Size              int64 // of all its files
	Replaced, Expires time.Time
	// Partial says that the entry stands only for some Subfolders: those that a run replaced, added or removed.
	Partial    bool
	Subfolders []string

	dir string
}

// List returns the entries, newest first: those in the index, and those beside the working directory's files.
func List() []Entry {
	var entries []Entry
	for _, dir := range folders() {
		tidy(dir)
		entries = append(entries, entriesIn(dir)...)
	}
	for i := range entries {
		entries[i].Size = sizeOf(filepath.Join(entries[i].dir, oldName))
	}
	slices.SortFunc(entries, newestFirst)
	return entries
}

// Restore swaps the newest version of path back in, and returns its entry. What was at path goes to
// the trash in its turn, so a second Restore undoes the first.
func Restore(ctx context.Context, path string) (Entry, error) {
	entry, err := restore(ctx, path)
	if err != nil {
		return Entry{}, storage.Failure("restore", path, err)
	}
	return entry, nil
}

func restore(ctx context.Context, path string) (Entry, error) {
	if !storage.IsLocal(path) {
		return Entry{}, errors.New("there is no trash on S3")
	}
	path, err := resolve(path)
	if err != nil {
		return Entry{}, err
	}
	if !disk.Exists(workspace.Home(filepath.Dir(path))) {
		return Entry{}, errNotInTrash
	}
	stage, err := NewStage(ctx, path, DefaultPeriod)
	if err != nil {
		return Entry{}, err
	}
	entry, err := stage.restore(ctx)
	return entry, cmp.Or(err, stage.Close())
}

func (s *Stage) restore(ctx context.Context) (Entry, error) {
	unlock, err := workspace.Lock(ctx, filepath.Dir(s.path))
	if err != nil {
		return Entry{}, err
	}
	defer unlock()
	entries := slices.DeleteFunc(entriesIn(filepath.Dir(s.path)), func(e Entry) bool { return e.Path != s.path })
	if len(entries) == 0 {
		return Entry{}, errNotInTrash
	}
	// The trash expires, so it must not take what a user has put into the folder since.
	if _, err := storage.OutputFiles(s.path); err != nil && disk.Exists(s.path) {
		return Entry{}, err
	}
	entry := slices.MinFunc(entries, newestFirst)
	s.period = max(s.period, entry.Expires.Sub(entry.Replaced))
	if entry.Partial {
		return entry, s.restorePatch(entry)
	}
	version := filepath.Join(entry.dir, oldName)
	if err := s.swapIn(version); err != nil {
		return Entry{}, cmp.Or(s.Undo(), err)
	}
	if s.old != version {
		_ = discard(entry.dir) // it is empty, and will expire
	}
	return entry, s.Sync()
}

// Empty deletes all that List would return, and says how many entries that was.
func Empty(ctx context.Context) (deleted int, err error) {
	for _, dir := range folders() {
		n, failure := emptyFolder(ctx, dir)
		deleted += n
		if failure != nil {
			err = errors.Join(err, storage.Failure("empty the trash in", dir, failure))
		}
	}
	return deleted, err
}

func emptyFolder(ctx context.Context, dir string) (deleted int, err error) {
	tidy(dir)
	if len(workspace.Find(dir, entryKind)) == 0 {
		return 0, nil
	}
	unlock, err := workspace.Lock(ctx, dir)
	if err != nil {
		return 0, err
	}
	defer unlock()
	for _, entry := range workspace.Find(dir, entryKind) {
		if err := discard(entry); err != nil {
			return deleted, err
		}
		deleted++
	}
	return deleted, nil
}

// Expire deletes the expired entries in all folders that the index knows.
func Expire() {
	for _, file := range indexFiles() {
		if !expired(file) {
			continue
		}
		if r, err := readRecord(file); err == nil {
			tidy(r.path)
		}
		_ = disk.Remove(file) // if its folder has gone
	}
}

// folders returns the folders that may have entries.
func folders() []string {
	var dirs []string
	if dir, err := resolve("."); err == nil {
		dirs = append(dirs, dir)
	}
	for _, file := range indexFiles() {
		if r, err := readRecord(file); err == nil {
			dirs = append(dirs, r.path)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func resolve(path string) (string, error) {
	location, err := storage.Locate(plan.Path{Text: path})
	if err != nil {
		return "", err
	}
	return disk.Resolve(location)
}

// entriesIn leaves out entries that are damaged, or in a format of another version.
func entriesIn(dir string) []Entry {
	var entries []Entry
	for _, entry := range workspace.Find(dir, entryKind) {
		replaced, expires, ok := times(entry)
		r, recordErr := readRecord(filepath.Join(entry, recordName))
		var subfolders []string
		p, patchErr := readPatch(entry)
		if patchErr == nil {
			r, recordErr = p.record, nil
			for _, part := range p.parts {
				subfolders = append(subfolders, part.name)
			}
		}
		info, err := os.Lstat(filepath.Join(entry, oldName))
		if ok && recordErr == nil && err == nil {
			entries = append(entries, Entry{
				Path: filepath.Join(dir, r.path), Folder: info.IsDir(), Replaced: replaced, Expires: expires,
				Partial: patchErr == nil, Subfolders: subfolders, dir: entry,
			})
		}
	}
	return entries
}

func newestFirst(a, b Entry) int { return b.Replaced.Compare(a.Replaced) }

// sizeOf counts what can be read.
func sizeOf(path string) (size int64) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}
