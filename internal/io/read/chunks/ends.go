package chunks

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/total"
)

// tailSize is how much text at the end of a file may hold the rows that skip drops there.
const tailSize = 256 << 10

// ends finds the rows at both ends of a text that are no data.
type ends struct {
	text    *textfile.Text
	scanner delimited.Scanner
	check   func(tableEnd) error // may be nil
}

// tableEnd is the bottom of a table.
type tableEnd struct {
	last, atHand []byte // the last rows that stay, and as many of those as have been read
	isAll        bool   // atHand starts with the first row
	dropped      []byte // by skip
}

// counts reports whether a line starts a row that skip counts.
func (e *ends) counts(line []byte) bool {
	blank := " \t\r\n" + e.scanner.Delimiter
	if e.scanner.Quote != 0 {
		blank += string(rune(e.scanner.Quote))
	}
	return len(bytes.TrimLeft(line, blank)) > 0 && !textfile.IsComment(line, e.text.Src.Input.Comment)
}

// dropUnderHeader consumes the rows that skip names.
func (e *ends) dropUnderHeader() error {
	t := e.text
	for left := t.Src.Input.Skip.UnderHeader; left > 0; {
		end := 0
		for quoted := false; quoted || end == 0; {
			next, err := t.LineEnd(end)
			if err != nil && quoted && errors.Is(err, io.EOF) {
				return t.UnclosedQuote(t.Line)
			}
			if err != nil {
				return textfile.IgnoreEOF(err)
			}
			quoted, end = e.scanner.Summarize(t.Head[end:next], quoted).Quoted, next
		}
		if e.counts(t.Head[:end]) {
			t.Header = t.Header.WithRowUnder(t.Head[:end])
			left--
		}
		t.Consume(end)
	}
	return nil
}

func (e *ends) looksAtTail() bool { return e.check != nil || e.text.Src.Input.Skip.Bottom > 0 }

// settle returns how much of the end of the data stays. If tail is not all of it, it may start anywhere in a line.
func (e *ends) settle(tail []byte, isAll bool) (int, error) {
	bottom, from := e.text.Src.Input.Skip.Bottom, 0
	if !isAll {
		from = bytes.IndexByte(tail, '\n') + 1
	}
	first := from
	if bottom == 0 {
		from = e.lastLines(tail, from)
	}
	starts, open := e.rowStarts(tail, from, false)
	if !isAll && e.scanner.Quote != 0 && bytes.IndexByte(tail[from:], e.scanner.Quote) >= 0 {
		// The tail may start inside quotes. The wrong guess leaves one open, or text after closing ones.
		others, othersOpen := e.rowStarts(tail, from, true)
		if !othersOpen && len(others) > bottom && (open || e.strays(tail, others) < e.strays(tail, starts)) {
			starts = others
		}
	}
	starts = append(starts, len(tail))
	if bottom >= len(starts) && !isAll {
		return 0, e.text.Src.Errorf("the rows that skip drops at the bottom are longer than the limit of %d KiB", tailSize>>10)
	}
	staying := max(len(starts)-1-bottom, 0)
	end := starts[staying]
	if e.check == nil {
		return end, nil
	}
	return end, e.check(tableEnd{tail[starts[max(staying-total.LastRows, 0)]:end], tail[first:end], isAll, tail[end:]})
}

// lastLines returns where the lines start that could be a total and its notes.
// If a row among them may go on over several lines, it returns from.
func (e *ends) lastLines(tail []byte, from int) int {
	start := len(tail)
	for left := total.LastRows; left > 0 && start > from; {
		end := start
		start = bytes.LastIndexByte(tail[:end-1], '\n') + 1
		if e.scanner.Quote != 0 && bytes.Count(tail[start:end], []byte{e.scanner.Quote})%2 == 1 || e.hasEscape(tail[max(start-2, from):end]) {
			return from
		}
		if e.counts(tail[start:end]) {
			left--
		}
	}
	return start
}

func (e *ends) hasEscape(text []byte) bool {
	return e.scanner.Escape != 0 && bytes.IndexByte(text, e.scanner.Escape) >= 0
}

// rowStarts returns where the rows that count begin if from is inside quotes or not, and whether a quote stays open.
func (e *ends) rowStarts(tail []byte, from int, quoted bool) (starts []int, open bool) {
	for line := range bytes.Lines(tail[from:]) {
		if !quoted && e.counts(line) {
			starts = append(starts, from)
		}
		from += len(line)
		if line[len(line)-1] != '\n' {
			line = append(slices.Clip(line), '\n')
		}
		quoted = e.scanner.Summarize(line, quoted).Quoted
	}
	return starts, quoted
}

// strays counts the closing quotes that text follows, in the rows of tail but the last.
func (e *ends) strays(tail []byte, starts []int) int {
	if len(starts) < 2 {
		return 0
	}
	cutter := delimited.Cutter{Scanner: delimited.Scanner{Dialect: e.scanner.Dialect}}
	return cutter.CountStrays(tail[starts[0]:starts[len(starts)-1]])
}

// settleAt returns where the data ends in a file that can be read in any order.
func (e *ends) settleAt() (int64, error) {
	t, size := e.text, e.text.Src.Info.Size
	window := int64(textfile.HeadSize) // spares a folder of small files from being read twice
	if t.Src.Input.Skip.Bottom > 0 {
		window = tailSize
	}
	for ; ; window = tailSize {
		from := max(size-window, t.Offset)
		tail := make([]byte, size-from)
		if n, err := t.At.ReadAt(tail, from); n < len(tail) {
			return 0, cmp.Or(textfile.IgnoreEOF(err), t.Src.Changed())
		}
		if blank := e.blankEnd(tail); blank > tailSize/2 {
			size -= int64(blank) // a spreadsheet may save a million empty rows
			continue
		}
		if from == t.Offset || window == tailSize || e.lastLines(tail, 0) > 0 {
			kept, err := e.settle(tail, from == t.Offset)
			if t.Src.Input.Skip.Bottom == 0 {
				return t.Src.Info.Size, err
			}
			return from + int64(kept), err
		}
	}
}

// blankEnd returns the length of the whole lines at the end of tail that do not count.
func (e *ends) blankEnd(tail []byte) int {
	end := len(tail)
	for end > 0 {
		start := bytes.LastIndexByte(tail[:end-1], '\n') + 1
		if start == 0 || e.counts(tail[start:end]) || bytes.IndexByte(tail[start:end], e.scanner.Quote) >= 0 {
			break
		}
		end = start
	}
	return len(tail) - end
}

// holdBack reads a text that can only be read in order, and keeps its tail back until it has seen the end.
type holdBack struct {
	ends   *ends
	buffer []byte
	given  int   // how much of buffer has been read
	begun  bool  // buffer no longer starts with the first row
	err    error // what follows buffer
}

// heldSize is how long a text may be for holdBack to have all of it at once.
const heldSize = 4 * tailSize

func (h *holdBack) Read(p []byte) (int, error) {
	for h.err == nil && len(h.buffer)-h.given <= tailSize || h.err == nil && !h.begun && len(h.buffer) < heldSize {
		h.fill()
	}
	ready := h.buffer[h.given:]
	if h.err == nil {
		ready = ready[:len(ready)-tailSize]
	} else if len(ready) == 0 {
		return 0, h.err
	}
	n := copy(p, ready)
	h.given, h.begun = h.given+n, true
	return n, nil
}

func (h *holdBack) fill() {
	held := copy(h.buffer, h.buffer[h.given:])
	size := min(max(4*held, 2*textfile.HeadSize), heldSize)
	h.buffer, h.given = slices.Grow(h.buffer[:held], size-held), 0
	n, err := textfile.ReadFull(h.ends.text, h.buffer[held:size])
	h.buffer, h.err = h.buffer[:held+n], err
	if !errors.Is(err, io.EOF) {
		return
	}
	kept, err := h.ends.settle(h.buffer, !h.begun)
	if err != nil {
		kept, h.err = bytes.LastIndexByte(h.buffer, '\n')+1, err
	}
	h.buffer = h.buffer[:kept]
}
