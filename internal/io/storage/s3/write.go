package s3

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"
)

const (
	minPartSize = 16 << 20
	maxParts    = 10_000 // S3's limit
	partsAtOnce = 4
	// abortPatience keeps an interrupted run from waiting long for a server that is gone.
	abortPatience = 700 * time.Millisecond
)

// Upload is an object that the server has in full, but shows to no one until Complete.
type Upload struct {
	address
	id    string
	parts []minio.CompletePart
}

// Send uploads content in parts. If it fails, the server keeps nothing.
func Send(ctx context.Context, location string, content io.ReaderAt, size int64) (*Upload, error) {
	a, err := locate(location)
	if err != nil {
		return nil, err
	}
	id, err := a.core.NewMultipartUpload(ctx, a.bucket, a.key, minio.PutObjectOptions{})
	if err != nil {
		return nil, explain(err)
	}
	partSize := max(minPartSize, size/maxParts+1)
	u := &Upload{address: a, id: id, parts: make([]minio.CompletePart, max(1, (size+partSize-1)/partSize))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for i := range u.parts {
		group.Go(func() error {
			offset := int64(i) * partSize
			section := io.NewSectionReader(content, offset, min(partSize, size-offset))
			part, err := a.core.PutObjectPart(ctx, a.bucket, a.key, id, i+1, section, section.Size(), minio.PutObjectPartOptions{})
			u.parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: part.ETag}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		_ = u.Abort() // err is the one to report
		return nil, explain(err)
	}
	return u, nil
}

// Complete makes the object appear, in place of any other of its name.
func (u *Upload) Complete(ctx context.Context) error {
	_, err := u.core.CompleteMultipartUpload(ctx, u.bucket, u.key, u.id, u.parts, minio.PutObjectOptions{})
	if err == nil {
		u.id = ""
	}
	return explain(err)
}

// Abort frees the server's storage, unless the upload is complete. It works in a cancelled job too.
func (u *Upload) Abort() error {
	if u.id == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), abortPatience)
	defer cancel()
	return explain(u.core.AbortMultipartUpload(ctx, u.bucket, u.key, u.id))
}

// Touch writes an empty object.
func Touch(ctx context.Context, location string) error {
	a, err := locate(location)
	if err != nil {
		return err
	}
	_, err = a.core.PutObject(ctx, a.bucket, a.key, strings.NewReader(""), 0, "", "", minio.PutObjectOptions{})
	return explain(err)
}

// Remove deletes an object, if it exists.
func Remove(ctx context.Context, location string) error {
	a, err := locate(location)
	if err != nil {
		return err
	}
	return explain(a.core.RemoveObject(ctx, a.bucket, a.key, minio.RemoveObjectOptions{}))
}
