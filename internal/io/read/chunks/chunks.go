// Package chunks cuts a text file into splits that all workers read at once.
package chunks

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
)

// chunker is the splitter of the text formats. A split is a chunk of bytes, cut without regard to rows,
// and reads the records that end in it.
//
// To do that it needs from the split before it only a baton: the start of the unfinished record. A split
// summarizes its own chunk while that is on the way, and passes the baton on before it decodes, so the
// part that workers do one after another takes microseconds.
type chunker struct {
	text    *textfile.Text
	dialect delimited.Dialect
	deliver DecodeRecords
	close   func() error

	baton chan baton // where the next split will find it

	// A file that can be read in any order is cut at offsets.
	at           io.ReaderAt
	offset, size int64

	// The splits of a stream take turns to read.
	stream  io.Reader
	turn    chan struct{} // closed when the next split may
	drained atomic.Bool
	counted int64
	counts  bool // how much of the stored file each split takes
}

// DecodeRecords delivers whole records, the first of which is on the given line.
type DecodeRecords func(d *decode.Decoder, records []byte, line int64) error

// baton is the unfinished record at the end of a chunk. Whoever holds it owns tail.
type baton struct {
	tail    []byte
	line    int64 // where tail starts
	partial int   // where its last line starts
	quoted  bool  // whether a quote is open at that point
	err     error // why there is no record to go on with
}

// chunkBuffers belong to one worker.
type chunkBuffers struct {
	chunk   []byte
	scanner delimited.Scanner
}

func newChunkBuffers(*source.File) *chunkBuffers { return &chunkBuffers{} }

// piece is whole records.
type piece struct {
	records []byte
	line    int64
}

var errAbandoned = errors.New("an earlier part of the input could not be read")

// Records returns a splitter for what has not been consumed, less the rows that skip drops.
// It closes the text if it fails.
func Records(t *textfile.Text, dialect delimited.Dialect, deliver DecodeRecords) (decode.Splitter, error) {
	return open(&ends{text: t, scanner: delimited.Scanner{Dialect: dialect}}, deliver)
}

func open(e *ends, deliver DecodeRecords) (decode.Splitter, error) {
	if err := e.dropUnderHeader(); err != nil {
		return nil, cmp.Or(e.text.Close(), err)
	}
	c, err := start(e)
	if err != nil {
		return nil, err
	}
	c.deliver, c.counts = deliver, true
	return c, nil
}

func newChunker(t *textfile.Text, dialect delimited.Dialect) *chunker {
	c := &chunker{text: t, dialect: dialect, close: t.Close, baton: make(chan baton, 1)}
	c.baton <- baton{line: t.Line}
	return c
}

// start returns the chunks of a text that stands at its first row. It closes the text if it fails.
func start(e *ends) (*chunker, error) {
	t := e.text
	c := newChunker(t, e.scanner.Dialect)
	var err error
	switch {
	case t.Ended():
		kept := len(t.Head)
		if e.looksAtTail() {
			kept, err = e.settle(t.Head, true)
		}
		c.at, c.size = bytes.NewReader(t.Head), int64(kept)
	case t.At != nil && t.Err == nil:
		c.at, c.offset, c.size = t.At, t.Offset, t.Src.Info.Size
		if e.looksAtTail() {
			c.size, err = e.settleAt()
		}
	default:
		c.stream, c.turn = t, make(chan struct{})
		close(c.turn)
		if e.looksAtTail() {
			c.stream = &holdBack{ends: e}
		}
	}
	if err != nil {
		return nil, cmp.Or(t.Close(), err)
	}
	return c, nil
}

func (c *chunker) Close() error { return c.close() }

func (c *chunker) Next() *decode.Split {
	if c.drained.Load() || c.at != nil && c.offset >= c.size {
		return nil
	}
	split := &decode.Split{}
	var load loadChunk
	if c.at != nil {
		split.Size = min(c.text.Src.SplitSize, c.size-c.offset)
		load = c.loadAt(c.offset, split.Size)
		c.offset += split.Size
	} else {
		load = c.loadInTurn()
	}
	if c.text.At == nil && c.counts {
		taken := c.text.Taken()
		split.Size, c.counted = taken-c.counted, taken
	}
	in, out := c.baton, make(chan baton, 1)
	c.baton = out
	split.Read = func(d *decode.Decoder) error {
		pieces, failure := c.relay(decode.Kept(d, c.text.Src, newChunkBuffers), load, in, out)
		for _, p := range pieces {
			if err := c.deliver(d, p.records, p.line); err != nil {
				return err
			}
		}
		return failure
	}
	return split
}

// loadChunk reads a chunk into the worker's buffer. With the last one it returns io.EOF.
type loadChunk func(w *chunkBuffers) ([]byte, error)

func (c *chunker) loadAt(offset, size int64) loadChunk {
	return func(w *chunkBuffers) ([]byte, error) {
		w.chunk = column.Sized(w.chunk, int(size))
		n, err := c.at.ReadAt(w.chunk, offset)
		switch {
		case n < len(w.chunk):
			return nil, cmp.Or(textfile.IgnoreEOF(err), c.text.Src.Changed())
		case offset+size == c.size:
			return w.chunk, io.EOF
		default:
			return w.chunk, nil
		}
	}
}

func (c *chunker) loadInTurn() loadChunk {
	turn, done := c.turn, make(chan struct{})
	c.turn = done
	return func(w *chunkBuffers) ([]byte, error) {
		defer close(done)
		<-turn // a cancelled run ends the read that this waits for
		if c.drained.Load() {
			return nil, nil
		}
		w.chunk = column.Sized(w.chunk, int(c.text.Src.SplitSize))
		n, err := textfile.ReadFull(c.stream, w.chunk)
		c.drained.Store(err != nil)
		return w.chunk[:n], err
	}
}

// relay loads a chunk, takes the baton and passes it on. It returns the records that end in the chunk,
// and the failure that follows them, if any.
func (c *chunker) relay(w *chunkBuffers, load loadChunk, in <-chan baton, out chan<- baton) ([]piece, error) {
	b := baton{err: errAbandoned}
	defer func() { out <- b }()

	chunk, loadErr := load(w)
	w.scanner.Dialect = c.dialect
	first, last := bytes.IndexByte(chunk, '\n')+1, bytes.LastIndexByte(chunk, '\n')+1
	guess := w.scanner.Summarize(chunk[first:last], false) // few line ends are inside quotes

	var held baton
	select {
	case held = <-in:
	case <-c.text.Src.Ctx.Done():
		held.err = c.text.Src.Ctx.Err()
	}
	var pieces []piece
	if held.err == nil {
		pieces = c.advance(w, &held, nil, chunk, first, last, guess)
	}
	if held.err == nil && errors.Is(loadErr, io.EOF) {
		pieces = c.finish(w, &held, pieces)
	}
	held.err = cmp.Or(held.err, textfile.IgnoreEOF(loadErr))
	b = held
	return pieces, b.err
}

// advance moves the baton over a chunk, whose whole lines lie from first to last, and appends the finished records.
func (c *chunker) advance(w *chunkBuffers, b *baton, pieces []piece, chunk []byte, first, last int, body delimited.Summary) []piece {
	quoted, finished := b.quoted, false
	taken := first // how much of the chunk belongs to the baton's record
	if first > 0 {
		b.tail = append(b.tail, chunk[:first]...)
		quoted = w.scanner.Summarize(b.tail[b.partial:], b.quoted).Quoted
		if quoted {
			body = w.scanner.Summarize(chunk[first:last], true)
			taken += body.First
		}
		finished = !quoted || body.Last > 0
	}
	if !finished {
		b.tail, b.quoted = append(b.tail, chunk[first:]...), quoted
		if first > 0 {
			b.partial = len(b.tail) - (len(chunk) - last)
		}
		if len(b.tail) > c.text.Limit {
			b.err = c.tooLong(b)
		}
		return pieces
	}
	lineEnds := bytes.Count(b.tail, []byte{'\n'})
	b.tail = append(b.tail, chunk[first:taken]...)
	if len(b.tail) > c.text.Limit {
		b.err = c.tooLong(b)
		return pieces
	}
	end := first + body.Last
	if len(b.tail) == taken { // the chunk starts with a record, as a small file does
		pieces = append(pieces, piece{chunk[:end], b.line})
	} else {
		pieces = append(pieces, piece{b.tail, b.line}, piece{chunk[taken:end], b.line + int64(bytes.Count(b.tail, []byte{'\n'}))})
	}
	*b = baton{tail: slices.Clone(chunk[end:]), line: b.line + int64(lineEnds+body.Lines), partial: last - end, quoted: body.Quoted}
	return pieces
}

func (c *chunker) tooLong(b *baton) error {
	return c.text.TooLong(b.line, bytes.IndexByte(b.tail[:c.text.Limit], '\n') >= 0)
}

// finish appends the last record of a file that does not end with a line feed.
func (c *chunker) finish(w *chunkBuffers, b *baton, pieces []piece) []piece {
	if len(b.tail) > b.partial {
		pieces = c.advance(w, b, pieces, []byte{'\n'}, 1, 1, delimited.Summary{})
	}
	if len(b.tail) > 0 && b.err == nil {
		b.err = c.text.UnclosedQuote(b.line)
	}
	return pieces
}

// Rows are cut from a window of text at a time, sized to hold a batch and to stay in the cache.
const (
	FirstWindow = 32 << 10
	maxWindow   = 512 << 10
	maxCells    = 1 << 22 // in a batch, however short its rows are
)

// NextWindow returns the size that should hold a batch of records like the last.
func NextWindow(used, records int) int { return min(used*column.BatchRows/records, maxWindow) }

// BatchLimit returns how many records a batch may have.
func BatchLimit(src *source.File) int {
	return min(2*column.BatchRows, maxCells/(len(src.Fields)+1)+1)
}
