// Package formats lists the formats. The schema, the choice of a format by a file's name, and messages follow from the list.
package formats

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"mrspec/internal/io/format"
	"mrspec/internal/io/format/avro"
	"mrspec/internal/io/format/csv"
	"mrspec/internal/io/format/fixed"
	"mrspec/internal/io/format/html"
	"mrspec/internal/io/format/jsonrows"
	"mrspec/internal/io/format/keyvalue"
	"mrspec/internal/io/format/lines"
	"mrspec/internal/io/format/markdown"
	"mrspec/internal/io/format/parquet"
	"mrspec/internal/io/format/regex"
	"mrspec/internal/io/format/sequencefile"
	"mrspec/internal/io/format/table"
	"mrspec/internal/io/format/text"
	"mrspec/internal/io/format/whitespace"
	"mrspec/internal/io/format/xls"
	"mrspec/internal/io/format/xlsx"
	"mrspec/internal/io/format/xmlrows"
	"mrspec/internal/io/read/source"
)

// All has an entry for each format, in the order in which messages list them.
var All = []*format.Format{
	csv.CSV,
	csv.TSV,
	whitespace.Format,
	lines.Format,
	keyvalue.Format,
	fixed.Format,
	regex.Format,
	jsonrows.Lines,
	jsonrows.Array,
	xmlrows.Format,
	parquet.Format,
	avro.Format,
	sequencefile.Format,
	xls.Format,
	xlsx.Format,
	html.Format,
	markdown.Format,
	table.Format,
	text.Format,
}

// Readable has the formats that an input can have.
var Readable = having(func(f *format.Format) bool { return f.Reader != nil })

// Writable has the formats that an output can have.
var Writable = having(func(f *format.Format) bool { return f.Writer != nil })

func having(part func(*format.Format) bool) []*format.Format {
	return slices.DeleteFunc(slices.Clone(All), func(f *format.Format) bool { return !part(f) })
}

// Names returns the name of each format.
func Names(list []*format.Format) []string {
	names := make([]string, len(list))
	for i, f := range list {
		names[i] = f.Name
	}
	return names
}

// WrittenWith spells the names of the formats whose writers have some ability, as in "csv, tsv and text".
func WrittenWith(ability func(*format.Writer) bool) string {
	able := having(func(f *format.Format) bool { return f.Writer != nil && ability(f.Writer) })
	return english.WordSeries(Names(able), "and")
}

// Signatures returns those of the formats that have one.
func Signatures() []source.Signature {
	var known []source.Signature
	for _, f := range Readable {
		if f.Signature.Magic != "" {
			known = append(known, f.Signature)
		}
	}
	return known
}
