package s3

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/minio/minio-go/v7"

	"mrspec/internal/io/storage/disk"
)

// maxSilence is how long a response may stall before it is requested again.
const maxSilence = time.Minute

// Reader reads one version of an object, and fails with disk.ErrChanged once that is gone.
type Reader struct {
	ctx context.Context
	address
	etag        string
	offset, end int64
	body        io.ReadCloser // from offset to end, if it has been requested
}

// Open returns a reader of the version that has this size and ETag. It makes no request yet.
func Open(ctx context.Context, location string, size int64, etag string) (*Reader, error) {
	a, err := locate(location)
	if err != nil {
		return nil, err
	}
	return &Reader{ctx: ctx, address: a, etag: etag, end: size}, nil
}

// Read takes the object in one request, and resumes if that breaks off.
func (r *Reader) Read(p []byte) (n int, err error) {
	if r.offset >= r.end {
		return 0, io.EOF
	}
	for range attempts {
		if r.body == nil {
			if err := r.request(); err != nil {
				return 0, err
			}
		}
		body := r.body
		stalled := time.AfterFunc(maxSilence, func() { body.Close() })
		n, err = body.Read(p)
		stalled.Stop()
		r.offset += int64(n)
		if err != nil {
			r.Close()
		}
		if n > 0 || err == nil {
			return n, nil
		}
	}
	return 0, explain(err)
}

func (r *Reader) request() error {
	var options minio.GetObjectOptions
	if err := errors.Join(options.SetMatchETag(r.etag), options.SetRange(r.offset, r.end-1)); err != nil {
		return err
	}
	body, _, _, err := r.core.GetObject(r.ctx, r.bucket, r.key, options)
	err = explain(err)
	if errors.Is(err, fs.ErrNotExist) {
		return disk.ErrChanged
	}
	r.body = body
	return err
}

// ReadAt makes a request of its own, so several goroutines may call it at once.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	part := Reader{ctx: r.ctx, address: r.address, etag: r.etag, offset: offset, end: min(offset+int64(len(p)), r.end)}
	defer part.Close()
	n, err := io.ReadFull(&part, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// Close ends the request of Read. It never fails: all that was read is of one version.
func (r *Reader) Close() error {
	if r.body != nil {
		r.body.Close()
		r.body = nil
	}
	return nil
}
