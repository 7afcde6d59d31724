package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"mrspec/internal/io/storage/s3"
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

type s3Tree struct{}

func (s3Tree) stat(ctx context.Context, location string) (node, error) {
	object, err := s3.Stat(ctx, location)
	return s3Node(object), err
}

func (s3Tree) children(ctx context.Context, location, prefix string) ([]child, error) {
	objects, err := s3.Children(ctx, location, prefix)
	var children []child
	for _, object := range objects {
		if object.Name == "" { // which would lead back to this folder
			return nil, errors.New("a key under it has two slashes in a row")
		}
		children = append(children, child{object.Name, func() (node, error) { return s3Node(object), nil }})
	}
	return children, err
}

func s3Node(o s3.Object) node { return node{folder: o.Folder, size: o.Size, version: o.ETag} }

func localVersion(info fs.FileInfo) string {
	return strconv.FormatInt(info.Size(), 10) + "@" + strconv.FormatInt(info.ModTime().UnixNano(), 10)
}
