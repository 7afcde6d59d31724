// Package text reads and writes the text of Hadoop and Hive: cells with a delimiter between them, and no quoting.
package text

import (
	"io"

	"mrspec/internal/io/format"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "text", Extensions: []string{".txt"},
	Writer: &format.Writer{
		Delimiter: "\t", LongDelimiter: true, Header: format.HeaderOnRequest, BareParts: true,
		Encoder: encode, Open: create,
	},
}

func encode(l *format.Layout) format.Encoding {
	e := newEncoder(l.Names, l.Delimiter)
	return format.Encoding{Append: e.Append, Check: e.Check}
}

func create(w io.Writer, l *format.Layout) (io.WriteCloser, error) {
	var header []byte
	if l.Header {
		header = encode(l).Append(nil, l.NamesAsRow())
	}
	return format.StartWith(w, header)
}
