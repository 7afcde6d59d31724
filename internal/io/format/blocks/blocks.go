// Package blocks reads Hadoop's containers: a header, and then blocks of typed rows with a random marker between them.
// Workers take turns to cut off stored blocks, and unpack and decode them in parallel. The markers let other processes enter a file anywhere.
package blocks

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math"

	"mrspec/internal/base/memory"
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/codec"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/turns"
	"mrspec/internal/io/read/typed"
	"mrspec/internal/io/read/unpack"
)

// MarkerSize is the length of a file's marker.
const MarkerSize = 16

const (
	maxBlock   = 256 << 20
	bufferSize = 64 << 10
)

// Container is one format.
type Container struct {
	Kind string // as in "the Avro file"
	// ReadHeader may return anything once r has failed. A failure of its own is reported as it stands.
	ReadHeader func(r *Reader) (Header, error)
}

// Header is what the start of a file says.
type Header interface {
	Columns() []*typed.Node
	Marker() []byte
	// AppendBlock appends the next block as it is stored, and returns its number of rows.
	AppendBlock(dst []byte, r *Reader) ([]byte, int64)
	// Prepare may have columns read AsJSON.
	Prepare(*typed.Table)
	// NewDecoder returns what one worker reads blocks with.
	NewDecoder(t *typed.Table, inflater *codec.Inflater) Decoder
}

// Decoder reads one block after another.
type Decoder interface {
	Start(block []byte) error
	// Append adds at least one row of the block, and at most so many. With the last it checks that nothing is left.
	Append(out *typed.Rows, most int, last bool) (int, error)
}

// Reader returns the reader of the format.
func (c Container) Reader() *format.Reader {
	return &format.Reader{
		Options: []string{"rest", "column", "at", "optional"}, Binary: true, StoresNumbers: true, Typed: true, KeepsEmpty: true,
		Check:  typed.Check,
		Survey: func(src *source.File) (*source.Survey, error) { return typed.Survey(src, c.columns) },
		Open:   c.splitter,
	}
}

// file is an open container.
type file struct {
	*turns.Splitter[stretch]
	Container
	src     *source.File
	content *unpack.Content
	header  Header // nil if the file is empty
	table   *typed.Table

	reader    *Reader
	end, line int64
}

func (c Container) open(src *source.File) (*file, error) {
	content, err := unpack.Open(src)
	if err != nil {
		return nil, err
	}
	const least = 8 << 20
	f := &file{Container: c, src: src, content: content, end: math.MaxInt64, line: 1}
	f.reader = &Reader{in: bufio.NewReaderSize(content, bufferSize), limit: int(min(max(memory.Limit(src.Ctx)/4, least), maxBlock))}
	if !f.reader.atEnd() {
		f.header, err = c.ReadHeader(f.reader)
	}
	if f.reader.Err != nil {
		return nil, cmp.Or(content.Close(), f.failure(f.reader.Err, 0))
	}
	if err != nil {
		return nil, cmp.Or(content.Close(), src.Errorf("%w", err))
	}
	return f, nil
}

// failure places a fault of the file at a row, or with 0 in its header. Other failures name the file already.
func (f *file) failure(err error, line int64) error {
	switch explained := explain(err, f.Kind, f.reader.limit); {
	case explained == nil:
		return err
	case line == 0:
		return f.src.Errorf("%w", explained)
	default:
		return f.src.ErrorAt(line, "%w", explained)
	}
}

func (c Container) columns(src *source.File) ([]*typed.Node, error) {
	f, err := c.open(src)
	if err != nil {
		return nil, err
	}
	if f.header == nil {
		return nil, f.content.Close()
	}
	return f.header.Columns(), f.content.Close()
}

func (c Container) splitter(src *source.File) (decode.Splitter, error) {
	f, err := c.open(src)
	if err != nil {
		return nil, err
	}
	if f.header != nil {
		f.table, err = typed.Match(src, f.header.Columns())
		if err == nil {
			err = f.table.CheckReadable(src)
		}
		if err != nil {
			return nil, cmp.Or(err, f.content.Close())
		}
		f.header.Prepare(f.table)
	}
	f.Splitter = turns.New(src, f.content, f.cut, f.decode)
	return f, nil
}

// stretch is some blocks as they are stored, and what one worker reads them with.
type stretch struct {
	data   []byte
	blocks []block
	line   int64

	file     *file // that the rest is set up for
	inflater codec.Inflater
	decoder  Decoder
	rows     *typed.Rows
}

type block struct {
	end  int
	rows int64
}

func (f *file) cut(s *stretch) error {
	const blockCost = 16
	s.data, s.blocks, s.line = s.data[:0], s.blocks[:0], f.line
	r := f.reader
	for int64(len(s.data)+blockCost*len(s.blocks)) < f.src.SplitSize {
		if r.at >= f.end || r.atEnd() {
			return f.failure(cmp.Or(r.Err, io.EOF), f.line)
		}
		var rows int64
		s.data, rows = f.header.AppendBlock(s.data, r)
		if rows < 0 || rows > math.MaxInt32 {
			r.Fail(Damage("a block has an impossible number of rows"))
		}
		if r.Err != nil {
			return f.failure(r.Err, f.line)
		}
		s.blocks, f.line = append(s.blocks, block{len(s.data), rows}), f.line+rows
	}
	return nil
}

func (f *file) decode(d *decode.Decoder, s *stretch) (err error) {
	if len(s.blocks) == 0 {
		return nil
	}
	if s.file != f {
		s.rows, err = typed.NewRows(f.src, f.table)
		if err != nil {
			return err
		}
		s.inflater.Limit = f.reader.limit
		s.file, s.decoder = f, f.header.NewDecoder(f.table, &s.inflater)
	}
	var damage error
	for i, start := 0, 0; i < len(s.blocks) && damage == nil; i++ {
		b := s.blocks[i]
		damage, start = s.decoder.Start(s.data[start:b.end]), b.end
		for left := int(b.rows); left > 0 && damage == nil; {
			if s.rows.Room() == 0 {
				s.line, err = s.rows.Deliver(d, s.line)
				if err != nil {
					return err
				}
			}
			var added int
			most := min(left, s.rows.Room())
			added, damage = s.decoder.Append(s.rows, most, most == left)
			left, s.rows.Len = left-added, s.rows.Len+added
		}
	}
	s.line, err = s.rows.Deliver(d, s.line)
	if err != nil || damage == nil {
		return err
	}
	if !codec.IsTooLarge(damage) {
		damage = Damage(damage.Error())
	}
	return f.failure(damage, s.line)
}

// Outline counts the rows of the blocks that start in the part.
func (f *file) Outline(part decode.Part) decode.Outline {
	if f.content.At == nil || f.header == nil {
		return decode.Outline{}
	}
	start, startErr := f.blockStart(part.From)
	end, endErr := f.blockStart(part.To)
	if startErr != nil || endErr != nil {
		return decode.Outline{}
	}
	o, r := decode.Outline{Entries: [2]decode.Entry{{Found: start < end, Start: start}}}, f.readerAt(start)
	var stored []byte
	for r.at < end && r.Err == nil {
		var rows int64
		stored, rows = f.header.AppendBlock(stored[:0], r)
		o.Lines += rows
	}
	o.Cuttable = r.Err == nil && r.at == end
	return o
}

func (f *file) readerAt(offset int64) *Reader {
	rest := io.NewSectionReader(f.content.At, offset, f.src.Info.Size-offset)
	const fewRequests = 1 << 20
	return &Reader{in: bufio.NewReaderSize(rest, fewRequests), at: offset, limit: f.reader.limit}
}

// blockStart returns the first offset from this one on that follows a marker or the header, or else the file's size.
func (f *file) blockStart(offset int64) (int64, error) {
	if offset <= f.reader.at {
		return f.reader.at, nil
	}
	window := make([]byte, 4*bufferSize)
	for at := offset - MarkerSize; at < f.src.Info.Size-MarkerSize; at += int64(len(window) - MarkerSize) {
		window = window[:min(int64(len(window)), f.src.Info.Size-at)]
		if n, err := f.content.At.ReadAt(window, at); n < len(window) {
			return 0, err
		}
		if i := bytes.Index(window, f.header.Marker()); i >= 0 {
			return at + int64(i) + MarkerSize, nil
		}
	}
	return f.src.Info.Size, nil
}

// Narrow keeps the blocks of a part that has been settled.
func (f *file) Narrow(part decode.Part) {
	f.end = part.To
	if part.From > 0 {
		f.reader, f.line = f.readerAt(part.From), part.Line
	}
}
