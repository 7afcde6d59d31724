package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mrspec/internal/io/storage/disk"
)

type localBackend struct{}

func (localBackend) stat(_ context.Context, location string) (node, error) {
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		return node{}, fs.ErrNotExist
	case err != nil:
		return node{}, err
	case info.Mode().IsRegular():
		return node{size: info.Size(), id: disk.Identity(location, info), version: localVersion(info)}, nil
	}
	return node{folder: info.IsDir(), stream: !info.IsDir(), info: info}, nil
}

func localVersion(info fs.FileInfo) string {
	return LocalVersion(info.Size(), info.ModTime().UnixNano())
}

// LocalVersion returns the File.Version of a local file of this size and time of modification.
func LocalVersion(size, nanoseconds int64) string {
	return strconv.FormatInt(size, 10) + "@" + strconv.FormatInt(nanoseconds, 10)
}

func (localBackend) children(_ context.Context, location, _ string) ([]child, error) {
	folder, err := os.Open(location)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	slices.Sort(names)
	children := make([]child, len(names))
	for i, name := range names {
		children[i].name = name
	}
	return children, err
}

func (localBackend) resolve(location string) (string, error) { return disk.Resolve(location) }

// fold goes by the system's usual file systems.
func (localBackend) fold(location string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(filepath.ToSlash(location))
	}
	return location
}

func (localBackend) open(_ context.Context, f File) (content, error) {
	file, err := disk.Open(f.Location, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	return localFile{file, f}, nil
}

type localFile struct {
	*disk.File
	listed File
}

// ReadAt reports a file that has shrunk at once, before its cut-off end is taken for a bad row.
func (f localFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	if errors.Is(err, io.EOF) && offset < f.listed.Size && offset+int64(n) < f.listed.Size {
		err = disk.ErrChanged
	}
	return n, err
}

func (f localFile) Close() error {
	defer f.File.Close()
	info, err := f.Stat()
	if err == nil && localVersion(info) != f.listed.Version {
		return disk.ErrChanged
	}
	return err
}
