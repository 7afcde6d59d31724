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
		Reader: newReader(file{usual: delimiter}, "quote"),
		Writer: &format.Writer{
			Delimiter: delimiter, Header: format.HeaderByDefault, ForExcel: name == "csv",
			Encoder: encode, Open: create,
		},
	}
}

// UnquotedReader returns the reader of files that have no quotes, no header and no blank rows, as programs write them.
func UnquotedReader(delimiter string) *format.Reader {
	reader := newReader(file{usual: delimiter, unquoted: true})
	reader.NoHeader, reader.FindsDelimiter = true, false
	return reader
}

func newReader(model file, options ...string) *format.Reader {
	return &format.Reader{
		Options: append(options, "header", "skip", "comment", "delimiter", "trim", "pad", "escape", "encoding", "rest", "column", "optional"),
		Check:   model.check, FindsDelimiter: true,
		Survey: func(src *source.File) (*source.Survey, error) {
			f := model
			return texttable.Survey(src, f.newTop)
		},
		Open: func(src *source.File) (decode.Splitter, error) {
			f := model
			return f.open(src)
		},
	}
}

func encode(l *format.Layout) format.Encoding {
	return format.Encoding{Append: newEncoder(l).Append}
}

func create(w io.Writer, l *format.Layout) (io.WriteCloser, error) {
	var names []string
	if l.Header {
		names = l.Names
	}
	return format.StartWith(w, newEncoder(l).AppendStart(nil, names))
}
