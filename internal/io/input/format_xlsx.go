package input

import (
	"path"

	"mrspec/internal/io/format/xlsx"
)

// xlsxFormat is the format's entry.
var xlsxFormat = &format{
	name: "xlsx", extensions: []string{".xlsx"},
	signature: signature{magic: "PK\x03\x04", what: "a zip archive or an xlsx workbook; unpack it, or set format: xlsx"},
	reader:    newXLSXReader(),
}

// newXLSXReader also claims the workbooks that have macros, which are never written.
func newXLSXReader() *formatReader {
	reader := workbookReader(xlsx.Open)
	reader.claims = func(name string) bool { return path.Ext(name) == ".xlsx" || path.Ext(name) == ".xlsm" }
	return reader
}
