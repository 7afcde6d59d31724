package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// sheetReader turns the rows of one sheet into batches.
type sheetReader struct {
	src   *source.File // its path names the sheet too, if the workbook has several
	name  string
	rows  Rows
	top   []Row // copies of the first rows
	ended bool

	// Set once the header is found.
	table   *header.Table
	width   int // the most cells that a row may have
	parsers []decode.TypedParser
	labels  labels
	body    *body

	text []byte
}

// openSheet reads the top of a sheet. It returns nil if the sheet has no rows.
func openSheet(src *source.File, book Book, index int) (*sheetReader, error) {
	named := *src
	s := &sheetReader{src: &named, name: book.Sheets()[index]}
	if len(book.Sheets()) > 1 {
		named.Info.Path += ", sheet " + diag.Quote(s.name)
	}
	err := s.src.Guard(func() (err error) {
		s.rows, err = book.Rows(index)
		for err == nil && len(s.top) < header.HeaderRows+header.SampleRows {
			var row Row
			row, err = s.read()
			if err == nil {
				s.top = append(s.top, cloneRow(row))
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	if err != nil || len(s.top) == 0 {
		return nil, err
	}
	return s, nil
}

func cloneRow(row Row) Row {
	row.Cells = slices.Clone(row.Cells)
	for i := range row.Cells {
		row.Cells[i].Text = bytes.Clone(row.Cells[i].Text)
	}
	return row
}

// read returns the sheet's next row that is neither skipped nor a comment.
func (s *sheetReader) read() (Row, error) {
	for in := s.src.Input; ; {
		row, err := s.rows.Next()
		if err != nil || row.Number > in.Skip.Top && (in.Comment == "" || !bytes.HasPrefix(row.Cells[0].Text, []byte(in.Comment))) {
			return row, err
		}
	}
}

// topRows shows the first rows as they would stand in a text file.
func (s *sheetReader) topRows() header.TopRows {
	texts := make([][]string, len(s.top))
	wide := 0
	for i, row := range s.top {
		texts[i] = cellTexts(row)
		wide += min(len(row.Cells)-1, 1)
	}
	// A row's last cells are missing if they are empty, so it is as wide as any below it.
	// But one stray note beside a single column does not make a table.
	for i := len(texts) - 2; i >= 0 && (wide > 1 || !header.HasHeader(s.src.Input)); i-- {
		texts[i] = append(texts[i], make([]string, max(len(texts[i+1])-len(texts[i]), 0))...)
	}
	if header.HasHeader(s.src.Input) && !s.src.Input.Declared {
		blankIndentedTitles(texts)
	}
	return func(row int) [][]string {
		if row >= len(texts) {
			return nil
		}
		return texts[row : row+1]
	}
}

// blankIndentedTitles hides the titles of a table that leaves the sheet's first columns empty.
func blankIndentedTitles(rows [][]string) {
	filled := func(text string) bool { return strings.TrimSpace(text) != "" }
	margin := header.MaxColumns
	for _, cells := range rows {
		if first := slices.IndexFunc(cells, filled); first >= 0 {
			margin = min(margin, first)
		}
	}
	isWide := func(cells []string) bool { return header.FilledWidth(cells) > margin+1 }
	if header := slices.IndexFunc(rows, isWide); margin > 0 && header > 0 && slices.ContainsFunc(rows[header+1:], isWide) {
		for _, title := range rows[:header] {
			clear(title)
		}
	}
}

// start finds the header and drops the rows down to it.
func (s *sheetReader) start() (err error) {
	s.table, err = header.Find(s.src, s.topRows())
	if err != nil || s.table == nil {
		return err
	}
	s.body = newBody(s.src, s.table, s.top, s.read)
	switch in := s.src.Input; {
	case !in.Declared || in.Rest:
		s.width = len(s.table.Names)
		if s.table.Header < 0 {
			s.width = slices.Max(append([]int{0}, s.table.Stored...)) + 1
		}
	case s.table.Header < 0 && !slices.ContainsFunc(s.src.Stored, func(f plan.Field) bool { return f.Number > 0 }):
		s.width = len(s.src.Stored)
	default: // cells cannot slip into another column, so a note beside the table does no harm
		s.width = header.MaxColumns
	}
	s.labels = labels{rows: s.rows, latest: make([]label, len(s.src.Fields))}
	s.parsers = make([]decode.TypedParser, len(s.src.Fields))
	for i := 0; i < len(s.parsers) && err == nil; i++ {
		s.parsers[i], err = decode.NewTypedParser(s.src.Input, s.src.Fields[i])
	}
	return err
}

// fill gives r, whose cells have the fields' types, the sheet's next rows.
func (s *sheetReader) fill(r *decode.Rows) error {
	if s.table == nil {
		if err := s.start(); err != nil || s.table == nil {
			s.ended = true
			return err
		}
	}
	badRows := map[int][]byte{}
	r.Sheet, r.Text = source.ValidText(s.name), func(row int) []byte { return badRows[row] }
	err := s.src.Guard(func() error {
		for size := 0; len(r.Lines) < column.BatchRows && size < maxBatchText; {
			row, err := s.body.next()
			if errors.Is(err, io.EOF) {
				s.ended = true
				return nil
			}
			if err != nil {
				return err
			}
			faults := len(r.Faults)
			added, err := s.appendRow(r, row)
			if err != nil {
				r.Faults = r.Faults[:faults] // the row is not delivered
				return err
			}
			size += added
			if len(r.Faults) > faults {
				badRows[len(r.Lines)] = rowText(row)
				if s.src.Input.Sheet == "*" {
					r.Faults[faults].Reason += " (sheet " + diag.Quote(s.name) + ")"
				}
			}
			r.Lines = append(r.Lines, int64(row.Number))
		}
		return nil
	})
	if err == nil && s.ended {
		return s.body.refuseTotal()
	}
	return err
}

// maxBatchText ends a batch early, since a small file can repeat a long shared string in every cell.
const maxBatchText = 1 << 20

// appendRow adds a row's cells and faults to r, and returns how much text that was.
func (s *sheetReader) appendRow(r *decode.Rows, row Row) (size int, err error) {
	if len(row.Cells) > s.width {
		r.Faults = append(r.Faults, decode.Fault{Row: len(r.Lines), Reason: fmt.Sprintf(
			"expected %s, but column %d is filled; choose the ones to read with fields and column", english.Plural(s.width, "column", ""), len(row.Cells))})
	}
	for i, place := range s.table.Cells {
		c, err := s.cellOf(row, i, place)
		if err != nil {
			return 0, err
		}
		if err := s.appendCell(r.Cells[i], c, s.parsers[i]); err != nil {
			r.Cells[i].AppendNull()
			fault := decode.CellFault(len(r.Lines), s.src.Fields[i], s.text, err)
			if c.Kind == Uncomputed { // there is no text to show
				fault.Reason, fault.Cell = err.Error(), ""
			}
			r.Faults = append(r.Faults, fault)
		}
		size += len(c.Text)
	}
	return size, nil
}

// cellOf returns a field's cell, which is in the column at place, or nowhere if that is negative.
func (s *sheetReader) cellOf(row Row, field, place int) (Cell, error) {
	switch {
	case place < 0:
		return Cell{}, nil
	case place >= len(row.Cells) || row.Cells[place].Kind == Empty:
		return s.labels.covering(field, place, row.Number)
	case s.table.Header >= 0:
		s.labels.note(field, row.Cells[place], row.Number, s.src.Fields[field])
	}
	return row.Cells[place], nil
}

var (
	errCellText   = errors.New("the cell's text is not valid in the workbook's encoding")
	errCellError  = errors.New("the cell holds an error")
	errPercent    = errors.New("the cell holds a number, and a workbook stores 12.5% as 0.125; leave out the unit, and multiply by 100 in a step")
	errUncomputed = errors.New("the cell's formula has no stored result; open the workbook in a spreadsheet program, recalculate it and save it")
)

func (s *sheetReader) appendCell(out *column.Vector, c Cell, parser decode.TypedParser) error {
	nulls, stored := s.src.Input.Nulls, column.StringType
	switch c.Kind {
	case Number:
		stored = column.FloatType
	case Date:
		stored = column.TimestampType
	case Uncomputed:
		return errUncomputed
	}
	exact := stored == column.FloatType && out.Type == column.FloatType
	s.text = s.text[:0]
	if !exact || len(nulls) > 0 {
		s.text = c.AppendText(s.text)
	}
	if trim := s.src.Input.Trim; trim != nil && *trim {
		s.text = bytes.Trim(s.text, " ")
	}
	switch {
	case len(s.text) == 0 && !exact, decode.IsNull(s.text, nulls), c.Kind == Error && string(c.Text) == "#N/A":
		out.AppendNull()
	case c.Kind == Error && out.Type != column.StringType:
		return errCellError
	case c.Kind == Error && parser.Field.Declared: // an undeclared column may yet be converted, so it keeps the error's text
		out.AppendNull()
	case c.Kind == Number && parser.Field.Unit == "%":
		return errPercent
	case exact:
		out.AppendFloat(c.Value)
	case !utf8.Valid(s.text):
		return errCellText
	default:
		return parser.From(stored).Append(out, s.text)
	}
	return nil
}

// rowText shows a bad row with tabs between its cells, as a spreadsheet copies it.
func rowText(row Row) []byte {
	var text []byte
	for _, c := range row.Cells {
		text = append(c.AppendText(text), '\t')
	}
	return text[:len(text)-1]
}
