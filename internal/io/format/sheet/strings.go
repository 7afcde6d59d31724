package sheet

import "slices"

// Strings is a workbook's table of shared strings, which cells refer to by number.
type Strings struct {
	data []byte
	ends []int
}

// Reserve makes room for so many bytes of text, so that the table is not held twice while it grows.
func (s *Strings) Reserve(bytes int) { s.data = slices.Grow(s.data, bytes) }

// Add copies the next string into the table.
func (s *Strings) Add(text []byte) {
	s.data = append(s.data, text...)
	s.ends = append(s.ends, len(s.data))
}

// Cell returns a cell that holds one of the strings.
func (s *Strings) Cell(index int) (Cell, error) {
	if index < 0 || index >= len(s.ends) {
		return Cell{}, Damaged("a cell refers to shared string %d, of %d", index+1, len(s.ends))
	}
	start := 0
	if index > 0 {
		start = s.ends[index-1]
	}
	return Cell{Kind: Text, Text: s.data[start:s.ends[index]]}, nil
}
