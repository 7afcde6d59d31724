package trash

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/workspace"
)

const (
	stageKind = "stage-"

	// The names in a stage. An entry of the trash is a stage that was renamed.
	newName    = "new"
	oldName    = "old"
	undoneName = "undone"
)

// Stage is where the next version of a file or folder is built, and the last one ends up.
type Stage struct {
	path     string
	period   time.Duration
	space    *workspace.Workspace
	replaced time.Time
	swapped  bool
	old      string    // where the last version is, once it has left path
	patch    *patching // nil if all of path is replaced
	stuck    bool      // a patch could be neither finished nor undone
}

// NewStage prepares to replace path, which is absolute and free of links. It first cleans up after
// killed runs in the same folder. The version that is replaced will stay in the trash for period.
func NewStage(ctx context.Context, path string, period time.Duration) (*Stage, error) {
	tidy(filepath.Dir(path))
	space, err := workspace.New(ctx, filepath.Dir(path), stageKind)
	if err != nil {
		return nil, err
	}
	return &Stage{path: path, period: period, space: space}, nil
}

// New returns the path at which to build the next version.
func (s *Stage) New() string { return filepath.Join(s.space.Dir, newName) }

// Recover finishes what killed runs began in the path's folder. The caller holds its workspace.Lock.
func (s *Stage) Recover() {
	for _, stage := range workspace.Abandoned(filepath.Dir(s.path), stageKind) {
		rescue(stage)
	}
}

// SkipTrash has the version that is replaced deleted at once.
func (s *Stage) SkipTrash() { s.period = 0 }

// Swap puts the next version in place. The caller holds the workspace.Lock of the path's folder.
func (s *Stage) Swap() error {
	if s.patch == nil {
		return s.swapIn(s.New())
	}
	s.replaced = time.Now()
	if err := s.patch.begin(s.period); err != nil {
		return err
	}
	return s.patch.apply()
}

func (s *Stage) swapIn(next string) error {
	s.replaced = time.Now()
	_, err := os.Lstat(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = disk.Rename(next, s.path)
	} else if err == nil {
		if err := writeRecord(filepath.Join(s.space.Dir, recordName), record{filepath.Base(s.path), s.period}); err != nil {
			return err
		}
		s.old, err = replace(s.path, next, filepath.Join(s.space.Dir, oldName))
	}
	s.swapped = err == nil
	return err
}

// Sync makes Swap last through a power cut.
func (s *Stage) Sync() error {
	err := disk.Sync(filepath.Dir(s.path))
	for _, made := range s.space.Made() {
		if err == nil {
			err = disk.Sync(filepath.Dir(made))
		}
	}
	return err
}

// Undo takes back a Swap, if there was one, under the same lock.
// If it fails, the last version will be kept even though the trash is off.
func (s *Stage) Undo() (err error) {
	if s.patch != nil {
		err = s.patch.undo()
		s.stuck = err != nil
		return err
	}
	undone := filepath.Join(s.space.Dir, undoneName)
	switch {
	case s.swapped && s.old == "":
		err = disk.Rename(s.path, undone)
	case s.swapped:
		_, err = replace(s.path, s.old, undone)
	case s.old != "": // Swap failed halfway
		err = disk.Rename(s.old, s.path)
	}
	if err != nil {
		s.period = max(s.period, DefaultPeriod)
		return err
	}
	s.swapped, s.old = false, ""
	return nil
}

// Close moves the version that was replaced to the trash, and removes all else. The caller holds no lock.
// If it fails, that version stays in the stage for the next run to find.
func (s *Stage) Close() error {
	if s.patch != nil {
		return s.closePatch()
	}
	if s.old == "" || s.period <= 0 {
		s.space.Remove()
		return nil
	}
	defer s.space.Abandon()
	if old := filepath.Join(s.space.Dir, oldName); s.old != old {
		if err := disk.Rename(s.old, old); err != nil {
			return err
		}
	}
	return s.toTrash()
}

func (s *Stage) toTrash() error {
	s.space.Abandon() // Windows renames no folder with an open file
	err := keep(s.space.Dir, s.replaced, s.period)
	if errors.Is(err, fs.ErrNotExist) { // another run's sweep has just done the same
		return nil
	}
	return err
}

// replace moves next to path, with no moment at which path is missing if the system allows.
// It returns where path's former content is: normally at aside, and "" if it has not moved.
func replace(path, next, aside string) (former string, err error) {
	switch err := disk.Exchange(next, path); {
	case err == nil && disk.Rename(next, aside) == nil:
		return aside, nil
	case err == nil:
		return next, nil
	case !errors.Is(err, errors.ErrUnsupported):
		return "", err
	}
	if info, err := os.Lstat(next); err == nil && !info.IsDir() && disk.Link(path, aside) == nil {
		if err := disk.Rename(next, path); err != nil {
			return "", err
		}
		return aside, nil
	}
	if err := disk.Rename(path, aside); err != nil {
		return "", err
	}
	return aside, disk.Rename(next, path)
}

// rescue disposes of the stage of a killed run, which may hold the only copy of the last version.
func rescue(stage string) {
	if p, err := readPatch(stage); err == nil {
		rescuePatch(stage, p)
		return
	}
	old := filepath.Join(stage, oldName)
	if disk.Exists(old) {
		r, err := readRecord(filepath.Join(stage, recordName))
		if err != nil {
			r.period = DefaultPeriod // it cannot be listed, but is there for someone who looks
		}
		path := filepath.Join(folderOf(stage), filepath.Base(r.path))
		if disk.Exists(filepath.Join(stage, newName)) && !disk.Exists(path) { // killed between two renames
			if disk.Rename(old, path) != nil {
				return
			}
		} else if r.period > 0 {
			_ = keep(stage, time.Now(), r.period) // or the next sweep will
			return
		}
	}
	_ = disk.RemoveAll(stage)
}
