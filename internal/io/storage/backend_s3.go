package storage

import (
	"context"
	"errors"
	"strings"

	"mrspec/internal/io/storage/s3"
)

type s3Backend struct{}

func (s3Backend) stat(ctx context.Context, location string) (node, error) {
	stat := s3.Stat
	if strings.HasSuffix(location, ".parquet") {
		stat = s3.StatWithEnds
	}
	object, err := askOnce(ctx, [3]string{"stat", location}, func() (s3.Object, error) { return stat(ctx, location) }, func(s3.Object) bool { return true })
	return s3Node(location, object), err
}

func (s3Backend) children(ctx context.Context, location, prefix string) ([]child, error) {
	const mostKept = 10_000
	objects, err := askOnce(ctx, [3]string{"list", location, prefix},
		func() ([]s3.Object, error) { return s3.Children(ctx, location, prefix) }, func(found []s3.Object) bool { return len(found) <= mostKept })
	var children []child
	for _, object := range objects {
		if object.Name == "" { // which would lead back to this folder
			return nil, errors.New("a key under it has two slashes in a row")
		}
		children = append(children, child{object.Name, new(s3Node(join(location, object.Name), object))})
	}
	return children, err
}

func s3Node(location string, o s3.Object) node {
	return node{folder: o.Folder, size: o.Size, id: location, version: o.ETag}
}

func (s3Backend) open(ctx context.Context, f File) (content, error) {
	return s3.Open(ctx, f.Location, f.Size, f.Version)
}

// S3 has no links, and a key has one spelling.
func (s3Backend) resolve(location string) (string, error) { return location, nil }
func (s3Backend) fold(location string) string             { return location }
