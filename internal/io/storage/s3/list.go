package s3

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/minio/minio-go/v7"
)

// Object describes an object, or a folder: a prefix that ends in a slash.
type Object struct {
	Name   string // relative to the folder that was listed, without a final slash
	Folder bool
	Size   int64
	ETag   string
}

// Stat describes the object at location, or else the folder. Its error is fs.ErrNotExist if there is neither.
func Stat(ctx context.Context, location string) (Object, error) {
	a, err := locate(location)
	if err != nil {
		return Object{}, err
	}
	if a.key != "" && !strings.HasSuffix(a.key, "/") {
		var info minio.ObjectInfo
		err := a.call(ctx, func(core *minio.Core) (err error) {
			info, err = core.StatObject(ctx, a.bucket, a.key, minio.StatObjectOptions{})
			return err
		})
		if !errors.Is(err, fs.ErrNotExist) {
			return Object{Size: info.Size, ETag: info.ETag}, err
		}
	}
	var found Object
	err = a.call(ctx, func(core *minio.Core) error {
		for info := range core.ListObjectsIter(ctx, a.bucket, minio.ListObjectsOptions{Prefix: a.folder(), MaxKeys: 1}) {
			found.Folder = true
			return info.Err
		}
		return ctx.Err()
	})
	if err == nil && !found.Folder {
		err = fs.ErrNotExist
	}
	return found, err
}

// Children returns, in no order, the objects and folders directly in a folder.
// It may leave out those whose names do not start with prefix.
func Children(ctx context.Context, folder, prefix string) ([]Object, error) {
	return list(ctx, folder, strings.TrimRight(prefix, "."), false) // MinIO refuses "." and ".."
}

// Descendants returns, in no order, all objects under a folder.
func Descendants(ctx context.Context, folder string) ([]Object, error) {
	return list(ctx, folder, "", true)
}

func list(ctx context.Context, folder, prefix string, recursive bool) ([]Object, error) {
	a, err := locate(folder)
	if err != nil {
		return nil, err
	}
	var objects []Object
	options := minio.ListObjectsOptions{Prefix: a.folder() + prefix, Recursive: recursive}
	// A page that fails after others starts a new listing from the last key, which has all its attempts again.
	for goesOn := true; goesOn && err == nil; {
		err = a.call(ctx, func(core *minio.Core) error {
			last := options.StartAfter
			for info := range core.ListObjectsIter(ctx, a.bucket, options) {
				if info.Err != nil && last == options.StartAfter {
					return info.Err
				} else if info.Err != nil {
					options.StartAfter = last
					return nil
				}
				last = max(last, info.Key)
				// Some tools mark a folder with an empty object of the folder's own name.
				if name := strings.TrimPrefix(info.Key, a.folder()); name != "" && info.Key > options.StartAfter {
					name, isFolder := strings.CutSuffix(name, "/")
					objects = append(objects, Object{Name: name, Folder: isFolder, Size: info.Size, ETag: info.ETag})
				}
			}
			goesOn = false
			return ctx.Err() // a cancelled listing just ends
		})
	}
	return objects, err
}

func (a address) folder() string {
	if a.key == "" || strings.HasSuffix(a.key, "/") {
		return a.key
	}
	return a.key + "/"
}
