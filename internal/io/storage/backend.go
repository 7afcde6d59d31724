package storage

import (
	"context"
	"io/fs"
	"strings"

	"mrspec/internal/io/storage/s3"
)

// A backend is a place that has files and folders: the local file system, or S3.
type backend interface {
	// stat follows links. Its error is fs.ErrNotExist if nothing is there.
	stat(ctx context.Context, location string) (node, error)
	// children lists a folder. It may leave out the names that do not start with prefix.
	children(ctx context.Context, location, prefix string) ([]child, error)
	// open reads the version of f that was listed, and fails with disk.ErrChanged if that is gone.
	open(ctx context.Context, f File) (content, error)
	// resolve follows the links in a location, which need not exist.
	resolve(location string) (string, error)
	// fold gives one spelling to the locations that the backend takes for one.
	fold(location string) string
}

// backendOf is the one place that tells from a path or a location where it is.
func backendOf(location string) backend {
	if s3.IsURL(location) {
		return s3Backend{}
	}
	return localBackend{}
}

type node struct {
	folder, stream bool
	size           int64
	id, version    string      // as in File
	info           fs.FileInfo // of a local folder, to know it again behind a link
}

// A child is looked at only if its name is wanted.
type child struct {
	name  string
	known *node // if listing has told
}

// IsLocal reports whether a path or a location is on this machine's file system.
func IsLocal(location string) bool { return backendOf(location) == localBackend{} }

// Resolve returns a location without its links, or as it is if they cannot be followed.
func Resolve(location string) string {
	if resolved, err := backendOf(location).resolve(location); err == nil {
		return resolved
	}
	return location
}

// Fold gives one spelling to the locations that are taken for one, as those that differ in case are on macOS.
func Fold(location string) string { return backendOf(location).fold(location) }

// Within returns the names that lead from dir to location, if that is dir or lies under it. It follows no links.
func Within(dir, location string) (names []string, inside bool) {
	rest, inside := strings.CutPrefix(Fold(location)+"/", strings.TrimSuffix(Fold(dir), "/")+"/")
	if !inside {
		return nil, false
	}
	return strings.FieldsFunc(rest, func(r rune) bool { return r == '/' }), true
}
