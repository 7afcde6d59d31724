package table

import (
	"io"

	"mrspec/internal/io/format"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "table",
	Writer: &format.Writer{
		Header: format.HeaderByDefault, HoldsRows: true, Encoder: format.Pack,
		Open: func(w io.Writer, l *format.Layout) (io.WriteCloser, error) {
			options := Options{Width: l.Width, Color: l.Color, NoHeader: !l.Header}
			return format.Unpack(NewWriter(w, l.Names, l.Types, options), l), nil
		},
	},
}
