package format

import (
	"io"

	"mrspec/internal/base/column"
)

// BatchWriter writes a format in which a row's bytes depend on other rows, so that workers can only pack batches for it.
type BatchWriter interface {
	Write(*column.Batch) error
	Close() error
}

// Pack is the Encoder of a format that has a BatchWriter.
func Pack(*Layout) Encoding { return Encoding{Append: column.Pack} }

// Unpack returns a file that gives w the batches that Pack has encoded.
func Unpack(w BatchWriter, l *Layout) io.WriteCloser {
	return unpacker{w, Unpacking(l.Types, w.Write)}
}

type unpacker struct {
	io.Closer
	unpack func([]byte) error
}

func (u unpacker) Write(packed []byte) (int, error) {
	if err := u.unpack(packed); err != nil {
		return 0, err
	}
	return len(packed), nil
}

// Unpacking returns a function that emits the batches in some results of column.Pack.
func Unpacking(types []column.Type, emit column.Emit) func([]byte) error {
	b := column.NewBatch(types)
	return func(packed []byte) error { return column.UnpackEach(b, packed, emit) }
}
