package s3

import (
	"context"
	"crypto/md5"
	"encoding/base64"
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
	var id string
	err = a.call(ctx, func(core *minio.Core) (err error) {
		id, err = core.NewMultipartUpload(ctx, a.bucket, a.key, minio.PutObjectOptions{})
		return err
	})
	if err != nil {
		return nil, err
	}
	partSize := max(minPartSize, size/maxParts+1)
	u := &Upload{address: a, id: id, parts: make([]minio.CompletePart, max(1, (size+partSize-1)/partSize))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for i := range u.parts {
		group.Go(func() error {
			offset := int64(i) * partSize
			return u.sendPart(ctx, i, io.NewSectionReader(content, offset, min(partSize, size-offset)))
		})
	}
	if err := group.Wait(); err != nil {
		_ = u.Abort() // err is the one to report
		return nil, err
	}
	return u, nil
}

func (u *Upload) sendPart(ctx context.Context, i int, content *io.SectionReader) error {
	sum, err := checksum(content)
	if err != nil {
		return err
	}
	return u.call(ctx, func(core *minio.Core) error {
		// The transport may still be reading for an attempt that failed, so each has a reader of its own.
		body := io.NewSectionReader(content, 0, content.Size())
		part, err := core.PutObjectPart(ctx, u.bucket, u.key, u.id, i+1, body, body.Size(), minio.PutObjectPartOptions{Md5Base64: sum})
		u.parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: part.ETag}
		return err
	})
}

// checksum returns a Content-MD5: of the checksums that Object Lock accepts, the one that every server knows.
func checksum(content io.Reader) (string, error) {
	hash := md5.New()
	_, err := io.Copy(hash, content)
	return base64.StdEncoding.EncodeToString(hash.Sum(nil)), err
}

// Complete makes the object appear, in place of any other of its name.
func (u *Upload) Complete(ctx context.Context) error {
	err := u.call(ctx, func(core *minio.Core) error {
		_, err := core.CompleteMultipartUpload(ctx, u.bucket, u.key, u.id, u.parts, minio.PutObjectOptions{})
		return err
	})
	if err == nil {
		u.id = ""
	}
	return err
}

// Abort frees the server's storage, unless the upload is complete. It works in a cancelled job too.
func (u *Upload) Abort() error {
	if u.id == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), abortPatience)
	defer cancel()
	return u.call(ctx, func(core *minio.Core) error { return core.AbortMultipartUpload(ctx, u.bucket, u.key, u.id) })
}

// Touch writes an empty object.
func Touch(ctx context.Context, location string) error {
	a, err := locate(location)
	if err != nil {
		return err
	}
	sum, _ := checksum(strings.NewReader("")) // which cannot fail
	return a.call(ctx, func(core *minio.Core) error {
		_, err := core.PutObject(ctx, a.bucket, a.key, strings.NewReader(""), 0, sum, "", minio.PutObjectOptions{})
		return err
	})
}

// Remove deletes an object, if it exists.
func Remove(ctx context.Context, location string) error {
	a, err := locate(location)
	if err != nil {
		return err
	}
	return a.call(ctx, func(core *minio.Core) error {
		return core.RemoveObject(ctx, a.bucket, a.key, minio.RemoveObjectOptions{})
	})
}
