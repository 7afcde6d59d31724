package output

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
)

// escaper spells out the control characters in what goes to a terminal, but for tabs and line ends.
// It passes on whole lines, so that no character is cut in two.
type escaper struct {
	terminal io.Writer
	begun    []byte // a line without its end
}

func (e *escaper) Write(text []byte) (int, error) {
	end := bytes.LastIndexByte(text, '\n') + 1
	if end == 0 {
		e.begun = append(e.begun, text...)
		return len(text), nil
	}
	lines := slices.Concat(e.begun, text[:end])
	e.begun = append(e.begun[:0], text[end:]...)
	return len(text), e.show(string(lines))
}

func (e *escaper) Close() error { return e.show(string(e.begun)) }

func (e *escaper) show(text string) error {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = diag.Escape(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	_, err := io.WriteString(e.terminal, strings.Join(lines, "\n"))
	return err
}
