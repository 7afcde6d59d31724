package xls

import (
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/sheet"
	"mrspec/internal/io/read/source"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "xls", Extensions: []string{".xls"},
	Signature: source.Signature{Magic: "\xd0\xcf\x11\xe0", What: "an Office document; if it is a workbook, set format: xls"},
	Reader:    sheet.NewReader(Open, heldSize),
}
