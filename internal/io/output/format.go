package output

import "mrspec/internal/io/format"

// layout returns what the output's format needs to know of it.
func (s *settings) layout() *format.Layout {
	return &format.Layout{
		Title: s.Name, Names: s.names, Types: s.types,
		Delimiter: s.delimiter, Header: s.header, ForExcel: s.ForExcel, Compression: s.compression,
		Width: s.screen.width, Color: s.screen.color,
	}
}
