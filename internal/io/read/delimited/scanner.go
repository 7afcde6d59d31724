// Package delimited cuts CSV and its relatives into records and cells.
//
// The rules are those of RFC 4180, except that a quote inside an unquoted cell is text. All text given
// to a Scanner is whole lines, so the only state between two pieces is whether a quote is open.
package delimited

import (
	"bytes"
	"math/bits"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/scan"
)

// Dialect says how a file is written. In the zero Dialect every line is a record.
type Dialect struct {
	Delimiter string // holds no quote and no line end
	Quote     byte   // 0 if nothing is quoted
	Escape    byte   // 0 if nothing is escaped
	Comment   string // starts a line that is no record
	Trim      bool   // spaces around a cell are no part of it, so a quote may open after them
}

// Scanner holds the buffers for one worker. Its Dialect may be changed between calls.
type Scanner struct {
	Dialect

	// After mark: masks of the record ends, of the last byte of each delimiter that is not quoted,
	// and of the quotes that open and close.
	ends, delimiters, opening, closing []uint64
	comments, escaped                  []uint64
	wraps                              []uint64 // the line feeds inside a record
}

// Summary says where the records end in some lines.
type Summary struct {
	First, Last int  // how many bytes there are up to the end of the first and of the last record; 0 if none ends
	Lines       int  // how many lines there are up to Last
	Quoted      bool // the lines end inside quotes, or in an escaped line feed
}

// summaryWindow is how much text is summarized at a time, so that it stays in the cache.
const summaryWindow = 32 << 10

// Summarize finds the record ends of whole lines, which start inside quotes if quoted.
// It is several times as fast as cutting them.
func (s *Scanner) Summarize(lines []byte, quoted bool) Summary {
	sum := Summary{Quoted: quoted}
	for done := 0; done < len(lines); {
		window := scan.Lines(lines[done:], summaryWindow)
		first, last := 0, 0
		if s.Escape != 0 || s.Quote != 0 && bytes.IndexByte(window, s.Quote) >= 0 {
			sum.Quoted = s.mark(window, sum.Quoted)
			first, last = bounds(s.ends)
		} else if !sum.Quoted {
			first, last = bytes.IndexByte(window, '\n')+1, len(window)
		}
		if last > 0 {
			if sum.First == 0 {
				sum.First = done + first
			}
			sum.Lines += bytes.Count(lines[sum.Last:done+last], []byte{'\n'})
			sum.Last = done + last
		}
		done += len(window)
	}
	return sum
}

// bounds returns the places after the first and the last bit, or zeros.
func bounds(masks []uint64) (first, last int) {
	for i, mask := range masks {
		if mask != 0 {
			first = i*scan.Block + bits.TrailingZeros64(mask) + 1
			break
		}
	}
	for i := len(masks) - 1; i >= 0 && last == 0; i-- {
		if masks[i] != 0 {
			last = i*scan.Block + bits.Len64(masks[i])
		}
	}
	return first, last
}

// mark sets the masks for lines, and reports whether they end inside quotes.
func (s *Scanner) mark(lines []byte, quoted bool) bool {
	s.ends = scan.Masks(s.ends, lines, '\n')
	s.markDelimiters(lines)
	s.opening, s.closing, s.wraps = s.opening[:0], s.closing[:0], s.wraps[:0]
	if s.Escape != 0 {
		s.markEscaped(lines)
	}
	if s.Escape != 0 && s.Quote == 0 {
		return s.dropEscapedSeparators(lines)
	}
	if s.Quote == 0 || !quoted && bytes.IndexByte(lines, s.Quote) < 0 {
		return false
	}
	s.markComments(lines)
	s.opening = scan.Masks(s.opening, lines, s.Quote)
	for i := 0; s.Escape != 0 && i < len(s.opening); i++ {
		s.opening[i] &^= s.escaped[i]
	}
	s.closing, s.wraps = column.Sized(s.closing, len(s.opening)), column.Sized(s.wraps, len(s.opening))

	// Between blocks, inside is all ones within quotes, and mayOpen is 1 if a quote could open at the next byte.
	inside, mayOpen := -uint64(column.BoolInt(quoted)), uint64(1)
	for i := range s.opening {
		separators, quotes := s.ends[i]|s.delimiters[i], s.opening[i]
		within := prefixXOR(quotes) ^ inside
		if quotes&within&^((separators|quotes)<<1|mayOpen) != 0 || len(s.comments) > 0 && s.comments[i] != 0 {
			quotes = s.dropTextQuotes(lines, i, inside, mayOpen)
			within = prefixXOR(quotes) ^ inside
		}
		s.ends[i], s.wraps[i] = s.ends[i]&^within, s.ends[i]&within
		s.delimiters[i] &^= within
		s.opening[i], s.closing[i] = quotes&within, quotes&^within
		inside, mayOpen = uint64(int64(within)>>63), (separators|quotes)>>63
	}
	return inside != 0
}

// prefixXOR sets the bits from each odd quote up to the next quote.
func prefixXOR(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// dropTextQuotes returns the quotes of block i without those that are text: in an unquoted cell, or
// in a comment. Each one dropped changes the meaning of all later ones, so it goes from left to right.
func (s *Scanner) dropTextQuotes(lines []byte, i int, inside, mayOpen uint64) uint64 {
	separators := s.ends[i] | s.delimiters[i]
	var comments uint64
	if len(s.comments) > 0 {
		comments = s.comments[i]
	}
	var afterSpaces uint64 // the quotes that open although they are not next to a separator
	for {
		quotes := s.opening[i]
		within := prefixXOR(quotes) ^ inside
		doubts := quotes&within&^((separators|quotes)<<1|mayOpen|afterSpaces) | comments&^(within^quotes)
		first := doubts & -doubts
		switch {
		case first == 0:
			return quotes
		case first&comments == 0 && s.Trim && s.startsCell(lines[:i*scan.Block+bits.TrailingZeros64(first)]):
			afterSpaces |= first
		case first&comments == 0:
			s.opening[i] &^= first
		default:
			comments &^= first
			if start := i*scan.Block + bits.TrailingZeros64(first); s.isComment(lines[start:]) {
				for at := start; lines[at] != '\n'; at++ {
					s.opening[at/scan.Block] &^= 1 << (at % scan.Block)
				}
			}
		}
	}
}

// startsCell reports whether only spaces follow the last separator of text.
func (s *Scanner) startsCell(text []byte) bool {
	text = bytes.TrimRight(text, " ")
	return len(text) == 0 || text[len(text)-1] == '\n' || bytes.HasSuffix(text, []byte(strings.TrimRight(s.Delimiter, " ")))
}

func (s *Scanner) isComment(line []byte) bool { return s.Comment != "" && hasPrefix(line, s.Comment) }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// markComments marks the lines that start as a comment does, inside quotes or not.
func (s *Scanner) markComments(lines []byte) {
	s.comments = s.comments[:0]
	if s.Comment == "" {
		return
	}
	s.comments = scan.Masks(s.comments, lines, s.Comment[0])
	atStart := uint64(1)
	for i, newlines := range s.ends {
		s.comments[i] &= newlines<<1 | atStart
		atStart = newlines >> 63
	}
}

func (s *Scanner) markDelimiters(lines []byte) {
	if len(s.Delimiter) == 1 {
		s.delimiters = scan.Masks(s.delimiters, lines, s.Delimiter[0])
		return
	}
	s.delimiters = column.Sized(s.delimiters, len(s.ends))
	clear(s.delimiters)
	for end, delimiter := 0, []byte(s.Delimiter); ; {
		skipped := bytes.Index(lines[end:], delimiter)
		if skipped < 0 {
			return
		}
		end += skipped + len(delimiter)
		s.delimiters[(end-1)/scan.Block] |= 1 << ((end - 1) % scan.Block)
	}
}
