package chunks

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/pattern"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/scan"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/turns"
)

// starter cuts a text whose records start at the lines that match a pattern, and take in the lines after them.
type starter struct {
	text   *textfile.Text
	cutter func(*source.File) LineCutter
	starts *pattern.Pattern // for whoever has the turn
	rest   []byte           // the record that may go on
	line   int64            // of rest
	seen   int              // how much of rest is whole lines that start no other record
}

// longRecords is a stretch of whole records, and what one worker cuts it with.
type longRecords struct {
	data    []byte
	line    int64
	starts  *pattern.Pattern
	records *column.Vector
}

func openStarts(t *textfile.Text, cutter func(*source.File) LineCutter) decode.Splitter {
	s := &starter{text: t, cutter: cutter, starts: startsOf(t.Src), line: t.Line}
	return turns.New(t.Src, t.Content, s.cut, s.decode)
}

func startsOf(src *source.File) *pattern.Pattern {
	starts, _ := pattern.Compile(src.Input.Starts, pattern.Memory) // it has been checked
	return starts
}

func matches(starts *pattern.Pattern, line []byte) bool {
	return starts.Find(bytes.TrimRight(line, "\r\n")) != nil
}

// cut looks for the last start from the end, so that only the workers look at every line.
func (s *starter) cut(out *longRecords) (err error) {
	data, end := out.data[:0], 0
	data = append(data, s.rest...)
	// A long record stays in one buffer, since each worker would keep its own.
	for end == 0 && err == nil {
		data, err = s.text.AppendMore(data)
		whole := bytes.LastIndexByte(data, '\n') + 1
		end = len(data)
		if !errors.Is(err, io.EOF) {
			end = s.lastStart(data[:whole])
		}
		s.seen = whole - end
		if len(data)-end > s.text.Limit && err == nil {
			err = s.tooLong(s.line + countLines(data[:end]))
		}
	}
	out.data, out.line = data[:end], s.line
	s.line += countLines(out.data)
	if err == nil {
		s.rest = append(s.rest[:0], data[end:]...)
	}
	return err
}

func (s *starter) lastStart(lines []byte) int {
	for end := len(lines); end > s.seen; {
		start := bytes.LastIndexByte(lines[:end-1], '\n') + 1
		if matches(s.starts, lines[start:end]) && !textfile.IsComment(lines[start:], s.text.Src.Input.Comment) {
			return start
		}
		end = start
	}
	return 0
}

func (s *starter) tooLong(line int64) error {
	return s.text.Src.ErrorAt(line, "this record is longer than the limit of %d MiB; check that starts matches the first line of each", s.text.Limit>>20)
}

func (s *starter) decode(d *decode.Decoder, in *longRecords) error {
	src := s.text.Src
	if in.starts == nil {
		in.starts, in.records = startsOf(src), column.NewVector(column.StringType)
	}
	if len(in.data) > 0 && in.data[len(in.data)-1] != '\n' {
		in.data = append(in.data, '\n')
	}
	for rest := in.data; len(rest) > 0; {
		r := d.Begin(src)
		var failure error
		rest, failure = s.gather(in, rest, r)
		r.Text = in.records.Bytes
		s.text.CheckEncoding(in.records.Data, r)
		decode.Kept(d, src, s.cutter)(in.records, r)
		if err := d.Deliver(src, r); err != nil || failure != nil {
			return cmp.Or(err, failure)
		}
	}
	return nil
}

// gather joins lines into a batch of records, with a line feed between two lines and none after the last. It returns the lines that are left.
func (s *starter) gather(in *longRecords, lines []byte, r *decode.Rows) ([]byte, error) {
	src, records := s.text.Src, in.records
	records.Reset()
	for ; len(lines) > 0; in.line++ {
		end := uint32(bytes.IndexByte(lines, '\n'))
		line := lines[:scan.TrimCR(lines, 0, end)]
		switch {
		case textfile.IsComment(line, src.Input.Comment):
		case matches(in.starts, line):
			if len(r.Lines) == BatchLimit(src) || len(records.Data) > maxWindow {
				return lines, nil
			}
			records.AppendBytes(line)
			r.Lines = append(r.Lines, in.line)
		case len(r.Lines) > 0:
			records.Data = append(append(records.Data, '\n'), line...)
			if last := len(r.Lines) - 1; !textfile.IsBlank(line) { // blank lines at a record's end only set it apart
				records.Spans[last].End = uint32(len(records.Data))
				if records.Spans[last].Len() > s.text.Limit {
					start := r.Lines[last]
					r.Lines = r.Lines[:last]
					records.Truncate(last)
					return nil, s.tooLong(start)
				}
			}
		case !textfile.IsBlank(line):
			records.AppendBytes(line)
			r.Lines = append(r.Lines, in.line)
			r.Faults = append(r.Faults, decode.Fault{Reason: "the first line does not match starts; mend the pattern, or drop the lines above the first record with skip"})
		}
		lines = lines[end+1:]
	}
	return nil, nil
}
