package draft

import (
	"encoding/json"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/plan"
)

func (s *sample) isJSON() bool { return s.format == "json" || s.format == "jsonl" }

// hasPaths reports whether the rows are trees, which may each leave fields out.
func (s *sample) hasPaths() bool { return s.isJSON() || s.format == "xml" }

// records samples the records as JSON text.
func (r sampler) records(in plan.Input) (*sample, error) {
	return r.readFields(in, wholeRecord())
}

func wholeRecord() []plan.Field {
	return []plan.Field{{Column: plan.Column{Name: "record", Type: column.StringType}, At: "$"}}
}

func (r sampler) holdsJSON(in plan.Input) bool {
	s, err := r.records(in)
	return err == nil && s.rows > s.bad && strings.HasPrefix(s.fields[0].cells[0], "{")
}

// json makes a field of each value that the records have. In a document, the records may be an array under some key.
func (r sampler) json(in plan.Input, isDocument bool) (*sample, error) {
	s, root, err := r.shapes(in)
	if err == nil && !isDocument && in.Format == "" && s.mayBeOneArray() {
		in.Format = "json"
		if inner, innerRoot, err := r.shapes(in); err == nil && inner.bad == 0 && innerRoot.objects > 0 {
			s, root = inner, innerRoot
		}
	}
	if err == nil && isDocument && in.At == "" {
		if paths := s.arraysIn(root); paths != nil {
			in.At = paths[0].String()
			// This fails if the object was the one element of an array, and so a row.
			if inner, innerRoot, err := r.shapes(in); err == nil {
				s, root = inner, innerRoot
			}
		}
	}
	if err == nil && r.thorough && !s.whole {
		err = r.addLaterKeys(s.in, root)
	}
	if err != nil {
		return nil, err
	}
	s.fields = nil
	if s.rows > 0 {
		s.fields = root.fields(nil)
		nameFields(s.fields)
	} else if s.bad > 0 {
		return nil, s.firstBad
	}
	return s, nil
}

// mayBeOneArray reports whether files that are named as JSON Lines start an array, and have no other line that could be a row.
func (s *sample) mayBeOneArray() bool {
	if s.bad > 0 {
		return strings.HasPrefix(s.firstBad.Text, "[")
	}
	return s.whole && s.rows > 0 && s.rows == s.files && strings.HasPrefix(s.fields[0].cells[0], "[{")
}

// arrays returns the paths of a document's arrays of objects, the longest first.
func (r sampler) arrays(in plan.Input) []jsonscan.Path {
	s, root, err := r.shapes(in)
	if err != nil {
		return nil // which shows when the document is sampled
	}
	return s.arraysIn(root)
}

func (s *sample) arraysIn(root *shape) (paths []jsonscan.Path) {
	if root.objects == 0 || s.rows != s.files {
		return nil
	}
	found := root.arrays(nil)
	slices.SortStableFunc(found, func(a, b array) int { return b.objects - a.objects })
	for _, a := range found {
		paths = append(paths, a.path)
	}
	return paths
}

func (r sampler) shapes(in plan.Input) (*sample, *shape, error) {
	s, err := r.records(in)
	if err != nil {
		return nil, nil, err
	}
	root := &shape{}
	for _, record := range s.fields[0].cells {
		root.addRecord(record)
	}
	return s, root, nil
}

func (s *shape) addRecord(record string) {
	if !strings.HasPrefix(record, "{") && !strings.HasPrefix(record, "[") {
		s.addText(record) // a string has lost its quotes
		return
	}
	decoder := json.NewDecoder(strings.NewReader(record))
	decoder.UseNumber()
	if s.add(decoder, record[0] == '[') != nil {
		s.addText(record)
	}
}
