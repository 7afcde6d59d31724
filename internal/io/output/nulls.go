package output

import (
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
)

func (s *settings) checkNullAs(complain complaint) {
	switch {
	case s.NullAs == "":
	case !isDelimited(s.format.Writer):
		s.onlyFor("null_as", isDelimited, complain)
	case strings.ContainsAny(s.NullAs, "\"\r\n") || strings.Contains(s.NullAs, s.delimiter):
		complain("null_as cannot hold the delimiter, a quote or a newline")
	}
}

// newEncoding returns one worker's half of the output's format.
func (s *settings) newEncoding() format.Encoding {
	plain := s.format.Writer.Encoder(s.layout())
	if s.NullAs == "" {
		return plain
	}
	marker := nullMarker{text: s.NullAs, names: s.names}
	for range s.types {
		marker.cells.Columns = append(marker.cells.Columns, column.NewVector(column.StringType))
	}
	return format.Encoding{
		Append: func(dst []byte, b *column.Batch) []byte { return plain.Append(dst, marker.mark(b)) },
		Check: func(b *column.Batch) *column.RowError {
			clash := marker.findClash(b)
			if plain.Check == nil {
				return clash
			}
			if failure := plain.Check(b); failure != nil && (clash == nil || failure.Row < clash.Row) {
				return failure
			}
			return clash
		},
	}
}

// nullMarker puts a text in the place of each null.
type nullMarker struct {
	text    string
	names   []string
	cells   column.Batch
	scratch []byte
}

// mark returns the cells of b as strings, none of them null.
func (m *nullMarker) mark(b *column.Batch) *column.Batch {
	m.cells.Len = b.Len
	for i, v := range b.Columns {
		cells := m.cells.Columns[i]
		cells.Reset()
		for row := range b.Len {
			if v.IsNull(row) {
				cells.AppendString(m.text)
				continue
			}
			m.scratch = column.AppendText(m.scratch[:0], v, row)
			cells.AppendBytes(m.scratch)
		}
	}
	return &m.cells
}

// findClash finds the first value that would read back as null.
func (m *nullMarker) findClash(b *column.Batch) *column.RowError {
	for row := range b.Len {
		for i, v := range b.Columns {
			m.scratch = column.AppendText(m.scratch[:0], v, row)
			if string(m.scratch) == m.text {
				return &column.RowError{Row: row, Err: fmt.Errorf("column %s holds %s, which null_as writes for null; choose a null_as that is no value",
					diag.Quote(m.names[i]), diag.Quote(m.text))}
			}
		}
	}
	return nil
}
