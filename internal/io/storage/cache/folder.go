package cache

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/state"
	"mrspec/internal/io/storage/workspace"
)

const (
	// unusedFor is how long a pack stays without being used.
	unusedFor = 35 * 24 * time.Hour
	mostPacks = 2000
	// A step whose table changes every night leaves a shelf each time. Only so many of them stay.
	shelvesOfAPlan = 3
)

// storedPack is a pack with its size, and the time at which it was last used.
type storedPack struct {
	packName
	size int64
	used time.Time
}

// survey returns the packs of a folder, the most recently used first.
func survey(folder string) []storedPack {
	var packs []storedPack
	for _, name := range packsIn(folder) {
		if info, err := os.Lstat(name.path); err == nil && info.Mode().IsRegular() {
			packs = append(packs, storedPack{name, info.Size(), info.ModTime()})
		}
	}
	slices.SortStableFunc(packs, func(a, b storedPack) int { return b.used.Compare(a.used) })
	return packs
}

// trim deletes what killed runs left, and the packs that are past a bound.
func (c *Cache) trim() {
	type alike struct{ label, digest string }
	shelves := map[alike][]shelfName{}
	room, count := c.options.Size, 0
	for _, p := range survey(c.options.Folder) {
		stays := time.Since(p.used) < unusedFor
		if p.partial {
			stays = stays && !abandoned(p.path)
		} else {
			like := alike{p.label, p.key.plan}
			if !slices.Contains(shelves[like], p.key) {
				shelves[like] = append(shelves[like], p.key)
			}
			stays = stays && slices.Index(shelves[like], p.key) < shelvesOfAPlan && p.size <= room && count < mostPacks
		}
		if !stays {
			_ = disk.Remove(p.path) // or the next run will
		} else if !p.partial {
			room, count = room-p.size, count+1
		}
	}
}

// abandoned is false when in doubt, as on a file system without locks.
func abandoned(path string) bool {
	file, err := disk.Open(path, os.O_RDWR)
	if err != nil {
		return false
	}
	defer file.Close()
	locked, _ := file.TryLock()
	return locked
}

// Kept is what a cache holds for one piece of a job's work, over all its versions.
type Kept struct {
	Job, Work string
	Entries   int
	Size      int64
	Used      time.Time
}

// List returns what a folder's cache holds, the most recently used first.
func List(folder string) []Kept {
	var all []Kept
	for _, stored := range survey(folder) {
		kept := Kept{Work: "unfinished or damaged", Size: stored.size, Used: stored.used}
		if p, err := openPack(stored.path); err == nil {
			kept.Job, kept.Work, kept.Entries = p.job, p.work, len(p.entries)
			p.close()
		}
		if i := slices.IndexFunc(all, func(k Kept) bool { return k.Job == kept.Job && k.Work == kept.Work }); i >= 0 {
			all[i].Entries += kept.Entries
			all[i].Size += kept.Size
		} else {
			all = append(all, kept)
		}
	}
	return all
}

// Size returns the bytes that a folder's cache holds.
func Size(folder string) (size int64) {
	for _, p := range survey(folder) {
		size += p.size
	}
	return size
}

// Clear deletes a folder's cache and nothing else, and returns how many bytes that was.
func Clear(folder string) (freed int64, err error) {
	for _, p := range survey(folder) {
		if failure := disk.Remove(p.path); failure == nil {
			freed += p.size
		} else if !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, storage.Failure("clear the cache in", folder, failure))
		}
	}
	workspace.Tidy(folder, func() { _ = disk.Remove(filepath.Join(workspace.Home(folder), markerName)) })
	return freed, err
}

// The user's state folder has a file for each cache, which holds the cache's path.
func registry() (string, error) {
	dir, err := state.Dir()
	return filepath.Join(dir, "caches"), err
}

// register fails in silence: a cache works without it.
func register(folder string) {
	dir, err := registry()
	if path := filepath.Join(dir, short(Sum(folder))); err == nil && !disk.Exists(path) {
		_, _ = disk.MkdirAll(dir, 0o700)
		_ = disk.WriteFile(path, folder)
	}
}

// Folders returns the folders in which the user's runs have a cache.
func Folders() []string {
	dir, err := registry()
	if err != nil {
		return nil
	}
	var folders []string
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if folder, err := os.ReadFile(path); err == nil && disk.Exists(filepath.Join(workspace.Home(string(folder)), markerName)) {
			folders = append(folders, string(folder))
		} else {
			_ = disk.Remove(path) // the next run that writes there adds it again
		}
	}
	slices.Sort(folders)
	return folders
}
