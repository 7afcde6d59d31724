// Package commit writes a job's outputs aside, and puts all of them in place or none.
package commit

import (
	"context"
	"errors"
	"io"
	"time"

	"mrspec/internal/plan"
	"mrspec/internal/storage"
)

// Kind says what a commit replaces.
type Kind int

// The kinds of destination.
const (
	File       Kind = iota // one file; or a stream, if the path is "-", a pipe or a device
	Folder                 // a whole folder
	Partitions             // those subfolders of a folder in which files were created
)

// SuccessFile is the empty file that Commit adds to every folder. Callers do not create it.
const SuccessFile = "_SUCCESS"

// Destination is a place that a transaction writes.
type Destination struct {
	Path plan.Path
	Kind Kind
}

// Options are the settings of a transaction.
type Options struct {
	Stdout      io.Writer     // where "-" goes
	TrashPeriod time.Duration // how long replaced outputs are kept; 0 deletes them at once
	TempDir     string        // where files for S3 wait; by default the system's
	Notify      func(string)  // is told what a user should know, such as how many old partitions were removed; may be nil
}

// Transaction is a set of destinations that change together.
type Transaction struct{ targets []*Target }

// Target takes the files of one destination. Different files may be written by different goroutines.
type Target struct{}

// Begin checks the destinations against each other, the inputs and what they would replace.
// Refusals are a diag.List. The caller must end the transaction with Commit or Abort.
func Begin(ctx context.Context, destinations []Destination, inputs []storage.File, options Options) (*Transaction, error) {
	return nil, errors.ErrUnsupported
}

// Target returns the target of the i-th destination.
func (t *Transaction) Target(i int) *Target { return t.targets[i] }

// Commit puts every destination in place, or none. All files must have been closed.
func (t *Transaction) Commit() error { return errors.ErrUnsupported }

// Abort closes and removes what was written. After Commit it does nothing.
func (t *Transaction) Abort() {}

// Streams reports whether bytes reach the destination as they are written: standard output, a pipe or a device.
func (t *Target) Streams() bool { return false }

// Create starts a file. Its name is "" for a File destination, and otherwise a relative path with
// slashes, such as "day=1/part-r-00000", whose folders are made. Writes are not buffered.
// Errors, the writer's too, name the destination.
func (t *Target) Create(name string) (io.WriteCloser, error) { return nil, errors.ErrUnsupported }

// Append continues a file that was created and closed. Closing is cheap: syncing waits for Commit.
func (t *Target) Append(name string) (io.WriteCloser, error) { return nil, errors.ErrUnsupported }
