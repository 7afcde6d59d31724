package parquet

import (
	"cmp"
	"io"
	"slices"
	"sync"
)

// On S3, a request takes as long as a megabyte or two.
const (
	largestRange  = 4 << 20
	smallestRange = 64 << 10
	largestGap    = 256 << 10 // that is fetched to make one range of two

	mostRangesAhead = 64
	mostBytesAhead  = 64 << 20
	// heldRanges of a long column are in memory at once: the one that is being read, and one on either side.
	heldRanges = 3
)

// fetcher reads a remote file's wanted columns in large ranges, ahead of use. It passes other reads on.
type fetcher struct {
	content   io.ReaderAt
	file      *File
	leaves    []int // the wanted columns
	rangeSize int64
	mostAhead int64

	mutex   sync.Mutex
	groups  map[int][]span // that are being read, or fetched for later
	waiting map[int]int64  // the bytes of each that is for later
	next    int            // the first group that looking ahead has not come to
}

// A span is one range with some short columns of a row group, or the ranges of one long column.
type span []*byteRange

type byteRange struct {
	from, to int64
	fetch    *fetch // nil until it is asked for, and once it is passed
	passed   bool
}

type fetch struct {
	data []byte
	err  error
	done chan struct{}
}

// newFetcher takes about a sixteenth of the memory limit for later row groups, and as much for one that is being read.
func newFetcher(file *File, leaves []int, limit int64) *fetcher {
	return &fetcher{
		content: file.content, file: file, leaves: leaves, groups: map[int][]span{}, waiting: map[int]int64{},
		rangeSize: min(max(limit/16/int64(heldRanges*max(len(leaves), 1)), smallestRange), largestRange), mostAhead: min(limit/16, mostBytesAhead),
	}
}

func (f *fetcher) plan(group int) (spans []span) {
	if f.file.Groups[group].Rows == 0 { // whose offsets nothing has checked
		return nil
	}
	var chunks []*chunk
	for _, leaf := range f.leaves {
		chunks = append(chunks, f.file.chunk(group, leaf))
	}
	slices.SortFunc(chunks, func(a, b *chunk) int { return cmp.Compare(a.start(), b.start()) })
	var last *byteRange // that may grow
	for _, c := range chunks {
		from, to := c.start(), c.start()+c.TotalCompressedSize
		if last != nil && from-last.to <= largestGap && to-last.from <= f.rangeSize {
			last.to = to
			continue
		}
		var s span
		for ; from < to; from += f.rangeSize {
			s = append(s, &byteRange{from: from, to: min(from+f.rangeSize, to)})
		}
		spans, last = append(spans, s), nil
		if len(s) == 1 {
			last = s[0]
		}
	}
	return spans
}

// sizeOf returns the bytes in the first so many ranges of each span.
func sizeOf(spans []span, ranges int) (size int64) {
	for _, s := range spans {
		size += s[min(ranges, len(s))-1].to - s[0].from
	}
	return size
}

// holds returns the most memory that reading a row group takes here.
func (f *fetcher) holds(group int) int64 { return sizeOf(f.plan(group), heldRanges) }

// unpacked returns the size of all wanted pages of a row group, as its footer has it.
func (f *fetcher) unpacked(group int) (size int64) {
	for _, leaf := range f.leaves {
		size += min(max(f.file.chunk(group, leaf).TotalUncompressedSize, 0), 1<<40)
	}
	return size
}

// begin asks for the start of each column of a row group, unless looking ahead has.
func (f *fetcher) begin(group int) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.groups[group] == nil {
		f.open(group, f.plan(group))
	}
	delete(f.waiting, group)
	f.next = max(f.next, group+1)
}

func (f *fetcher) end(group int) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	delete(f.groups, group)
}

// lookAhead asks for as many of the next row groups as there is room for.
func (f *fetcher) lookAhead(isRuledOut func(group int) bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	ranges, size := 0, int64(0)
	for group, bytes := range f.waiting {
		ranges, size = ranges+len(f.groups[group]), size+bytes
	}
	for ; f.next < len(f.file.Groups) && ranges < mostRangesAhead; f.next++ {
		if isRuledOut(f.next) {
			continue
		}
		spans := f.plan(f.next)
		bytes := sizeOf(spans, 1)
		if size+bytes > f.mostAhead {
			return
		}
		f.open(f.next, spans)
		f.waiting[f.next], ranges, size = bytes, ranges+len(spans), size+bytes
	}
}

func (f *fetcher) open(group int, spans []span) {
	f.groups[group] = spans
	for _, s := range spans {
		f.request(s[0])
	}
}

// request starts a fetch, which ends at the latest when the file is closed.
func (f *fetcher) request(r *byteRange) {
	if r.fetch != nil || r.passed {
		return
	}
	started := &fetch{done: make(chan struct{})}
	r.fetch = started
	go func() {
		defer close(started.done)
		data := make([]byte, r.to-r.from)
		n, err := f.content.ReadAt(data, r.from)
		started.data, started.err = data[:n], err
	}()
}

// ReadAt implements io.ReaderAt.
func (f *fetcher) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		found, from := f.reach(at)
		if found == nil {
			rest, err := f.content.ReadAt(p[n:], at)
			return n + rest, err
		}
		<-found.done
		if at-from >= int64(len(found.data)) {
			return n, cmp.Or(found.err, io.EOF)
		}
		n += copy(p[n:], found.data[at-from:])
	}
	return n, nil
}

// reach returns the fetch that has an offset, if any, and where it starts. It moves that column's ranges on.
func (f *fetcher) reach(offset int64) (*fetch, int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, spans := range f.groups {
		for _, s := range spans {
			if offset < s[0].from || offset >= s[len(s)-1].to {
				continue
			}
			i := int((offset - s[0].from) / f.rangeSize)
			for _, r := range s[:max(i-1, 0)] {
				r.fetch, r.passed = nil, true
			}
			for _, r := range s[i:min(i+2, len(s))] {
				f.request(r)
			}
			return s[i].fetch, s[i].from
		}
	}
	return nil, 0
}
