package xlsx

import (
	"io"
	"path"

	"mrspec/internal/io/format"
	"mrspec/internal/io/format/sheet"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "xlsx", Extensions: []string{".xlsx"},
	Signature: source.Signature{Magic: "PK\x03\x04", What: "a zip archive or an xlsx workbook; unpack it, or set format: xlsx"},
	Reader:    newReader(),
	Writer: &format.Writer{
		Header: format.HeaderByDefault, Compressed: true, HoldsRows: true, Encoder: format.Pack,
		Open: func(w io.Writer, l *format.Layout) (io.WriteCloser, error) {
			book, err := NewWriter(w, l.Title, l.Names, l.Header)
			return format.Unpack(book, l), err
		},
		OpenReport: func(w io.Writer, r *plan.Report) (format.ReportWriter, error) { return openReport(w, r) },
	},
}

// newReader also claims the workbooks that have macros, which are never written.
func newReader() *format.Reader {
	reader := sheet.NewReader(Open, heldSize)
	reader.Claims = func(name string) bool { return path.Ext(name) == ".xlsx" || path.Ext(name) == ".xlsm" }
	return reader
}
