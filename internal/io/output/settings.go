package output

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/database"
	"mrspec/internal/io/format"
	"mrspec/internal/io/formats"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/plan"
)

// settings is an output with its defaults filled in.
type settings struct {
	*plan.Output
	format      *format.Format
	compression plan.Compression // as the job or the path says
	delimiter   string
	header      bool
	folder      bool
	scope       commit.Scope // of Replace.Fixed
	screen      screen

	written, partitions []int // places in the layout
	names               []string
	types               []column.Type // of the written columns
}

// screen is the terminal that an output goes to. Its width is 0 if there is none.
type screen struct {
	width int
	color bool
}

// Check reports the options of o that do not fit together, as a diag.List. It touches no file.
func Check(o *plan.Output) error {
	if o.Database != nil {
		return checkTable(o)
	}
	var mistakes diag.List
	resolve(o, screen{}, &mistakes)
	return mistakes.Err()
}

type complaint func(format string, args ...any)

func resolve(o *plan.Output, terminal screen, mistakes *diag.List) *settings {
	complain := func(format string, args ...any) {
		mistakes.Addf(o.Path.Pos, "output %s: "+format, append([]any{diag.Quote(o.Name)}, args...)...)
	}
	s := &settings{Output: o, scope: scopeOf(o.Replace.Fixed), folder: isFolder(o.Path)}
	if o.Path.Text == storage.Standard {
		s.screen = terminal
	}
	storage.CheckPlace(o.Path, mistakes)
	s.chooseColumns(complain, mistakes)
	s.checkFolder(complain, mistakes)
	s.chooseFormat(complain)
	if s.format != nil {
		s.chooseDelimiter(complain)
		s.chooseHeader(complain)
		s.checkNullAs(complain)
		s.checkReport(complain)
	}
	before := len(*mistakes)
	if columns := s.checkPivot(mistakes); s.Sheet != nil && len(*mistakes) == before {
		settleSheet(o, columns, o.Pivot == nil, mistakes)
	}
	return s
}

func isFolder(p plan.Path) bool { return strings.HasSuffix(filepath.ToSlash(p.Text), "/") }

func (s *settings) chooseColumns(complain complaint, mistakes *diag.List) {
	names := s.Table.Columns.Names()
	for _, name := range s.PartitionBy {
		switch i := slices.Index(names, name); {
		case i < 0:
			mistakes.Addf(s.At("partition_by", name), "%s has no column %s%s", diag.Quote(s.Table.Name), diag.Quote(name), diag.Suggest(name, names))
		case slices.Contains(s.partitions, i):
			complain("partition_by names %s twice", diag.Quote(name))
		default:
			s.partitions = append(s.partitions, i)
		}
	}
	for i, c := range s.Table.Columns {
		if !slices.Contains(s.partitions, i) {
			s.written, s.names, s.types = append(s.written, i), append(s.names, c.Name), append(s.types, c.Type)
		}
	}
	if len(s.written) == 0 && len(s.partitions) > 0 {
		complain("partition_by leaves no column for the files; partition by fewer columns, or add one")
	}
}

func (s *settings) checkFolder(complain complaint, mistakes *diag.List) {
	switch {
	case !s.folder && len(s.PartitionBy) > 0:
		complain("partition_by needs a folder; end the path with /")
	case !s.folder && s.Parts > 1:
		complain("parts needs a folder; end the path with /")
	case s.Parts > 1 && len(s.Table.Key) == 0:
		mistakes.Addf(s.At("parts", ""), "rows go to parts by their key, but %s has none; give its map a key (a loop needs a step after it for that), or leave parts out", diag.Quote(s.Table.Name))
	case s.Parts > maxFiles:
		complain("parts is at most %d", maxFiles)
	}
	if s.Replace.Mode.Partial() && len(s.PartitionBy) == 0 {
		mistakes.Addf(s.At("replace", ""), "to replace only some partitions, an output needs partition_by")
	}
}

func (s *settings) chooseFormat(complain complaint) {
	compression, file := compressionOfName(strings.ToLower(s.Path.Text))
	switch extension := path.Ext(file); {
	case slices.Contains(unwritten, extension) || promises[extension] != "":
		complain("cannot write %s; end the path with .gz or .zst", extension)
		return
	case extension == ".xls":
		complain("cannot write .xls; end the path with .xlsx")
		return
	}
	name := s.Format
	switch {
	case s.screen.width > 0 && s.Delimiter == "" && !s.ForExcel:
		name = cmp.Or(name, "table")
	case s.Path.Text == storage.Standard || s.Path.Text == "/dev/null" || s.Path.Text == "/dev/stdout":
		name = cmp.Or(name, "csv")
	case s.folder:
		name = cmp.Or(name, "text")
	}
	names := formats.Names(formats.Writable)
	for _, f := range formats.Writable {
		if f.Name == name || name == "" && slices.Contains(f.Extensions, path.Ext(file)) {
			s.format = f
		}
	}
	switch {
	case s.format == nil && name == "" && database.IsAddress(s.Path.Text):
		complain("%s is named like a database, but a file is written here; end the path with an extension such as .csv, or for a table give an output database and table in place of path", diag.Quote(s.Path.Text))
	case s.format == nil && name == "":
		complain("the path %s does not say which format to write; end it with an extension such as .csv, or with / for a folder, or set format to one of %s",
			diag.Quote(s.Path.Text), diag.Choices(names))
	case s.format == nil:
		complain("unknown format %s%s", diag.Quote(name), diag.Suggest(name, names))
	case s.format.Writer.Compressed && s.screen.width > 0:
		complain("%s is not for a terminal; write it to a file with -o", s.format.Name)
	case s.ForExcel && !s.format.Writer.ForExcel:
		s.onlyFor("for_excel", func(w *format.Writer) bool { return w.ForExcel }, complain)
	default:
		s.chooseCompression(compression, file, complain)
	}
}

// onlyFor complains of a key that needs an ability which the output's format lacks.
func (s *settings) onlyFor(key string, ability func(*format.Writer) bool, complain complaint) {
	complain("%s is only for %s, and the format is %s", key, formats.WrittenWith(ability), s.format.Name)
}

func isDelimited(w *format.Writer) bool { return w.Delimiter != "" }

func (s *settings) chooseDelimiter(complain complaint) {
	s.delimiter = cmp.Or(s.Delimiter, s.format.Writer.Delimiter)
	switch {
	case s.Delimiter == "":
	case !isDelimited(s.format.Writer):
		s.onlyFor("delimiter", isDelimited, complain)
	case s.Delimiter == `\t`:
		complain(`for a tab, write the delimiter in double quotes: "\t"`)
	case strings.ContainsAny(s.Delimiter, "\r\n"):
		complain("the delimiter cannot hold a newline")
	case !s.format.Writer.LongDelimiter && (utf8.RuneCountInString(s.Delimiter) > 1 || s.Delimiter == `"`):
		complain("the delimiter of %s is one character, and not the quote; format: text allows %s", s.format.Name, diag.Quote(s.Delimiter))
	}
}

func (s *settings) chooseHeader(complain complaint) {
	rule := s.format.Writer.Header
	s.header = rule == format.HeaderByDefault
	if s.Header == nil && s.Pivot != nil && rule == format.HeaderOnRequest {
		complain("only a header tells which of a pivot's columns is which, and %s has none; use the format csv, or set header: true", s.format.Name)
	}
	if s.Header == nil {
		return
	}
	s.header = *s.Header
	switch {
	case s.header && rule == format.NoHeader:
		complain("%s has no header row; leave out header", s.format.Name)
	case !s.header && rule == format.HeaderAlways:
		complain("%s cannot do without its header row; leave out header", s.format.Name)
	case s.header && rule == format.HeaderOnRequest:
		layout := s.layout()
		if failure := s.format.Writer.Encoder(layout).Check(layout.NamesAsRow()); failure != nil {
			complain("in the header, %v", failure.Err)
		}
	}
}

// routed reports whether rows go to more than one file.
func (s *settings) routed() bool { return s.Parts > 1 || len(s.partitions) > 0 }

func (s *settings) failure(err error) error { return failureOf(s.Output, err) }

// outputError is an error that names its output already.
type outputError struct{ error }

func (e outputError) Unwrap() error { return e.error }

func failureOf(o *plan.Output, err error) error {
	if _, named := errors.AsType[outputError](err); named || err == nil {
		return err
	}
	return outputError{fmt.Errorf("output %s: %w", diag.Quote(o.Name), err)}
}

// WriterOf returns how an output's format is written, or nil if that is a mistake.
func WriterOf(o *plan.Output) *format.Writer {
	s := &settings{Output: o, folder: isFolder(o.Path)}
	s.chooseFormat(func(string, ...any) {})
	if s.format == nil {
		return nil
	}
	return s.format.Writer
}

// layout returns what the output's format needs to know of it.
func (s *settings) layout() *format.Layout {
	return &format.Layout{
		Title: s.Name, Names: s.names, Types: s.types,
		Delimiter: s.delimiter, NullAs: s.NullAs, Header: s.header, ForExcel: s.ForExcel, Compression: s.compression,
		Width: s.screen.width, Color: s.screen.color,
	}
}
