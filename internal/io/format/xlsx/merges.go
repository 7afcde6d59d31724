package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"mrspec/internal/io/format/sheet"
)

// Merges unpacks the sheet a second time, because its merged ranges stand after its rows.
func (s *rows) Merges() (*sheet.Merges, error) {
	part, err := s.book.open(s.path, sheet.MaxUnpackedSize)
	if err != nil {
		return nil, err
	}
	rest := bufio.NewReaderSize(part, 64<<10)
	if err := skipTo(rest, []byte("mergeCells")); err != nil {
		return nil, sheet.Damaged("%v", err)
	}
	merges, tags := &sheet.Merges{}, newScanner(rest)
	for tags.next() {
		if !tags.starts("mergeCell") {
			continue
		}
		for name, value := tags.attribute(); name != nil; name, value = tags.attribute() {
			if string(name) != "ref" {
				continue
			}
			from, to, _ := bytes.Cut(value, []byte(":"))
			if err := merges.Add(columnOf(from), rowOf(from), rowOf(to), sheet.HeldLimit()); err != nil {
				return nil, err
			}
		}
	}
	return merges, tags.err
}

// skipTo drops what comes before a word, or everything. It is much quicker than walking the tags.
func skipTo(r *bufio.Reader, word []byte) error {
	for {
		window, err := r.Peek(r.Size())
		at := bytes.Index(window, word)
		switch {
		case at >= 0:
			_, err = r.Discard(at)
			return err
		case errors.Is(err, io.EOF):
			_, err = r.Discard(len(window))
			return err
		case err != nil:
			return err
		}
		_, _ = r.Discard(len(window) - len(word)) // the word may begin in what is kept
	}
}

// rowOf returns the row of a place such as AB12.
func rowOf(place []byte) int {
	n := 0
	for _, c := range place {
		if c >= '0' && c <= '9' && n <= MaxRows {
			n = n*10 + int(c-'0')
		}
	}
	return n
}
