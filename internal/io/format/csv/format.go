// Package csv reads and writes CSV and TSV.
package csv

import (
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
			Options: []string{"header", "skip", "comment", "delimiter", "quote", "encoding", "rest", "column"},
			Check:   check,
			Survey: func(src *source.File) (*source.Survey, error) {
				return texttable.Survey(src, (&file{usual: delimiter}).newTop)
			},
			Open: func(src *source.File) (decode.Splitter, error) { return (&file{usual: delimiter}).open(src) },
		},
	}
}
