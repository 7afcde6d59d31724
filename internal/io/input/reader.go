// Package input turns the files of a job's input into batches of typed rows.
//
// A Reader cuts the files into splits, and each worker's Decoder reads some of them. A format only
// finds the cells; nulls, types, bad rows and the columns that no file holds are the same for all.
package input

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mrspec/internal/base/diag"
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

// BadRow is a row that cannot be read.
type BadRow struct {
	File   string
	Line   int64
	Field  string // empty if the row as a whole is wrong
	Reason string
	Text   string // the row as the file has it
}

func (b BadRow) Error() string {
	place := fmt.Sprintf("%s:%d: ", diag.Escape(b.File), b.Line)
	if b.Field != "" {
		return place + "field " + diag.Quote(b.Field) + ": " + b.Reason
	}
	return place + b.Reason + "; the row is " + diag.Quote(b.Text)
}

// Split is a stretch of an input that one worker reads: a part of a file, or several small files.
type Split struct {
	bytes int64
	read  func(*Decoder) error
	file  *openFile // the file that it shares with other splits, if any
}

// Bytes returns how much of the stored files the split covers. Over all splits it adds up to their sizes.
func (s *Split) Bytes() int64 { return s.bytes }

func failedSplit(err error) *Split {
	return &Split{read: func(*Decoder) error { return err }}
}

// Reader hands out the splits of an input.
type Reader struct {
	in        *plan.Input
	want      plan.Columns
	files     []storage.File
	sources   []*source
	splitSize int64
	longest   int64 // a compressed file of up to this size is one split

	begun   int       // how many of sources Next has started on
	current *openFile // the file that Next is cutting

	mutex sync.Mutex
	open  map[*openFile]int // how many users each has: its unread splits, and Next
}

type openFile struct {
	splitter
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

func openFiles(ctx context.Context, in *plan.Input, want plan.Columns, files []storage.File, options Options) (_ *Reader, err error) {
	r := &Reader{in: in, want: want, files: files, splitSize: options.splitSize(files), open: map[*openFile]int{}}
	shapes := map[string]*shape{}
	for _, file := range files {
		key := shapeKey(in, file)
		if shapes[key] == nil {
			if shapes[key], err = newShape(in, file, want); err != nil {
				return nil, err
			}
		}
		file.Path, file.Name = validText(file.Path), validText(file.Name)
		r.sources = append(r.sources, &source{ctx: ctx, in: in, file: file, shape: shapes[key], splitSize: r.splitSize})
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

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Files returns the files that are read: all that the paths lead to, but for those that the prefilter rules out.
func (r *Reader) Files() []storage.File { return r.files }

// Rereadable reports whether opening the input again is possible and cheap.
func (r *Reader) Rereadable() bool {
	return !slices.ContainsFunc(r.sources, func(s *source) bool {
		return s.file.Stream || s.format.costly || compressionOf(s.file.Name) != ""
	})
}

// Next returns the splits in input order, and then nil. It has one caller at a time.
//
// Every split must be read without waiting for a later one, because it may hold that one up. Only
// reading finds the end of a stream, so until then Next gives further splits, which may turn out empty.
// A file that cannot be read gives a split that fails, which keeps failures in input order.
func (r *Reader) Next() (*Split, error) {
	for {
		if file := r.current; file != nil {
			if split := file.next(); split != nil {
				r.use(file)
				split.file, file.left = file, file.left-split.bytes
				return split, nil
			}
			// This empty split takes over Next's share in the file, so that a worker closes it.
			r.current = nil
			return &Split{bytes: max(file.left, 0), read: func(*Decoder) error { return nil }, file: file}, nil
		}
		if r.begun == len(r.sources) {
			return nil, nil
		}
		src := r.sources[r.begun]
		if err := src.ctx.Err(); err != nil {
			return nil, err
		}
		if r.readsWhole(src) {
			return r.group(), nil
		}
		r.begun++
		splitter, err := src.format.open(src)
		if err != nil {
			return failedSplit(err), nil
		}
		r.current = &openFile{splitter, src.file.Size}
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
func (r *Reader) readsWhole(src *source) bool {
	return !src.file.Stream && (src.file.Size <= r.splitSize || src.file.Size <= r.longest && compressionOf(src.file.Name) != "")
}

// group makes one split of as many whole files as are worth the split size.
func (r *Reader) group() *Split {
	first, split, work := r.begun, &Split{}, int64(0)
	for _, src := range r.sources[first:] {
		work += fileCost + src.file.Size
		if src.format.binary || compressionOf(src.file.Name) != "" {
			work += (inflation - 1) * src.file.Size
		}
		if r.begun > first && (work > r.splitSize || !r.readsWhole(src)) {
			break
		}
		split.bytes += src.file.Size
		r.begun++
	}
	sources := r.sources[first:r.begun]
	split.read = func(d *Decoder) error {
		for _, src := range sources {
			if err := d.readFile(src); err != nil {
				return err
			}
		}
		return nil
	}
	return split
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
		if err := file.close(); first == nil {
			first = err
		}
	}
	clear(r.open)
	return first
}
