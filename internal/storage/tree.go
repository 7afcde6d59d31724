package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

// A tree is a place that has files and folders.
type tree interface {
	// stat follows links. Its error is fs.ErrNotExist if nothing is there.
	stat(ctx context.Context, location string) (node, error)
	// children lists a folder. It may leave out the names that do not start with prefix.
	children(ctx context.Context, location, prefix string) ([]child, error)
}

type node struct {
	folder, stream bool
	size           int64
	version        string
	info           fs.FileInfo // of a local node, to know it again behind a link
}

// A child is looked at only if its name is wanted.
type child struct {
	name string
	stat func() (node, error)
}

type localTree struct{}

func (localTree) stat(_ context.Context, location string) (node, error) {
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		return node{}, fs.ErrNotExist
	case err != nil:
		return node{}, err
	case info.Mode().IsRegular():
		return node{size: info.Size(), version: localVersion(info)}, nil
	}
	return node{folder: info.IsDir(), stream: !info.IsDir(), info: info}, nil
}

func (t localTree) children(ctx context.Context, location, _ string) ([]child, error) {
	entries, err := os.ReadDir(location)
	children := make([]child, len(entries))
	for i, entry := range entries {
		children[i] = child{entry.Name(), func() (node, error) { return t.stat(ctx, join(location, entry.Name())) }}
	}
	return children, err
}

func localVersion(info fs.FileInfo) string {
	return strconv.FormatInt(info.Size(), 10) + "@" + strconv.FormatInt(info.ModTime().UnixNano(), 10)
}
