package parquet

import (
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/source"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "parquet", Extensions: []string{".parquet"},
	Signature: source.Signature{Magic: "PAR1\x15", What: "a Parquet file; set format: parquet"},
	Reader: &format.Reader{
		Options: []string{"rest", "column"}, Binary: true, KeepsEmpty: true,
		Survey: surveyInput, Open: openInput,
	},
}
