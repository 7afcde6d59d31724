package commit

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/workspace"
)

// A commit to a partitioned folder costs what changes in it, however much else it holds.

// fewFiles is how many old files it is cheap to look at, or to link into a new folder. Tests lower it.
var fewFiles = 500

// survey lists a part of an old output folder.
type survey struct {
	root   string
	wanted func(dir string) bool // a subfolder that is opened however many files have been seen
	glance bool                  // a large folder's names are not even listed in full

	files []string
	cut   bool // some subfolder was not opened
}

// walk fails at anything that is not job output.
func (s *survey) walk(dir string) error {
	folder, err := os.Open(filepath.Join(s.root, dir))
	if err != nil {
		return err
	}
	most := -1
	if s.glance {
		most = fewFiles + 1
	}
	entries, err := folder.ReadDir(most)
	folder.Close()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if len(entries) <= fewFiles { // so that a refusal names the same file everywhere
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	}
	for _, entry := range entries {
		if err := s.visit(path.Join(dir, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) visit(name string, entry fs.DirEntry) error {
	switch {
	case entry.IsDir() && workspace.IsHome(entry.Name()): // from a job that wrote one of the partitions
		return nil
	case !entry.IsDir():
		s.files = append(s.files, name)
		return storage.CheckOutputName(name, entry.Type())
	case len(s.files) > fewFiles && strings.Contains(entry.Name(), "=") && !s.wanted(name):
		s.cut = true
		return nil
	}
	if err := storage.CheckOutputName(name, entry.Type()); err != nil {
		return err
	}
	return s.walk(name)
}

// mayReplace reports whether an old subfolder is, or may hold, a partition that the run writes or clears.
func (t *Target) mayReplace(dir string) bool {
	way := storage.PartitionsOf(dir)
	outside := func(values []storage.Partition) bool {
		return len(values) == 0 || slices.ContainsFunc(way, func(p storage.Partition) bool {
			return p.Column == values[0].Column && !slices.Contains(values, p)
		})
	}
	return t.writtenAt(way) || len(t.Scope) > 0 && !slices.ContainsFunc(t.Scope, outside)
}

// change is what a commit does to a partitioned folder.
type change struct {
	goes map[string]bool // old files
	same map[string]bool // staged files whose partition is there already, byte for byte
	dirs []string        // the subfolders in which anything changes, in order
}

// compare finds the partitions that change, given the old files that the new ones stand for.
func (l *local) compare(dropped []string) (*change, error) {
	old, staged := byFolder(dropped), byFolder(l.files)
	c := &change{goes: map[string]bool{}, same: map[string]bool{}}
	var mu sync.Mutex
	err := each(l.ctx, slices.Collect(maps.Keys(staged)), func(dir string) error {
		differs := func(name string) bool { return !sameBytes(l.staged(name), filepath.Join(l.location, name)) }
		if slices.Equal(old[dir], staged[dir]) && !slices.ContainsFunc(staged[dir], differs) {
			mu.Lock()
			defer mu.Unlock()
			for _, name := range staged[dir] {
				c.same[name] = true
			}
		}
		return nil
	})
	for _, name := range dropped {
		if !c.same[name] && name != storage.SuccessFile {
			c.goes[name], c.dirs = true, append(c.dirs, path.Dir(name))
		}
	}
	for _, name := range l.files {
		if !c.same[name] {
			c.dirs = append(c.dirs, path.Dir(name))
		}
	}
	slices.Sort(c.dirs)
	c.dirs = slices.Compact(c.dirs)
	return c, err
}

func byFolder(names []string) map[string][]string {
	folders := map[string][]string{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		folders[path.Dir(name)] = append(folders[path.Dir(name)], name)
	}
	return folders
}

// sameBytes is false when in doubt.
func sameBytes(a, b string) bool {
	var files [2]*os.File
	var sizes [2]int64
	for i, name := range [2]string{a, b} {
		file, err := os.Open(name)
		if err != nil {
			return false
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return false
		}
		files[i], sizes[i] = file, info.Size()
	}
	step := min(sizes[0], 128<<10)
	buffer := make([]byte, 2*step)
	for left := sizes[0]; left > 0 && sizes[0] == sizes[1]; left -= step {
		step = min(step, left)
		x, y := buffer[:step], buffer[step:2*step]
		_, errX := io.ReadFull(files[0], x)
		_, errY := io.ReadFull(files[1], y)
		if errX != nil || errY != nil || !bytes.Equal(x, y) {
			return false
		}
	}
	return sizes[0] == sizes[1]
}

// subfoldersFor returns what to swap for a change. That is one folder, which may be all of the output, if few
// files in it stay: those are linked, and the change takes one step.
func (l *local) subfoldersFor(c *change) ([]string, error) {
	if len(c.dirs) == 0 {
		return nil, nil
	}
	around := c.dirs[0]
	for _, dir := range c.dirs {
		for !holds(around, dir) {
			around = path.Dir(around)
		}
	}
	around = l.firstMissing(around)
	if !disk.Exists(filepath.Join(l.location, around)) {
		return []string{around}, nil
	}
	changed := setOf(c.dirs)
	s := &survey{root: l.location, wanted: func(dir string) bool { return changed[dir] }}
	if err := s.walk(around); err != nil {
		return nil, err
	}
	if staying := slices.DeleteFunc(s.files, func(name string) bool { return c.goes[name] }); !s.cut && len(staying) <= fewFiles {
		return []string{around}, nil
	}
	subfolders := map[string]bool{}
	for _, dir := range c.dirs {
		subfolders[l.firstMissing(dir)] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(subfolders)), func(dir string) bool { return dir != "." && isUnder(path.Dir(dir), subfolders) }), nil
}

// firstMissing returns the outermost folder on the way to dir that the old output lacks, or else dir.
func (l *local) firstMissing(dir string) string {
	for path.Dir(dir) != "." && !disk.Exists(filepath.Join(l.location, path.Dir(dir))) {
		dir = path.Dir(dir)
	}
	return dir
}

func holds(dir, name string) bool {
	return dir == "." || dir == name || strings.HasPrefix(name, dir+"/")
}

// isUnder reports whether name is one of some folders, or lies in one.
func isUnder(name string, dirs map[string]bool) bool {
	for ; !dirs[name]; name = path.Dir(name) {
		if name == "." {
			return false
		}
	}
	return true
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// preparePartitions makes whole the staged subfolders that will be swapped, and returns their new files and folders.
// It reports whether that is all of the output.
func (l *local) preparePartitions(old, dropped []string) (names []string, whole bool, err error) {
	c, err := l.compare(dropped)
	if err != nil {
		return nil, false, err
	}
	subfolders := []string{"."}
	mayStay := len(c.same) > 0 || len(old) > len(dropped) || l.Kind == Partitions && len(old) > fewFiles // past those, not all were listed
	if mayStay && !slices.Contains(old, storage.UnfinishedFile) {
		subfolders, err = l.subfoldersFor(c)
		if err != nil {
			return nil, false, err
		}
	}
	swapped := setOf(subfolders)
	l.files = slices.DeleteFunc(l.files, func(name string) bool { return c.same[name] })
	l.noteDrafts(slices.Collect(maps.Keys(c.goes)))
	for _, dir := range subfolders {
		if err := l.carryOverIn(dir, c); err != nil {
			return nil, false, err
		}
	}
	if !swapped["."] {
		l.next.Only(subfolders)
	}
	names = slices.AppendSeq(slices.Clone(l.files), maps.Keys(l.folders))
	return slices.DeleteFunc(names, func(name string) bool { return !isUnder(name, swapped) }), swapped["."], nil
}

// carryOverIn links all that stays in an old subfolder. It lists that in full, so nothing is lost for not having been seen.
func (l *local) carryOverIn(dir string, c *change) error {
	s := &survey{root: l.location, wanted: func(string) bool { return true }}
	if err := s.walk(dir); err != nil && disk.Exists(filepath.Join(l.location, dir)) {
		return err
	}
	for _, name := range s.files {
		if c.goes[name] || name == storage.SuccessFile {
			continue
		}
		if c.same[name] {
			if err := disk.Remove(l.staged(name)); err != nil {
				return err
			}
		}
		if err := l.carryOver(name); err != nil {
			return err
		}
	}
	return nil
}
