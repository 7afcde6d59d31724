package parquet

import (
	"io"

	"mrspec/internal/io/format"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/typed"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "parquet", Extensions: []string{".parquet"}, InHadoop: true,
	Signature: source.Signature{Magic: "PAR1\x15", What: "a Parquet file; set format: parquet"},
	Reader: &format.Reader{
		Options: []string{"rest", "column", "at", "optional"}, Binary: true, StoresNumbers: true, Typed: true, KeepsEmpty: true,
		Check: typed.Check, Survey: surveyInput, Open: openInput, Measure: measure,
	},
	Writer: &format.Writer{
		Compressed: true, HasCodecs: true, HoldsRows: true, Encoder: format.Pack,
		Open: func(w io.Writer, l *format.Layout) (io.WriteCloser, error) {
			return format.Unpack(NewWriter(w, l.Names, l.Types, l.Compression), l), nil
		},
	},
}
