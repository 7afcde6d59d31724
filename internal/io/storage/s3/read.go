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

const (
	// maxSilence is how long a response may stall before it is requested again.
	maxSilence = time.Minute
	// mostBreaks is how many responses in a row may end before their first byte.
	mostBreaks = 6
)

// Reader reads one version of an object, and fails with disk.ErrChanged once that is gone.
type Reader struct {
	ctx    context.Context
	cancel func() // ends all requests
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
	ctx, cancel := context.WithCancel(ctx)
	return &Reader{ctx: ctx, cancel: cancel, address: a, etag: etag, end: size}, nil
}

// Read takes the object in one request, and resumes if that breaks off.
func (r *Reader) Read(p []byte) (n int, err error) {
	if r.offset >= r.end {
		return 0, io.EOF
	}
	for range mostBreaks {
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
			r.endRequest()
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
	err := r.call(r.ctx, func(core *minio.Core) (err error) {
		r.body, _, _, err = core.GetObject(r.ctx, r.bucket, r.key, options)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return disk.ErrChanged
	}
	return err
}

// ReadAt makes a request of its own, so several goroutines may call it at once.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	if r.readEnds(p, offset) {
		return len(p), nil
	}
	return r.requestAt(p, offset)
}

func (r *Reader) requestAt(p []byte, offset int64) (int, error) {
	part := Reader{ctx: r.ctx, address: r.address, etag: r.etag, offset: offset, end: min(offset+int64(len(p)), r.end)}
	defer part.endRequest()
	n, err := io.ReadFull(&part, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// Close ends all requests. It never fails: all that was read is of one version.
func (r *Reader) Close() error {
	r.endRequest()
	r.cancel()
	return nil
}

func (r *Reader) endRequest() {
	if r.body != nil {
		r.body.Close()
		r.body = nil
	}
}
