package markdown

import (
	"io"

	"mrspec/internal/io/format"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "markdown", Extensions: []string{".md", ".markdown"},
	Writer: &format.Writer{
		Header:  format.HeaderAlways,
		Encoder: func(*format.Layout) format.Encoding { return format.Encoding{Append: AppendRows} },
		Open: func(w io.Writer, l *format.Layout) (io.WriteCloser, error) {
			return format.StartWith(w, AppendHeader(nil, l.Names, l.Types))
		},
	},
}
