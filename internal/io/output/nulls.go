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

// newEncoding returns one worker's half of the output's format, whose Check also refuses the text of null_as.
func (s *settings) newEncoding() format.Encoding {
	plain := s.format.Writer.Encoder(s.layout())
	if s.NullAs == "" {
		return plain
	}
	return format.Encoding{Append: plain.Append, Check: func(b *column.Batch) *column.RowError {
		clash := s.findNullAs(b)
		if plain.Check == nil {
			return clash
		}
		if failure := plain.Check(b); failure != nil && (clash == nil || failure.Row < clash.Row) {
			return failure
		}
		return clash
	}}
}

// findNullAs finds the first value that would read back as null.
func (s *settings) findNullAs(b *column.Batch) *column.RowError {
	var text []byte
	for row := range b.Len {
		for i, v := range b.Columns {
			text = column.AppendText(text[:0], v, row)
			if string(text) == s.NullAs {
				return &column.RowError{Row: row, Err: fmt.Errorf("column %s holds %s, which null_as writes for null; choose a null_as that is no value",
					diag.Quote(s.names[i]), diag.Quote(s.NullAs))}
			}
		}
	}
	return nil
}
