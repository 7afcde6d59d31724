package format

import (
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Writer is how a format is written. Its work has two halves: workers encode batches, and one writer
// for each file takes their bytes in order.
type Writer struct {
	Delimiter     string // the default, if the format has one
	LongDelimiter bool   // a delimiter may be any text, and not only one character
	Header        HeaderRule
	ForExcel      bool // it takes for_excel
	Compressed    bool // by itself
	HasCodecs     bool // and in the way that the layout says
	HoldsRows     bool // an open file keeps megabytes in memory
	BareParts     bool // the files of a folder have no extension

	Encoder func(*Layout) Encoding
	// Open starts a file. What it returns takes whole results of the Encoding, and its Close leaves w open.
	Open func(w io.Writer, l *Layout) (io.WriteCloser, error)
	// OpenReport, if set, starts a file of sheets. A format that has only this has no Encoder and no Open.
	OpenReport func(w io.Writer, r *plan.Report) (ReportWriter, error)
}

// HeaderRule says when a format writes the names of its columns.
type HeaderRule uint8

// The rules for a header.
const (
	NoHeader HeaderRule = iota
	HeaderByDefault
	HeaderOnRequest
	HeaderAlways
)

// Layout is what a file holds, with the defaults of its output filled in.
type Layout struct {
	Title     string // the output's name
	Names     []string
	Types     []column.Type
	Delimiter string
	NullAs    string // for a format that has a Delimiter
	Header    bool
	ForExcel  bool

	Compression plan.Compression // for a format that HasCodecs

	Width int // of the terminal that shows the file, or 0
	Color bool
}

// NamesAsRow returns the header as a row of strings.
func (l *Layout) NamesAsRow() *column.Batch {
	row := column.NewBatch(slices.Repeat([]column.Type{column.StringType}, len(l.Names)))
	row.Len = 1
	for i, name := range l.Names {
		row.Columns[i].AppendString(name)
	}
	return row
}

// Encoding is one worker's half of a format.
type Encoding struct {
	Append func(dst []byte, b *column.Batch) []byte
	Check  func(b *column.Batch) *column.RowError // nil if the format can hold any row
}

// OccursInValues reports whether a delimiter could be part of a number, a date or a bool.
func OccursInValues(delimiter string) bool {
	return strings.ContainsAny(delimiter, "0123456789+-.:TZtruefals")
}

// StartWith starts the file of a format that puts nothing after its rows.
func StartWith(w io.Writer, start []byte) (io.WriteCloser, error) {
	_, err := w.Write(start)
	return unframed{w}, err
}

type unframed struct{ io.Writer }

func (unframed) Close() error { return nil }

// Screen measures text whatever the locale is, so that the same rows give the same bytes.
var Screen = runewidth.Condition{StrictEmojiNeutral: true}
