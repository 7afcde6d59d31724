// Package input opens a job's input as a Source of typed rows.
//
// It lists the files, chooses the format of each, and hands out their splits. The packages under
// io/read hold what the formats share.
package input

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"mrspec/internal/expr/sieve"
	"mrspec/internal/io/database"
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/unpack"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

const (
	defaultSplitSize = 2 << 20
	maxSplitSize     = 32 << 20 // below textfile.MaxRecord, so a record that is too long always spans splits
	fileCost         = 4 << 10  // opening a file takes about as long as reading this many bytes
	inflation        = 8        // a stored byte of a compressed or binary file is about this much work
)

// Options tune a Reader. None of them changes the rows.
type Options struct {
	SplitSize int64 // 0 for the default
	Memory    int64 // what one worker may hold; 0 for no limit
	Workers   int   // with several, splits shrink until there are enough for all

	Snapshots *database.Snapshots // of the run; may be nil
}

func failedSplit(err error) *decode.Split {
	return &decode.Split{Read: func(*decode.Decoder) error { return err }}
}

// Reader hands out the splits of an input.
type Reader struct {
	in        *plan.Input
	want      plan.Columns
	ctx       context.Context
	files     *storage.Listing
	alike     []formatted // a file of each shape, but for its Info
	shapes    []int32     // for each file, its place in alike
	options   Options
	splitSize int64
	sieves    []sieve.Sieve
	dropped   *atomic.Int64
	measured  *source.Measure
	longest   int64 // a compressed file of up to this size is one split

	begun   int       // how many of the files Next has started on
	fetched int       // how many fetchEnds has come to
	current *openFile // the file that Next is cutting

	mutex        sync.Mutex
	lookedAround map[int]bool      // see LookedAround
	open         map[*openFile]int // how many users each has: its unread splits, and Next
}

// formatted is a file with the reader of its format.
type formatted struct {
	*source.File
	reader *format.Reader
}

func (f formatted) open() (decode.Splitter, error) { return f.reader.Open(f.File) }

type openFile struct {
	decode.Splitter
	left int64 // the stored bytes that no split has covered
}

// Open lists an input's files, to be read into batches of the layout want.
func Open(ctx context.Context, in *plan.Input, want plan.Columns, options Options) (*Reader, error) {
	files, err := list(ctx, in)
	if err != nil {
		return nil, err
	}
	return openFiles(ctx, in, want, files, options)
}

func openFiles(ctx context.Context, in *plan.Input, want plan.Columns, files *storage.Listing, options Options) (*Reader, error) {
	r := &Reader{ctx: ctx, in: in, want: want, files: files, options: options, splitSize: options.splitSize(files.Size(), files.HasStream()), open: map[*openFile]int{}}
	places := map[string]int32{}
	for file := range files.Briefs() {
		key := shapeKey(in, file)
		if _, seen := places[key]; !seen {
			f, shape, err := newShape(in, file, want)
			if err != nil {
				return nil, err
			}
			src := &source.File{Ctx: ctx, Input: f.Reader.WithDefaults(in), Shape: shape, SplitSize: r.splitSize}
			src.LeavesOut = func(cells []string) bool { return leavesOut(src, cells) }
			addShadowed(src.Input, f.Reader, shape)
			places[key], r.alike = int32(len(r.alike)), append(r.alike, formatted{src, f.Reader})
		}
		r.shapes = append(r.shapes, places[key])
	}
	return r, nil
}

// source returns a file, to be opened.
func (r *Reader) source(i int) formatted {
	like := r.alike[r.shapes[i]]
	src := *like.File
	src.Info = r.files.At(i)
	src.Info.Path, src.Info.Name = source.ValidText(src.Info.Path), source.ValidText(src.Info.Name)
	if like.reader.Remembers {
		src.LooksAround = func() { r.noteLookedAround(i) }
	}
	return formatted{&src, like.reader}
}

func (o Options) splitSize(total int64, hasStream bool) int64 {
	size := min(o.SplitSize, maxSplitSize)
	if size <= 0 {
		size = defaultSplitSize
	}
	if o.Memory > 0 {
		size = min(size, max(o.Memory/4, 64<<10))
	}
	if o.Workers > 1 && !hasStream {
		const splitsPerWorker, worthASplit = 4, 256 << 10
		size = min(size, max(total/int64(splitsPerWorker*o.Workers), worthASplit))
	}
	return size
}

// Files returns the files that are read: all that the paths lead to, but for those that the prefilter rules out.
func (r *Reader) Files() *storage.Listing { return r.files }

// Sift has the reader drop the rows that fail some sieves, and add them to dropped. It must come before NewDecoder.
func (r *Reader) Sift(sieves []sieve.Sieve, dropped *atomic.Int64) {
	r.sieves, r.dropped = sieves, dropped
}

// Rereadable reports whether opening the input again is possible and cheap.
func (r *Reader) Rereadable() bool {
	for file := range r.files.Briefs() {
		if file.Stream || unpack.IsPacked(file) {
			return false
		}
	}
	return !slices.ContainsFunc(r.alike, func(s formatted) bool { return s.reader.Costly })
}

// Next returns the splits in input order, and then nil. It has one caller at a time.
//
// Every split must be read without waiting for a later one, because it may hold that one up. Only
// reading finds the end of a stream, so until then Next gives further splits, which may turn out empty.
// A file that cannot be read gives a split that fails, which keeps failures in input order.
func (r *Reader) Next() (*decode.Split, error) {
	for {
		if file := r.current; file != nil {
			if split := file.Next(); split != nil {
				r.use(file)
				file.left -= split.Size
				return r.sharing(file, split), nil
			}
			// This empty split takes over Next's share in the file, so that a worker closes it.
			r.current = nil
			return r.sharing(file, &decode.Split{Size: max(file.left, 0), Read: func(*decode.Decoder) error { return nil }}), nil
		}
		if r.begun == r.files.Len() {
			return nil, nil
		}
		if err := r.ctx.Err(); err != nil {
			return nil, err
		}
		r.fetchEnds()
		if r.readsWhole(r.files.Brief(r.begun)) {
			return r.group(), nil
		}
		src := r.source(r.begun)
		r.begun++
		splitter, err := src.open()
		if err != nil {
			return failedSplit(err), nil
		}
		r.current = &openFile{splitter, src.Info.Size}
		r.use(r.current)
	}
}

// fetchEnds has the next few binary files on S3 ready to be opened.
func (r *Reader) fetchEnds() {
	const ahead = 16
	for r.fetched = max(r.fetched, r.begun); r.fetched < min(r.begun+ahead, r.files.Len()); r.fetched++ {
		if r.alike[r.shapes[r.fetched]].reader.Binary && !unpack.IsPacked(r.files.Brief(r.fetched)) {
			storage.FetchEnds(r.ctx, r.files.At(r.fetched))
		}
	}
}

// AllowLongSplits lets one worker read all of a compressed file that is not much more than its share of
// the input, so that several inflate at once. It suits a caller that does not hold rows until their turn.
// It must not be called during Next.
func (r *Reader) AllowLongSplits(workers int) {
	total := r.files.Size()
	r.longest = (total + total/4) / int64(workers)
}

// readsWhole reports whether one worker reads all of a file.
func (r *Reader) readsWhole(file storage.File) bool {
	return !file.Stream && (file.Size <= r.splitSize || file.Size <= r.longest && unpack.IsPacked(file))
}

// group makes one split of as many whole files as are worth the split size.
func (r *Reader) group() *decode.Split {
	first, split, work := r.begun, &decode.Split{}, int64(0)
	for ; r.begun < r.files.Len(); r.begun++ {
		file := r.files.Brief(r.begun)
		work += fileCost + file.Size
		if r.alike[r.shapes[r.begun]].reader.Binary || unpack.IsPacked(file) {
			work += (inflation - 1) * file.Size
		}
		if r.begun > first && (work > r.splitSize || !r.readsWhole(file)) {
			break
		}
		split.Size += file.Size
	}
	end := r.begun
	split.Read = func(d *decode.Decoder) error { return r.readFiles(d, first, end) }
	return split
}

// readFiles reads all of the files from first up to end.
func (r *Reader) readFiles(d *decode.Decoder, first, end int) error {
	for i := first; i < end; i++ {
		splitter, err := r.source(i).open()
		if err != nil {
			return err
		}
		if err := d.ReadAll(splitter); err != nil {
			return err
		}
	}
	return nil
}

// sharing returns a split that ends one use of its file, and closes the file if that was the last.
func (r *Reader) sharing(file *openFile, split *decode.Split) *decode.Split {
	return &decode.Split{Size: split.Size, Read: func(d *decode.Decoder) error {
		err := split.Read(d)
		if r.leave(file) {
			return cmp.Or(err, file.Close())
		}
		return err
	}}
}

// NewDecoder returns a decoder for one worker.
func (r *Reader) NewDecoder() *decode.Decoder {
	d := decode.NewDecoder(r.want)
	d.Sieves, d.Dropped = r.sieves, r.dropped
	return d
}

func (r *Reader) use(file *openFile) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.open[file]++
}

// leave ends one use of a file, and reports whether it was the last.
func (r *Reader) leave(file *openFile) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	users := r.open[file]
	if users > 1 {
		r.open[file]--
	} else {
		delete(r.open, file)
	}
	return users == 1
}

// Close closes the files that were not read to their end. No split may be in a Read.
func (r *Reader) Close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var first error
	for file := range r.open {
		first = cmp.Or(first, file.Close())
	}
	clear(r.open)
	return first
}
