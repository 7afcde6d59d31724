// Package text reads and writes the text of Hadoop and Hive: cells with a delimiter between them, and no quoting.
package text

import (
	"io"
	"path"

	"mrspec/internal/base/lazy"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/csv"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "text", Extensions: []string{".txt"},
	Reader: newReader(),
	Writer: &format.Writer{
		Delimiter: "\t", LongDelimiter: true, Header: format.HeaderOnRequest, BareParts: true,
		Encoder: encode, Open: create,
	},
}

// partName is what Hadoop, Spark and Hive call the files of an output folder.
var partName = lazy.Pattern(`^(part-[^.]*|\d{6}_\d+(_copy_\d+)?)$`)

func newReader() *format.Reader {
	reader := csv.UnquotedReader("\t")
	reader.Claims = func(name string) bool { return partName().MatchString(path.Base(name)) }
	return reader
}

func encode(l *format.Layout) format.Encoding {
	e := newEncoder(l)
	return format.Encoding{Append: e.Append, Check: e.Check}
}

func create(w io.Writer, l *format.Layout) (io.WriteCloser, error) {
	var header []byte
	if l.Header {
		header = encode(l).Append(nil, l.NamesAsRow())
	}
	return format.StartWith(w, header)
}
