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
func Unpack(w BatchWriter, l *Layout) io.WriteCloser { return unpacker{w, column.NewBatch(l.Types)} }

type unpacker struct {
	BatchWriter
	batch *column.Batch
}

func (u unpacker) Write(packed []byte) (int, error) {
	for rest := packed; len(rest) > 0; {
		rest = column.Unpack(u.batch, rest)
		if err := u.BatchWriter.Write(u.batch); err != nil {
			return 0, err
		}
	}
	return len(packed), nil
}
