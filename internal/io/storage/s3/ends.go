package s3

import (
	"context"
	"slices"
	"sync"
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
	r, v := &Reader{ctx: ctx, address: a, etag: etag, end: size}, version{a, etag}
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
	ends.order, ends.of[v] = append(ends.order, v), []*piece{r.fetch(max(size-tailSize, 0), size)}
	if size > tailSize {
		ends.of[v] = append(ends.of[v], r.fetch(0, headSize))
	}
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
