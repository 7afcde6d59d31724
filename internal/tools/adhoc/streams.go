package adhoc

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"mrspec/internal/tools/runner"
)

// IsStream reports whether a path is standard input or a pipe, such as a shell makes for <(command).
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return path == Standard || err == nil && (info.Mode()&os.ModeNamedPipe != 0 || path == "/dev/stdin")
}

// WithStreamsSaved gives work copies of the streams among the paths, since files are read more than once.
func (f *Files) WithStreamsSaved(ctx context.Context, work func(*Files) error) error {
	if !slices.ContainsFunc(f.Paths, IsStream) {
		return work(f)
	}
	folder, err := os.MkdirTemp(f.Resources.TempDir, "mrspec-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	// After a signal, the process may exit without waiting for a read that is blocked.
	defer context.AfterFunc(ctx, func() { _ = os.RemoveAll(folder) })()
	saved := *f
	saved.Paths, saved.given = slices.Clone(f.Paths), f.Paths
	for i, path := range f.Paths {
		if first := slices.Index(f.Paths, path); first < i || !IsStream(path) {
			saved.Paths[i] = saved.Paths[first]
			continue
		}
		saved.Paths[i], err = runner.Await(ctx, func() (string, error) { return save(path, filepath.Join(folder, strconv.Itoa(i))) })
		if err != nil {
			return err
		}
	}
	return work(&saved)
}

// save keeps a pipe's name, which may tell its format.
func save(path, folder string) (saved string, err error) {
	from, name := os.Stdin, "stdin"
	if path != Standard {
		name = filepath.Base(path)
		from, err = os.Open(path)
		if err != nil {
			return "", err
		}
		defer from.Close()
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	to, err := os.Create(filepath.Join(folder, name))
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	return to.Name(), cmp.Or(err, to.Close())
}

// shown returns one of the paths as the user wrote it.
func (f *Files) shown(i int) string {
	if f.given != nil {
		return f.given[i]
	}
	return f.Paths[i]
}
