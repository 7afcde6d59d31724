package s3

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

// A binary format is opened from the two ends of its file, several times in a run.
const (
	headSize = 4 << 10
	tailSize = 256 << 10
	keptEnds = 40
)

// piece is a range of an object that has been asked for ahead of use.
type piece struct {
	from, to int64
	data     []byte // nil if the request failed
	done     chan struct{}
}

// version is an object's bytes, which never change.
type version struct {
	address
	etag string
}

// ends holds those of the last few versions.
var ends struct {
	sync.Mutex
	of    map[version][]*piece
	order []version
}

// FetchEnds starts to fetch the first and last bytes of a version, for all its readers. A failure is left for them to meet.
func FetchEnds(ctx context.Context, location string, size int64, etag string) {
	a, err := locate(location)
	if err != nil || size == 0 {
		return
	}
	r := &Reader{ctx: ctx, address: a, etag: etag, end: size}
	keepEnds(version{a, etag}, func() []*piece {
		if size <= tailSize {
			return []*piece{r.fetch(0, size)}
		}
		return []*piece{r.fetch(size-tailSize, size), r.fetch(0, headSize)}
	})
}

// StatWithEnds is Stat and FetchEnds in one round trip.
func StatWithEnds(ctx context.Context, location string) (Object, error) {
	a, err := locate(location)
	if err != nil {
		return Object{}, err
	}
	ends.Lock()
	known := slices.ContainsFunc(ends.order, func(v version) bool { return v.address == a })
	ends.Unlock()
	if known { // and most likely unchanged
		return Stat(ctx, location)
	}
	var head, tail []byte
	var headETag, tailETag string
	var peeking sync.WaitGroup
	peeking.Go(func() { head, headETag = a.peek(ctx, headSize-1) })
	peeking.Go(func() { tail, tailETag = a.peek(ctx, -tailSize) })
	object, err := Stat(ctx, location)
	peeking.Wait()
	if err == nil && head != nil && tail != nil && headETag == object.ETag && tailETag == object.ETag {
		done := make(chan struct{})
		close(done)
		keepEnds(version{a, object.ETag}, func() []*piece {
			return []*piece{{object.Size - int64(len(tail)), object.Size, tail, done}, {0, int64(len(head)), head, done}}
		})
	}
	return object, err
}

// peek returns the bytes up to last, or if that is negative so many at the end, of whichever version is there. It returns nil for any failure.
func (a address) peek(ctx context.Context, last int64) (data []byte, etag string) {
	var options minio.GetObjectOptions
	_ = options.SetRange(0, last) // both forms are valid
	err := a.call(ctx, func(core *minio.Core) error {
		body, info, _, err := core.GetObject(ctx, a.bucket, a.key, options)
		if err != nil {
			return err
		}
		defer body.Close()
		if info.Size > 0 && info.Size <= tailSize { // or else the server has not understood the range
			defer time.AfterFunc(maxSilence, func() { body.Close() }).Stop()
			data, etag = make([]byte, info.Size), info.ETag
			_, err = io.ReadFull(body, data)
		}
		return err
	})
	if err != nil {
		return nil, ""
	}
	return data, etag
}

// keepEnds calls pieces unless the version's ends are held already.
func keepEnds(v version, pieces func() []*piece) {
	ends.Lock()
	defer ends.Unlock()
	if slices.Contains(ends.order, v) {
		return
	}
	if ends.of == nil {
		ends.of = map[version][]*piece{}
	}
	if len(ends.order) == keptEnds {
		delete(ends.of, ends.order[0])
		ends.order = ends.order[1:]
	}
	ends.order, ends.of[v] = append(ends.order, v), pieces()
}

func (r *Reader) fetch(from, to int64) *piece {
	p := &piece{from: from, to: to, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		data := make([]byte, to-from)
		if _, err := r.requestAt(data, from); err == nil {
			p.data = data
		}
	}()
	return p
}

// readEnds fills p if that lies within an end that FetchEnds has asked for.
func (r *Reader) readEnds(p []byte, offset int64) bool {
	ends.Lock()
	pieces := ends.of[version{r.address, r.etag}]
	ends.Unlock()
	for _, end := range pieces {
		if offset < end.from || offset+int64(len(p)) > end.to {
			continue
		}
		select {
		case <-end.done:
			return end.data != nil && copy(p, end.data[offset-end.from:]) == len(p)
		case <-r.ctx.Done():
		}
	}
	return false
}
