package commit

import (
	"io"

	"mrspec/internal/io/storage"
)

// A store is the part of a target's work that depends on where it lies. Files are built on the local disk for all.
type store interface {
	// find settles the target's location, and what is there now.
	find(stdout io.Writer) error
	// replaces reports whether a commit would take an input file away.
	replaces(input storage.File, resolved resolver) bool
	// oldFiles returns the relative names of the files in the folder now. It fails if what is there may not be replaced.
	oldFiles() ([]string, error)
	// stage makes room for the new files, and enlists with the transaction.
	stage(*Transaction) error
	// attempt writes some of the files in another process, and adopt takes them over.
	attempt(site Site, tempDir string, write func(*Target) error) (Written, error)
	adopt(attempts []Written) error
}

func storeOf(t *Target) store {
	if storage.IsLocal(t.location) {
		return &local{Target: t}
	}
	return &remote{Target: t}
}

// A publisher is a destination whose change cannot be taken back, such as a folder on S3.
// It commits after the local ones, which are put back if it fails.
type publisher interface {
	// prepare does all that no reader can see, and makes every refusal.
	prepare() error
	publish() error
	// close drops what was not published.
	close()
	// failure words an error for the user.
	failure(error) error
}
