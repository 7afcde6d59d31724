package input

import "mrspec/internal/io/format/xls"

// xlsFormat is the format's entry.
var xlsFormat = &format{
	name: "xls", extensions: []string{".xls"},
	signature: signature{magic: "\xd0\xcf\x11\xe0", what: "an Office document; if it is a workbook, set format: xls"},
	reader:    workbookReader(xls.Open),
}
