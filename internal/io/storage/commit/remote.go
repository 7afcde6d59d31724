package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/s3"
	"mrspec/internal/io/storage/workspace"
)

// remote is a target on S3. Its files are built on the local disk, where they can be closed and continued.
type remote struct {
	*Target
	scratch *workspace.Workspace
	stale   []string // old files that no new one replaces
}

func (t *Target) url(name string) string { return strings.TrimSuffix(t.location+"/"+name, "/") }

// remoteFiles returns the relative names of the old objects. It fails if they may not be replaced.
func (t *Target) remoteFiles() (names []string, err error) {
	if t.Kind == File {
		object, err := s3.Stat(t.ctx, t.location)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err == nil && object.Folder:
			return nil, errFolder
		}
		return nil, err
	}
	objects, err := s3.Descendants(t.ctx, t.location)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.Folder { // a mere marker
			continue
		}
		if err := storage.CheckOutputName(object.Name, 0); err != nil {
			return nil, err
		}
		names = append(names, object.Name)
	}
	return names, t.checkPartitioning(names)
}

// sendAll hands every file to the server, which shows none of them yet. Adopted files are there already.
func (r *remote) sendAll() error {
	var mu sync.Mutex
	return each(r.ctx, r.files[len(r.uploads):], func(name string) error {
		upload, err := r.send(name)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			r.uploads = append(r.uploads, upload)
		}
		return err
	})
}

// upload does all that no reader can see.
func (r *remote) upload() error {
	if err := r.sendAll(); err != nil {
		return err
	}
	old, err := r.remoteFiles()
	r.countRemoved(old)
	slices.Sort(r.files)
	r.stale = slices.DeleteFunc(old, func(name string) bool {
		_, replaced := slices.BinarySearch(r.files, name)
		return replaced || r.keeps(name) || name == storage.SuccessFile
	})
	return err
}

func (r *remote) send(name string) (*s3.Upload, error) {
	file, err := disk.Open(r.staged(name), os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return s3.Send(r.ctx, r.url(name), file, info.Size())
}

// publish makes the files appear. A folder has no storage.SuccessFile while it is a mix of old and new.
func (r *remote) publish() error {
	if r.Kind == File {
		return r.uploads[0].Complete(r.ctx)
	}
	if err := s3.Remove(r.ctx, r.url(storage.SuccessFile)); err != nil {
		return err
	}
	err := each(r.ctx, r.uploads, func(u *s3.Upload) error { return u.Complete(r.ctx) })
	if err == nil {
		err = each(r.ctx, r.stale, func(name string) error { return s3.Remove(r.ctx, r.url(name)) })
	}
	if err == nil {
		err = s3.Touch(r.ctx, r.url(storage.SuccessFile))
	}
	if err != nil {
		return fmt.Errorf("%w; the folder may be partly replaced, and has no %s until a run succeeds", err, storage.SuccessFile)
	}
	return nil
}

func (r *remote) close() {
	_ = each(context.Background(), r.uploads, (*s3.Upload).Abort) // the failure that led here is the one to report
	r.scratch.Remove()
}
