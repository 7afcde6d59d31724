package draft

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// mostLaterRecords bounds the memory for records whose keys are data, and so never stop being new.
const mostLaterRecords = 5000

// addLaterKeys reads a whole input of JSON, and adds to a shape the records that its fields would lose a value of.
func (r sampler) addLaterKeys(in plan.Input, root *shape) error {
	added, scanner := 0, jsonscan.NewScanner([]jsonscan.Path{nil})
	emit := func(b *column.Batch) error {
		for row := range b.Len {
			record := b.Columns[0].Bytes(row)
			if _, err := scanner.Scan(record, 0, len(record)); err != nil || root.covers(scanner.Value(0), record, 0) {
				continue
			}
			root.addRecord(string(record))
			added++
			if added > mostLaterRecords {
				return fmt.Errorf("%s:%d: more than %s rows bring new keys, which are too many for columns; write a job that names the fields to read",
					diag.Escape(b.File), b.Lines[row], humanize.Comma(mostLaterRecords))
			}
		}
		return nil
	}
	return r.scan(r.declaring(in, wholeRecord()), emit, func(input.BadRow) error { return nil }) // the run reports bad rows
}

// covers reports whether the fields of s read all of a value. One that does not fit its field's type is a bad row, and so is not lost.
func (s *shape) covers(v jsonscan.Value, data []byte, depth int) bool {
	switch {
	case v.Kind == jsonscan.Null || !s.isTakenApart(depth):
		return true
	case v.Kind == jsonscan.Array && depth == 0:
		return s.members[jsonscan.Step{Index: len(v.AppendElements(nil, data)) - 1, InArray: true}] != nil || v.End-v.Start == len("[]")
	case v.Kind != jsonscan.Object:
		return depth == 0 // such a record is a bad row
	}
	for key, value := range v.Members(data) {
		name := data[key.Start:key.End]
		if key.Escaped {
			name, _ = key.AppendText(nil, data) // a key that is no text is like no other
		}
		if member := s.members[jsonscan.Step{Key: string(name)}]; member == nil || !member.covers(value, data, depth+1) {
			return false
		}
	}
	return true
}
