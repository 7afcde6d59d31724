package output

import (
	"io"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format/jsonrows"
	"mrspec/internal/io/format/markdown"
	"mrspec/internal/io/format/parquet"
	"mrspec/internal/io/format/separated"
	"mrspec/internal/io/format/table"
	"mrspec/internal/io/format/xlsx"
)

// format is a way to write rows. Its work has two halves: workers encode batches, and one writer a file takes their bytes in order.
type format struct {
	name       string
	extensions []string // the first is for a folder's files
	delimiter  string   // the default, if the format has one
	header     headerRule
	compressed bool // by itself

	encoder func(*settings) encoding
	// open starts a file. What it returns takes whole results of the encoding, and its Close leaves w open.
	open func(w io.Writer, s *settings) (io.WriteCloser, error)
}

type headerRule uint8

const (
	noHeader headerRule = iota
	headerByDefault
	headerOnRequest
	headerAlways
)

// encoding is one worker's half of a format.
type encoding struct {
	append func(dst []byte, b *column.Batch) []byte
	check  func(b *column.Batch) *column.RowError // nil if the format can hold any row
}

var formats = []*format{
	{name: "csv", extensions: []string{".csv"}, delimiter: ",", header: headerByDefault, encoder: encodeCSV, open: openCSV},
	{name: "tsv", extensions: []string{".tsv"}, delimiter: "\t", header: headerByDefault, encoder: encodeCSV, open: openCSV},
	{name: "jsonl", extensions: []string{".jsonl", ".ndjson"}, encoder: encodeJSONLines, open: openJSONLines},
	{name: "json", extensions: []string{".json"}, encoder: encodeJSON, open: openJSON},
	{name: "parquet", extensions: []string{".parquet"}, compressed: true, encoder: pack, open: openParquet},
	{name: "xlsx", extensions: []string{".xlsx"}, header: headerByDefault, compressed: true, encoder: pack, open: openWorkbook},
	{name: "markdown", extensions: []string{".md", ".markdown"}, header: headerAlways, encoder: encodeMarkdown, open: openMarkdown},
	{name: "table", header: headerByDefault, encoder: pack, open: openTable},
	{name: "text", extensions: []string{".txt"}, delimiter: "\t", header: headerOnRequest, encoder: encodeText, open: openText},
}

func encodeCSV(s *settings) encoding {
	return encoding{append: separated.NewCSV(s.delimiter, s.ForExcel).Append}
}

func openCSV(w io.Writer, s *settings) (io.WriteCloser, error) {
	var names []string
	if s.header {
		names = s.names
	}
	return startWith(w, separated.NewCSV(s.delimiter, s.ForExcel).AppendStart(nil, names))
}

func encodeText(s *settings) encoding {
	text := separated.NewText(s.names, s.delimiter)
	return encoding{text.Append, text.Check}
}

func openText(w io.Writer, s *settings) (io.WriteCloser, error) {
	if !s.header {
		return unframed{w}, nil
	}
	return startWith(w, encodeText(s).append(nil, s.namesAsRow()))
}

func encodeJSONLines(s *settings) encoding {
	return encoding{append: jsonrows.NewLineEncoder(s.names).Append}
}

func openJSONLines(w io.Writer, _ *settings) (io.WriteCloser, error) { return unframed{w}, nil }

func encodeJSON(s *settings) encoding {
	return encoding{append: jsonrows.NewElementEncoder(s.names).Append}
}

func openJSON(w io.Writer, _ *settings) (io.WriteCloser, error) {
	return jsonrows.NewArrayWriter(w), nil
}

func encodeMarkdown(*settings) encoding { return encoding{append: markdown.AppendRows} }

func openMarkdown(w io.Writer, s *settings) (io.WriteCloser, error) {
	return startWith(w, markdown.AppendHeader(nil, s.names, s.types))
}

func openTable(w io.Writer, s *settings) (io.WriteCloser, error) {
	options := table.Options{Width: s.screen.width, Color: s.screen.color, NoHeader: !s.header}
	return unpack(table.NewWriter(w, s.names, s.types, options), s), nil
}

func openParquet(w io.Writer, s *settings) (io.WriteCloser, error) {
	return unpack(parquet.NewWriter(w, s.names, s.types), s), nil
}

func openWorkbook(w io.Writer, s *settings) (io.WriteCloser, error) {
	book, err := xlsx.NewWriter(w, s.Name, s.names, s.header)
	return unpack(book, s), err
}

// unframed is the file of a format that puts nothing after its rows.
type unframed struct{ io.Writer }

func (unframed) Close() error { return nil }

func startWith(w io.Writer, start []byte) (io.WriteCloser, error) {
	_, err := w.Write(start)
	return unframed{w}, err
}

// batchWriter is a format in which a row's bytes depend on other rows, so that workers can only pack batches for it.
type batchWriter interface {
	Write(*column.Batch) error
	Close() error
}

func pack(*settings) encoding { return encoding{append: column.Pack} }

type unpacker struct {
	batchWriter
	batch *column.Batch
}

func unpack(w batchWriter, s *settings) io.WriteCloser {
	return unpacker{w, column.NewBatch(s.types)}
}

func (u unpacker) Write(packed []byte) (int, error) {
	for rest := packed; len(rest) > 0; {
		rest = column.Unpack(u.batch, rest)
		if err := u.batchWriter.Write(u.batch); err != nil {
			return 0, err
		}
	}
	return len(packed), nil
}
