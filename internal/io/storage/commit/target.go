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
	"sync"
	"syscall"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
)

// ErrReaderGone ends a job whose only output is a pipe that nothing reads any more.
var ErrReaderGone = fmt.Errorf("its reader has left: %w", syscall.EPIPE)

var errEnded = errors.New("the job has ended")

// Target takes the files of one destination. Different files may be written by different goroutines.
type Target struct {
	Destination

	ctx      context.Context
	store    store
	location string      // a path free of links, or a URL without a final slash; for a stream, as it is spelled
	existing fs.FileInfo // what Begin found at a local location, if anything
	stream   *stream
	alone    bool   // the transaction has no other target
	staging  string // the file or folder that is being built
	durable  bool   // the staged files are the ones that stay, so they will be synced

	mu      sync.Mutex
	files   []string        // by their relative names
	folders map[string]bool // all subfolders that have been made
	open    map[*writer]bool
	failed  error // the first failure, after which there is nothing whole to commit
	ended   bool
}

func newTarget(ctx context.Context, d Destination, stdout io.Writer) (*Target, error) {
	if d.Path.Text == "" {
		return nil, diag.Errorf(d.Path.Pos, "the path is empty")
	}
	location, err := storage.Locate(d.Path)
	if err != nil {
		return nil, err
	}
	t := targetAt(ctx, d, location)
	if err := t.store.find(stdout); err != nil {
		return nil, t.failure(err)
	}
	return t, nil
}

func targetAt(ctx context.Context, d Destination, location string) *Target {
	t := &Target{Destination: d, ctx: ctx, location: location, folders: map[string]bool{}, open: map[*writer]bool{}}
	t.store = storeOf(t)
	return t
}

// Streams reports whether bytes reach the destination as they are written: standard output, a pipe or a device.
func (t *Target) Streams() bool { return t.stream != nil }

func (t *Target) stageAt(staging string) error {
	t.staging = staging
	if t.Kind == File {
		return nil
	}
	if err := disk.Mkdir(staging, 0o777); err != nil || t.existing == nil {
		return err
	}
	return disk.Inherit(staging, t.existing) // now, so that the files get a shared folder's group
}

// staged returns the path at which the file or folder of this relative name is built.
func (t *Target) staged(name string) string { return filepath.Join(t.staging, name) }

// Create starts a file. Its name is "" for a File destination, and otherwise a relative path with
// slashes, such as "day=1/part-r-00000", whose folders are made. Writes are not buffered.
// Errors, the writer's too, name the destination.
func (t *Target) Create(name string) (io.WriteCloser, error) {
	w := &writer{target: t}
	var err error
	if t.Streams() {
		w.sink, err = t.stream.open(t.ctx)
	} else {
		w.sink, err = t.createFile(name)
	}
	if err != nil {
		return nil, t.fail(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		w.sink.Close()
		return nil, t.failure(errEnded)
	}
	t.open[w] = true
	return w, nil
}

func (t *Target) createFile(name string) (io.WriteCloser, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.ended:
		return nil, errEnded
	case (name == "") != (t.Kind == File), name != "" && !filepath.IsLocal(name):
		return nil, fmt.Errorf("%s is not the name of a file in it", diag.Quote(name))
	}
	if err := t.addFile(name); err != nil {
		return nil, err
	}
	file, err := disk.Open(t.staged(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	return &stagedFile{File: file, durable: t.durable}, nil
}

// addFile lists a new file, and makes its folders.
func (t *Target) addFile(name string) error {
	dir := path.Dir(name)
	if err := t.makeFolder(dir); err != nil {
		return storage.Failure("make the subfolder", diag.Shorten(dir), err)
	}
	t.files = append(t.files, name)
	return nil
}

// makeFolder fails for two names that the file system takes for one, where their rows would mix.
func (t *Target) makeFolder(name string) error {
	if t.folders[name] || name == "." {
		return nil
	}
	if err := t.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	t.folders[name] = true
	err := disk.Mkdir(t.staged(name), 0o777)
	if errors.Is(err, fs.ErrExist) {
		return errors.New("this file system does not tell it from another partition's, such as one in other capitals; give the values one spelling, as with lower()")
	}
	return err
}

// finished reports why the target cannot be committed, if it cannot.
func (t *Target) finished() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.failed != nil:
		return t.failed
	case len(t.open) > 0, t.Kind == File && !t.Streams() && len(t.files) == 0:
		return t.failure(errors.New("it was not written to the end"))
	}
	return nil
}

func (t *Target) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	for w := range t.open {
		w.sink.Close()
	}
	clear(t.open)
	if t.Streams() {
		t.stream.release()
	}
}

// fail records err, if there is one, and words it for the user.
func (t *Target) fail(err error) error {
	if err == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failed == nil {
		t.failed = t.failure(err)
	}
	return t.failure(err)
}

func (t *Target) failure(err error) error {
	if !isRefusal(err) {
		return storage.Failure("write", t.name(), err)
	}
	var mistakes diag.List
	t.report(&mistakes, err)
	return mistakes.Err()
}

func (t *Target) name() string {
	if t.Path.Text == storage.Standard {
		return "standard output"
	}
	return t.Path.Text
}
