package commit

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/trash"
)

// local is the store of a target on a file system, or of a stream.
type local struct {
	*Target
	next *trash.Stage
}

func compareFolders(a, b *local) int {
	return strings.Compare(storage.Fold(filepath.Dir(a.location)), storage.Fold(filepath.Dir(b.location)))
}

func (l *local) find(stdout io.Writer) (err error) {
	l.stream, l.existing = findStream(l.location, stdout)
	if l.Streams() {
		return nil
	}
	if len(l.location) > 1 {
		l.location = strings.TrimSuffix(l.location, "/") // so that a file in a folder's place is found
	}
	l.location, err = disk.Resolve(l.location)
	if err != nil {
		return err
	}
	l.existing, err = statIfExists(l.location)
	return err
}

func statIfExists(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

func (l *local) replaces(input storage.File, resolved resolver) bool {
	switch {
	case l.existing == nil:
		return false
	case input.Location == storage.Standard:
		info, _ := os.Stdin.Stat()
		return disk.SameFile(info, l.existing)
	case l.existing.IsDir():
		_, inside := storage.Within(l.location, resolved.file(input.Location))
		return inside
	case runtime.GOOS != "windows" && input.ID != "" && !input.IsMember() && l.existing.Mode().IsRegular():
		// This spares a look at each file. On Windows an ID is a path, which misses a drive that is mapped twice.
		return input.ID == disk.Identity(l.location, l.existing)
	}
	info, _ := os.Stat(input.Location)
	return disk.SameFile(info, l.existing)
}

func (l *local) oldFiles() ([]string, error) { return l.surveyOld(true) }

// surveyOld lists no more of a large folder whose other partitions stay than the run needs, or with glance than a sample.
func (l *local) surveyOld(glance bool) ([]string, error) {
	if l.existing == nil {
		return nil, nil
	}
	if err := l.checkReplaceable(l.existing); err != nil || l.Kind == File {
		return nil, err
	}
	if l.Kind != Partitions {
		return storage.OutputFiles(l.location)
	}
	s := &survey{root: l.location, wanted: l.mayReplace, glance: glance}
	err := s.walk(".")
	return s.files, err
}

// checkReplaceable says why a rename cannot or should not replace old.
func (l *local) checkReplaceable(old fs.FileInfo) error {
	switch {
	case l.Kind == File && old.IsDir():
		return errFolder
	case l.Kind == File && !old.Mode().IsRegular():
		return refuse("it is no longer a regular file")
	case l.Kind == File:
		return nil
	case !old.IsDir():
		return refuse("it is a file, and the final / asks for a folder")
	}
	if here, _ := os.Stat("."); os.SameFile(here, old) {
		return refuse("it is the working directory; write to a folder inside it")
	}
	if parent, err := os.Stat(filepath.Dir(l.location)); err == nil && (!disk.SameDevice(parent, old) || os.SameFile(parent, old)) {
		return refuse("it is a mount point, which cannot be replaced; write to a folder inside it")
	}
	return nil
}

func (l *local) stage(t *Transaction) (err error) {
	l.next, err = trash.NewStage(l.ctx, l.location, t.options.TrashPeriod)
	if err != nil {
		return err
	}
	t.locals, l.durable = append(t.locals, l), true
	return l.stageAt(l.next.New())
}

func (l *local) attempt(site Site, _ string, write func(*Target) error) (Written, error) {
	// No parent is made, so that an attempt that outlives its run cannot bring the run's folder back.
	if err := disk.Mkdir(site.Attempts, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return Written{}, l.failure(err)
	}
	l.durable = true
	staging := filepath.Join(site.Attempts, rand.Text())
	if err := l.build(staging, write); err != nil {
		_ = disk.RemoveAll(staging) // the run's own cleaning tries again
		return Written{}, err
	}
	return Written{Files: l.files, Staging: staging}, nil
}

func (l *local) adopt(attempts []Written) error {
	for _, attempt := range attempts {
		for _, name := range attempt.Files {
			if err := l.addFile(name); err != nil {
				return err
			}
			if err := disk.Rename(filepath.Join(attempt.Staging, name), l.staged(name)); err != nil {
				return err
			}
		}
	}
	_ = disk.RemoveAll(l.Site().Attempts) // a late attempt may still be writing; what stays goes with the stage
	return nil
}

// prepare makes the staged version whole and durable. It runs under the lock, and looks at
// the old version afresh, since another run or a user may have changed it during the job.
func (l *local) prepare() (err error) {
	l.next.Recover()
	l.existing, err = statIfExists(l.location)
	if err != nil {
		return err
	}
	old, err := l.surveyOld(false)
	if err != nil {
		return err
	}
	dropped, err := l.outdated(old)
	if err != nil {
		return err
	}
	names, whole := slices.AppendSeq(slices.Clone(l.files), maps.Keys(l.folders)), true
	switch {
	case l.existing != nil && l.Kind == File:
		l.noteDrafts([]string{""})
	case l.existing == nil || len(l.PartitionBy) == 0:
		l.noteDrafts(dropped)
	default:
		names, whole, err = l.preparePartitions(old, dropped)
		if err != nil {
			return err
		}
	}
	if l.Kind != File && whole {
		if err := disk.WriteFile(l.staged(storage.SuccessFile), ""); err != nil {
			return err
		}
		names = append(names, "")
	}
	if err := each(l.ctx, names, func(name string) error { return disk.Sync(l.staged(name)) }); err != nil || l.existing == nil {
		return err
	}
	return l.inherit(names)
}

// carryOver links an old file into the staged folder, so that several partitions are replaced by one exchange.
func (l *local) carryOver(name string) error {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	if err := l.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	from := filepath.Join(l.location, name)
	if disk.Link(from, l.staged(name)) == nil {
		return nil
	}
	// Some file systems have no links, and Linux may forbid one to another user's file.
	l.files = append(l.files, name)
	return copyFile(from, l.staged(name))
}

func copyFile(from, to string) error {
	source, err := disk.Open(from, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := disk.Open(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if _, err := io.Copy(copied, source); err != nil {
		copied.Close()
		return err
	}
	return copied.Close()
}

// inherit gives the staged files and folders the permissions of those that they replace.
func (l *local) inherit(names []string) error {
	for _, name := range names {
		if old, err := os.Lstat(filepath.Join(l.location, name)); err == nil {
			if err := disk.Inherit(l.staged(name), old); err != nil {
				return err
			}
		}
	}
	return nil
}
