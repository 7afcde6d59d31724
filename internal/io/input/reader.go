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
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/unpack"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

const (
	defaultSplitSize = 2 << 20
	maxSplitSize     = 32 << 20 // below maxRecord, so a record that is too long always spans splits
	fileCost         = 4 << 10  // opening a file takes about as long as reading this many bytes
	inflation        = 8        // a stored byte of a compressed or binary file is about this much work
)

// Options tune a Reader. None of them changes the rows.
type Options struct {
	SplitSize int64 // 0 for the default
	Memory    int64 // what one worker may hold; 0 for no limit
	Workers   int   // with several, splits shrink until there are enough for all
}

func failedSplit(err error) *decode.Split {
	return &decode.Split{Read: func(*decode.Decoder) error { return err }}
}

// Reader hands out the splits of an input.
type Reader struct {
	in        *plan.Input
	want      plan.Columns
	files     []storage.File
	sources   []formatted
	splitSize int64
	measured  *source.Measure
	longest   int64 // a compressed file of up to this size is one split

	begun   int       // how many of sources Next has started on
	current *openFile // the file that Next is cutting

	mutex sync.Mutex
	open  map[*openFile]int // how many users each has: its unread splits, and Next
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

func openFiles(ctx context.Context, in *plan.Input, want plan.Columns, files []storage.File, options Options) (*Reader, error) {
	r := &Reader{in: in, want: want, files: files, splitSize: options.splitSize(files), open: map[*openFile]int{}}
	alike := map[string]formatted{} // the first file of each shape
	for _, file := range files {
		key := shapeKey(in, file)
		first, seen := alike[key]
		if !seen {
			f, shape, err := newShape(in, file, want)
			if err != nil {
				return nil, err
			}
			first = formatted{&source.File{Input: f.Reader.WithDefaults(in), Shape: shape}, f.Reader}
			addShadowed(first.Input, f.Reader, shape)
			alike[key] = first
		}
		file.Path, file.Name = source.ValidText(file.Path), source.ValidText(file.Name)
		src := &source.File{Ctx: ctx, Input: first.Input, Info: file, Shape: first.Shape, SplitSize: r.splitSize}
		src.LeavesOut = func(cells []string) bool { return leavesOut(src, cells) }
		r.sources = append(r.sources, formatted{src, first.reader})
	}
	return r, nil
}

func (o Options) splitSize(files []storage.File) int64 {
	size := min(o.SplitSize, maxSplitSize)
	if size <= 0 {
		size = defaultSplitSize
	}
	if o.Memory > 0 {
		size = min(size, max(o.Memory/4, 64<<10))
	}
	if o.Workers > 1 && !slices.ContainsFunc(files, func(f storage.File) bool { return f.Stream }) {
		const splitsPerWorker, worthASplit = 4, 256 << 10
		total := int64(0)
		for _, f := range files {
			total += f.Size
		}
		size = min(size, max(total/int64(splitsPerWorker*o.Workers), worthASplit))
	}
	return size
}

// Files returns the files that are read: all that the paths lead to, but for those that the prefilter rules out.
func (r *Reader) Files() []storage.File { return r.files }

// Sift has the reader drop the rows that fail some sieves, and add them to dropped. It must come before Next.
func (r *Reader) Sift(sieves []sieve.Sieve, dropped *atomic.Int64) {
	for _, src := range r.sources {
		src.Sieves, src.Dropped = sieves, dropped
	}
}

// Rereadable reports whether opening the input again is possible and cheap.
func (r *Reader) Rereadable() bool {
	return !slices.ContainsFunc(r.sources, func(s formatted) bool {
		return s.Info.Stream || s.reader.Costly || unpack.CompressionOf(s.Info.Name) != ""
	})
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
		if r.begun == len(r.sources) {
			return nil, nil
		}
		src := r.sources[r.begun]
		if err := src.Ctx.Err(); err != nil {
			return nil, err
		}
		if r.readsWhole(src) {
			return r.group(), nil
		}
		r.begun++
		splitter, err := src.open()
		if err != nil {
			return failedSplit(err), nil
		}
		r.current = &openFile{splitter, src.Info.Size}
		r.use(r.current)
	}
}

// AllowLongSplits lets one worker read all of a compressed file that is not much more than its share of
// the input, so that several inflate at once. It suits a caller that does not hold rows until their turn.
// It must not be called during Next.
func (r *Reader) AllowLongSplits(workers int) {
	var total int64
	for _, file := range r.files {
		total += file.Size
	}
	r.longest = (total + total/4) / int64(workers)
}

// readsWhole reports whether one worker reads all of a file.
func (r *Reader) readsWhole(src formatted) bool {
	return !src.Info.Stream && (src.Info.Size <= r.splitSize || src.Info.Size <= r.longest && unpack.CompressionOf(src.Info.Name) != "")
}

// group makes one split of as many whole files as are worth the split size.
func (r *Reader) group() *decode.Split {
	first, split, work := r.begun, &decode.Split{}, int64(0)
	for _, src := range r.sources[first:] {
		work += fileCost + src.Info.Size
		if src.reader.Binary || unpack.CompressionOf(src.Info.Name) != "" {
			work += (inflation - 1) * src.Info.Size
		}
		if r.begun > first && (work > r.splitSize || !r.readsWhole(src)) {
			break
		}
		split.Size += src.Info.Size
		r.begun++
	}
	sources := r.sources[first:r.begun]
	split.Read = func(d *decode.Decoder) error {
		for _, src := range sources {
			splitter, err := src.open()
			if err != nil {
				return err
			}
			if err := d.ReadAll(splitter); err != nil {
				return err
			}
		}
		return nil
	}
	return split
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
func (r *Reader) NewDecoder() *decode.Decoder { return decode.NewDecoder(r.want) }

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
		if err := file.Close(); first == nil {
			first = err
		}
	}
	clear(r.open)
	return first
}
