package commit

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/trash"
)

// local is a target on a file system.
type local struct {
	*Target
	stage *trash.Stage
}

func compareFolders(a, b *local) int {
	return strings.Compare(fold(filepath.Dir(a.location)), fold(filepath.Dir(b.location)))
}

// localFiles returns the relative names of the files in old, which is nil if nothing is at the location.
// It fails if old may not be replaced.
func (t *Target) localFiles(old fs.FileInfo) (names []string, err error) {
	if old == nil {
		return nil, nil
	}
	if err := t.checkReplaceable(old); err != nil || t.Kind == File {
		return nil, err
	}
	if names, err = storage.OutputFiles(t.location); err != nil {
		return nil, err
	}
	return names, t.checkPartitioning(names)
}

// prepare makes the staged version whole and durable. It runs under the lock, and looks at
// the old version afresh, since another run or a user may have changed it during the job.
func (l *local) prepare() error {
	old, err := statIfExists(l.location)
	if err != nil {
		return err
	}
	oldFiles, err := l.localFiles(old)
	if err != nil {
		return err
	}
	l.countRemoved(oldFiles)
	for _, name := range oldFiles {
		if l.keeps(name) {
			if err := l.carryOver(name); err != nil {
				return err
			}
		}
	}
	names := slices.AppendSeq(slices.Clone(l.files), maps.Keys(l.folders))
	if l.Kind != File {
		if err := disk.WriteFile(l.staged(storage.SuccessFile), ""); err != nil {
			return err
		}
		names = append(names, "")
	}
	if err := each(l.ctx, names, func(name string) error { return disk.Sync(l.staged(name)) }); err != nil || old == nil {
		return err
	}
	return l.inherit(names)
}

// carryOver links an old file into the staged folder, so that even a few partitions are replaced by one exchange.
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
