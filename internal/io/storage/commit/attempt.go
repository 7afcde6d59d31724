package commit

import (
	"context"
	"path/filepath"

	"mrspec/internal/io/storage/s3"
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
	return targetAt(ctx, site.Destination, site.Location).store.attempt(site, tempDir, write)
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

// Adopt makes the files of some attempts all of t's files, and drops those of any other attempt.
func (t *Target) Adopt(attempts []Written) error {
	t.mu.Lock()
	err := t.store.adopt(attempts)
	t.mu.Unlock()
	return t.fail(err)
}
