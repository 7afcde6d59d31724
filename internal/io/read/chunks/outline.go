package chunks

import (
	"bytes"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/textfile"
)

// Outline takes the lines that start in the part, and follows the quotes through them from both states.
func (c *chunker) Outline(part decode.Part) decode.Outline {
	const window = 8 << 20
	if c.at == nil {
		return decode.Outline{}
	}
	at, ok := c.lineStart(part.From)
	if !ok {
		return decode.Outline{}
	}
	o := decode.Outline{Cuttable: true, Entries: [2]decode.Entry{{Found: true, Start: at}, {EndsQuoted: true}}}
	if part.From == 0 {
		o.Lines = c.text.Line - 1
	}
	scanner := delimited.Scanner{Dialect: c.dialect}
	var buffer []byte
	for at < min(part.To, c.size) {
		end, ok := c.lineStart(min(at+window, part.To))
		if !ok {
			return decode.Outline{}
		}
		buffer = column.Sized(buffer, int(end-at))
		if n, _ := c.at.ReadAt(buffer, at); n < len(buffer) {
			return decode.Outline{}
		}
		lines := buffer[:bytes.LastIndexByte(buffer, '\n')+1]
		for i := range o.Entries {
			entry := &o.Entries[i]
			summary := scanner.Summarize(lines, entry.EndsQuoted)
			entry.EndsQuoted = summary.Quoted
			if !entry.Found && summary.First > 0 {
				entry.Found, entry.Start, entry.Lines = true, at+int64(summary.First), o.Lines+countLines(lines[:summary.First])
			}
		}
		at, o.Lines = end, o.Lines+countLines(lines)
	}
	return o
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// lineStart returns the first offset from this one on at which a line of data starts, or else the file's size.
// It fails if the file cannot be read, or the line is too long.
func (c *chunker) lineStart(offset int64) (int64, bool) {
	if offset <= c.offset {
		return c.offset, true
	}
	var buffer []byte
	for at := offset - 1; at < c.size; at += int64(len(buffer)) {
		if at-offset > textfile.MaxRecord {
			return 0, false
		}
		buffer = column.Sized(buffer, int(min(max(2*int64(len(buffer)), textfile.HeadSize), c.size-at)))
		if n, _ := c.at.ReadAt(buffer, at); n < len(buffer) {
			return 0, false
		}
		if i := bytes.IndexByte(buffer, '\n'); i >= 0 {
			return at + int64(i) + 1, true
		}
	}
	return c.size, true
}

func (c *chunker) Narrow(part decode.Part) {
	c.size = min(c.size, part.To)
	if part.From > 0 {
		<-c.baton
		c.baton <- baton{line: part.Line}
		c.offset = part.From
	}
}
