// Package csv reads and writes CSV and TSV.
package csv

import (
	"io"

	"mrspec/internal/io/format"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/texttable"
)

// The entries of the two formats.
var (
	CSV = newFormat("csv", ",")
	TSV = newFormat("tsv", "\t")
)

func newFormat(name, delimiter string) *format.Format {
	return &format.Format{
		Name: name, Extensions: []string{"." + name},
		Reader: &format.Reader{
			Options: []string{"header", "skip", "comment", "delimiter", "quote", "encoding", "rest", "column", "optional"},
			Check:   check, FindsDelimiter: true,
			Survey: func(src *source.File) (*source.Survey, error) {
				return texttable.Survey(src, (&file{usual: delimiter}).newTop)
			},
			Open: func(src *source.File) (decode.Splitter, error) { return (&file{usual: delimiter}).open(src) },
		},
		Writer: &format.Writer{
			Delimiter: delimiter, Header: format.HeaderByDefault, ForExcel: name == "csv",
			Encoder: encode, Open: create,
		},
	}
}

func encode(l *format.Layout) format.Encoding {
	return format.Encoding{Append: newEncoder(l.Delimiter, l.ForExcel).Append}
}

func create(w io.Writer, l *format.Layout) (io.WriteCloser, error) {
	var names []string
	if l.Header {
		names = l.Names
	}
	return format.StartWith(w, newEncoder(l.Delimiter, l.ForExcel).AppendStart(nil, names))
}
