package output

import (
	"bufio"
	"context"
	"io"
	"slices"
)

// file is one open file of an output: its format on top of any compression, on top of a buffer.
type file struct {
	ctx     context.Context
	rows    io.Writer
	buffer  *bufio.Writer
	streams bool
	closers []func() error // from the bottom up
}

func (w *fileSink) create(name string) (*file, error) {
	f, err := w.createBare(name)
	if err != nil {
		return nil, err
	}
	rows, err := w.format.Writer.Open(f.rows, w.layout())
	if err != nil {
		return nil, err
	}
	f.stack(rows)
	return f, nil
}

// createBare returns a file without its format.
func (w *fileSink) createBare(name string) (*file, error) {
	if err := context.Cause(w.ctx); err != nil {
		return nil, err
	}
	stored, err := w.target.Create(name)
	if err != nil {
		return nil, err
	}
	f := &file{ctx: w.ctx, buffer: bufio.NewWriterSize(stored, 32<<10), streams: w.Streams()}
	f.rows, f.closers = f.buffer, []func() error{stored.Close, f.buffer.Flush}
	if w.screen.width > 0 && w.format.Name != "table" { // a table escapes its cells itself, and has colours
		f.stack(&escaper{terminal: f.rows})
	}
	if compression := w.wrapping(); compression != "" {
		compressor, err := newCompressor(f.rows, compression)
		if err != nil {
			return nil, err
		}
		f.stack(compressor)
	}
	return f, nil
}

func (f *file) stack(layer io.WriteCloser) {
	f.rows, f.closers = layer, append(f.closers, layer.Close)
}

func (f *file) write(rows []byte) error {
	if err := context.Cause(f.ctx); err != nil {
		return err
	}
	if _, err := f.rows.Write(rows); err != nil || !f.streams {
		return err
	}
	return f.buffer.Flush() // someone may be waiting at the other end
}

// close stops at the first failure, and leaves the stored file to Abort.
func (f *file) close() error {
	for _, closeLayer := range slices.Backward(f.closers) {
		if err := closeLayer(); err != nil {
			return err
		}
	}
	return nil
}
