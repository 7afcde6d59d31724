package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/s3"
	"mrspec/internal/io/storage/workspace"
)

// remote is the store of a target on S3. Its files are built on the local disk, where they can be closed and continued.
type remote struct {
	*Target
	scratch *workspace.Workspace
	uploads []*s3.Upload // of the files that the server has
	stale   []string     // old files that go, and that no new one replaces
}

func (r *remote) url(name string) string { return strings.TrimSuffix(r.location+"/"+name, "/") }

func (r *remote) find(io.Writer) error {
	r.location = strings.TrimRight(r.location, "/")
	return nil
}

func (r *remote) replaces(input storage.File, _ resolver) bool {
	names, inside := storage.Within(r.location, input.Location)
	return inside && (len(names) == 0 || r.Kind != File)
}

func (r *remote) oldFiles() (names []string, err error) {
	if r.Kind == File {
		object, err := s3.Stat(r.ctx, r.location)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err == nil && object.Folder:
			return nil, errFolder
		}
		return nil, err
	}
	objects, err := s3.Descendants(r.ctx, r.location)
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
	return names, nil
}

func (r *remote) stage(t *Transaction) (err error) {
	r.scratch, err = workspace.NewScratch(r.ctx, t.options.TempDir)
	if err != nil {
		return err
	}
	t.publishers = append(t.publishers, r)
	return r.stageAt(filepath.Join(r.scratch.Dir, "upload"))
}

func (r *remote) attempt(_ Site, tempDir string, write func(*Target) error) (written Written, err error) {
	r.scratch, err = workspace.NewScratch(r.ctx, tempDir)
	if err != nil {
		return Written{}, r.failure(err)
	}
	defer r.close()
	if err := r.build(filepath.Join(r.scratch.Dir, "upload"), write); err != nil {
		return Written{}, err
	}
	if err := r.sendAll(); err != nil {
		return Written{}, r.failure(err)
	}
	written.Files = r.files
	for _, upload := range r.uploads {
		written.Uploads = append(written.Uploads, upload.Receipt())
	}
	r.uploads = nil // they are now for the target that adopts them to complete or abort
	return written, nil
}

func (r *remote) adopt(attempts []Written) error {
	// The uploads come first, so that they are aborted whatever fails.
	for _, attempt := range attempts {
		for _, receipt := range attempt.Uploads {
			upload, err := s3.Resume(receipt)
			if err != nil {
				return err
			}
			r.uploads = append(r.uploads, upload)
		}
	}
	for _, attempt := range attempts {
		for _, name := range attempt.Files {
			if err := r.addFile(name); err != nil {
				return err
			}
		}
	}
	return nil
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

func (r *remote) prepare() error {
	old, err := r.oldFiles()
	if err != nil {
		return err
	}
	dropped, err := r.outdated(old)
	if err != nil {
		return err
	}
	written := slices.Sorted(slices.Values(r.files))
	r.stale = slices.DeleteFunc(dropped, func(name string) bool {
		_, replaced := slices.BinarySearch(written, name)
		return replaced || name == storage.SuccessFile
	})
	return r.sendAll()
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

// publish makes the files appear. While a folder is a mix of old and new,
// it has a storage.UnfinishedFile and no storage.SuccessFile.
func (r *remote) publish() error {
	ctx := context.WithoutCancel(r.ctx) // to stop halfway would leave the mix
	if r.Kind == File {
		return r.uploads[0].Complete(ctx)
	}
	touch := func(name string) error { return s3.Touch(ctx, r.url(name)) }
	remove := func(name string) error { return s3.Remove(ctx, r.url(name)) }
	markers, stale := r.markers()
	for _, step := range []func() error{
		func() error { return remove(storage.SuccessFile) },
		func() error { return each(ctx, markers, touch) },
		func() error { return each(ctx, r.uploads, func(u *s3.Upload) error { return u.Complete(ctx) }) },
		func() error { return each(ctx, stale, remove) },
		func() error { return each(ctx, markers, remove) },
		func() error { return touch(storage.SuccessFile) },
	} {
		if err := step(); err != nil {
			return fmt.Errorf("%w; the folder may be partly replaced, so run the job again", err)
		}
	}
	return nil
}

// markers returns the storage.UnfinishedFile of each folder that takes more than one request to change, along with
// those that failed runs left, and the other stale files. Partitions are marked one by one, so that the
// success of a later run for another day does not hide the failure of this one.
func (r *remote) markers() (markers, stale []string) {
	for _, name := range r.stale {
		if path.Base(name) == storage.UnfinishedFile {
			markers = append(markers, name)
		} else {
			stale = append(stale, name)
		}
	}
	changes := map[string]int{}
	for _, name := range slices.Concat(r.files, stale) {
		folder := "."
		if r.Kind == Partitions {
			folder = path.Dir(name)
		}
		changes[folder]++
		if changes[folder] == 2 {
			markers = append(markers, path.Join(folder, storage.UnfinishedFile))
		}
	}
	slices.Sort(markers)
	return slices.Compact(markers), stale
}

func (r *remote) close() {
	_ = each(context.Background(), r.uploads, (*s3.Upload).Abort) // the failure that led here is the one to report
	r.scratch.Remove()
}
