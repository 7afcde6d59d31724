package jsonrows

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// A row may leave a key out, so a misspelled field shows only in that no row of the whole input has it.
// A worker that has met a near spelling, but not the key, looks through the input until it finds one
// that does. That needs nothing from other workers, which may be on other machines.

// suspect reports whether rows seem to hold a field, but not where the job says.
func suspect(f *jsonField, r jsonscan.Reach) bool {
	return r.Near != "" || r.InArray || r.InText || f.nested && r.Steps == 0
}

// ownKey returns the end of "key": for a path of one key, unless another field reads that key further down.
// It leaves out the first quote, which is too common to search for.
func ownKey(paths []jsonscan.Path, place int) []byte {
	path := paths[place]
	if len(path) != 1 || path[0].InArray {
		return nil
	}
	if slices.ContainsFunc(paths, func(other jsonscan.Path) bool { return len(other) > 1 && slices.Contains(other[1:], path[0]) }) {
		return nil
	}
	return []byte(path[0].Key + `":`)
}

// lookFurtherDown notes the fields that no row has had so far, although a good one has their key somewhere.
func (c *jsonCutter) lookFurtherDown(records *column.Vector, faults []decode.Fault) {
	for i := range c.fields {
		f := &c.fields[i]
		if f.Optional || f.found || f.ownKey == nil || c.scanner.Reach(f.path).Steps > 0 {
			continue
		}
		for row := 0; row < records.Len() && !f.nested; row++ {
			f.nested = hasKey(records.Bytes(row), f.ownKey) && !slices.ContainsFunc(faults, func(fault decode.Fault) bool { return fault.Row == row })
		}
	}
}

// hasKey takes a key as ownKey gives it.
func hasKey(record, key []byte) bool {
	for {
		before, after, found := bytes.Cut(record, key)
		if !found || bytes.HasSuffix(before, []byte(`"`)) && !bytes.HasSuffix(before, []byte(`\"`)) {
			return found
		}
		record = after
	}
}

// checkFields fails if the rows so far make a field suspect, and no row of the input has it.
func (c *jsonCutter) checkFields(src *source.File) error {
	for i := range c.fields {
		f := &c.fields[i]
		if f.Optional || f.found {
			continue
		}
		reach := c.scanner.Reach(f.path)
		f.found = reach.Steps == len(f.steps)
		if !suspect(f, reach) {
			continue
		}
		if err := confirm(src, f, reach); err != nil {
			return err
		}
		f.found = true
	}
	return nil
}

// confirm fails unless some file of the input has the field.
func confirm(src *source.File, f *jsonField, reach jsonscan.Reach) error {
	if src.LooksAround != nil {
		src.LooksAround()
	}
	files := []storage.File{src.Info}
	if src.Input.Content == nil {
		listed, err := storage.List(src.Ctx, src.Input.Paths)
		if err != nil {
			return err
		}
		files = listed
	}
	in, shape := *src.Input, *src.Shape
	in.SkipBadRows = true
	shape.Fields, shape.Outside, shape.Shadowed = []plan.Field{f.Field}, nil, 0
	shape.Fields[0].Optional = true // so that the search starts no other
	d := decode.NewDecoder(nil)
	for _, file := range files {
		if file.Stream {
			continue
		}
		if search(d, &source.File{Ctx: src.Ctx, Input: &in, Info: file, Shape: &shape, SplitSize: src.SplitSize}) {
			return nil
		}
	}
	return cmp.Or(src.Ctx.Err(), missingField(src, f, reach))
}

// search reports whether a file has src's one field. A failure ends it: the run reports that, if it reads the file.
func search(d *decode.Decoder, src *source.File) bool {
	open := openJSONLines
	if src.FormatName == "json" {
		open = openJSON
	}
	splitter, err := open(src)
	if err != nil {
		return false
	}
	defer splitter.Close()
	c := decode.Kept(d, src, newJSONCutter)
	for split := splitter.Next(); split != nil; split = splitter.Next() {
		err := d.Read(split, func(*column.Batch) error { return nil }, func(decode.BadRow) error { return nil })
		if f := &c.fields[0]; c.scanner.Reach(f.path).Steps == len(f.steps) {
			return true
		}
		if err != nil {
			break
		}
	}
	return false
}

func missingField(src *source.File, f *jsonField, reach jsonscan.Reach) error {
	holder := diag.Quote(f.steps[:reach.Steps].String())
	var cause string
	switch {
	case reach.Near != "":
		near := append(slices.Clone(f.steps[:reach.Steps]), jsonscan.Step{Key: reach.Near})
		cause = "did you mean " + diag.Quote(near.String()) + "? Rename the field or give it an at"
	case reach.InArray:
		cause = holder + " is an array, so give an index such as [0], or read a list and explode it"
	case reach.InText:
		cause = holder + " is a string that holds JSON, so read it as a string and use jsonAt"
	default:
		cause = "rows have that key further down, so give the field its path as at, which mrspec init FILE shows"
	}
	return fmt.Errorf("input %s: field %s: no row has %s; %s; if it may be missing, set optional: true",
		diag.Quote(src.Input.Name), diag.Quote(f.Column.Name), diag.Quote(f.steps.String()), cause)
}

// streamWatch checks the fields of a stream, which cannot be searched, when all its splits have been read.
type streamWatch struct {
	decode.Splitter
	src *source.File

	mutex   sync.Mutex
	unread  int // splits
	drained bool
	fields  []jsonField
	reaches []jsonscan.Reach
}

// watchingStreams returns an opener that puts a streamWatch on each stream.
func watchingStreams(open func(*source.File) (decode.Splitter, error)) func(*source.File) (decode.Splitter, error) {
	return func(src *source.File) (decode.Splitter, error) {
		splitter, err := open(src)
		if err != nil || !src.Info.Stream {
			return splitter, err
		}
		return &streamWatch{Splitter: splitter, src: src, fields: newJSONCutter(src).fields, reaches: make([]jsonscan.Reach, len(src.Fields))}, nil
	}
}

func (w *streamWatch) Next() *decode.Split {
	split := w.Splitter.Next()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if split == nil {
		w.drained = true
		return nil
	}
	w.unread++
	return &decode.Split{Size: split.Size, Read: func(d *decode.Decoder) error {
		if err := split.Read(d); err != nil {
			return err
		}
		w.add(decode.Kept(d, w.src, newJSONCutter))
		return nil
	}}
}

func (w *streamWatch) add(c *jsonCutter) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.unread--
	for i := range w.fields {
		w.reaches[i] = w.reaches[i].Join(c.scanner.Reach(w.fields[i].path))
		w.fields[i].nested = w.fields[i].nested || c.fields[i].nested
	}
}

func (w *streamWatch) Close() error {
	if err := w.Splitter.Close(); err != nil || !w.drained || w.unread > 0 {
		return err
	}
	for i, reach := range w.reaches {
		if w.fields[i].Optional || !suspect(&w.fields[i], reach) {
			continue
		}
		if err := confirm(w.src, &w.fields[i], reach); err != nil {
			return err
		}
	}
	return nil
}
