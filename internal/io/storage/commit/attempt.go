package commit

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/s3"
	"mrspec/internal/io/storage/workspace"
)

// Site tells other processes where to write files for a target. Any number of attempts may write the
// same file, each under a name of its own, and only those that the target adopts are committed.
type Site struct {
	Destination
	Location string
	Attempts string // the folder of all attempts, on a file system
}

// Written is the files of one attempt, as plain data.
type Written struct {
	Files   []string
	Staging string       // on a file system
	Uploads []s3.Receipt // on S3
}

// Site describes t, which must be no stream for anything to be written there.
func (t *Target) Site() Site {
	return Site{t.Destination, t.location, filepath.Join(filepath.Dir(t.staging), "attempts")}
}

// Attempt has write create some of the site's files. Files for S3 are built under tempDir. If it fails it leaves nothing.
func Attempt(ctx context.Context, site Site, tempDir string, write func(*Target) error) (Written, error) {
	t := &Target{Destination: site.Destination, ctx: ctx, location: site.Location, folders: map[string]bool{}, open: map[*writer]bool{}}
	if t.onS3() {
		return t.attemptOnS3(tempDir, write)
	}
	// No parent is made, so that an attempt that outlives its run cannot bring the run's folder back.
	if err := disk.Mkdir(site.Attempts, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return Written{}, t.failure(err)
	}
	staging := filepath.Join(site.Attempts, rand.Text())
	if err := t.build(staging, write); err != nil {
		_ = disk.RemoveAll(staging) // the run's own cleaning tries again
		return Written{}, err
	}
	return Written{Files: t.files, Staging: staging}, nil
}

func (t *Target) build(staging string, write func(*Target) error) error {
	defer t.end()
	if err := t.stageAt(staging); err != nil {
		return t.failure(err)
	}
	if err := write(t); err != nil {
		return err
	}
	return t.finished()
}

func (t *Target) attemptOnS3(tempDir string, write func(*Target) error) (Written, error) {
	scratch, err := workspace.NewScratch(t.ctx, tempDir)
	if err != nil {
		return Written{}, t.failure(err)
	}
	r := &remote{Target: t, scratch: scratch}
	defer r.close()
	if err := t.build(filepath.Join(scratch.Dir, "upload"), write); err != nil {
		return Written{}, err
	}
	if err := r.sendAll(); err != nil {
		return Written{}, t.failure(err)
	}
	written := Written{Files: t.files}
	for _, upload := range t.uploads {
		written.Uploads = append(written.Uploads, upload.Receipt())
	}
	t.uploads = nil // they are now for the target that adopts them to complete or abort
	return written, nil
}

// Adopt makes the files of some attempts all of t's files, and drops those of any other attempt.
func (t *Target) Adopt(attempts []Written) error {
	return t.fail(t.adopt(attempts))
}

func (t *Target) adopt(attempts []Written) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	// First, so that they are aborted whatever fails.
	for _, attempt := range attempts {
		for _, receipt := range attempt.Uploads {
			upload, err := s3.Resume(receipt)
			if err != nil {
				return err
			}
			t.uploads = append(t.uploads, upload)
		}
	}
	for _, attempt := range attempts {
		for _, name := range attempt.Files {
			err := t.addFile(name)
			if err == nil && !t.onS3() {
				err = disk.Rename(filepath.Join(attempt.Staging, name), t.staged(name))
			}
			if err != nil {
				return err
			}
		}
	}
	_ = disk.RemoveAll(t.Site().Attempts) // a late attempt may still be writing; what stays goes with the stage
	return nil
}
