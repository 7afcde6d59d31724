package xmlrows

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// A sample is the rows in so much of a document's start, however the run is cut.
const sampleSplits, sampleSplitSize = 8, 256 << 10

// sample shows look the first rows. It leaves their failures to the run.
func sample(src source.File, look func(*tree)) (*cutter, error) {
	src.SplitSize = sampleSplitSize
	c, err := newCutter(&src)
	if err != nil {
		return nil, err
	}
	var s stretch
	var row tree
	for i := 0; i < sampleSplits && err == nil; i++ {
		err = c.cut(&s)
		for _, r := range s.rows {
			if row.parse(s.data[r.start:r.end]) == nil {
				look(&row)
			}
		}
	}
	return c, c.text.Close()
}

// survey refuses a field that none of the first rows has, if they have something else that it may mean.
// Without at, which only init leaves out, it finds the rows too.
func survey(src *source.File) (*source.Survey, error) {
	found := &source.Survey{Fields: src.Fields, At: src.Input.At}
	if found.At == "" {
		c, err := sample(*src, nil)
		if err != nil || c.inventory.likeliestRow() == nil {
			return nil, cmp.Or(err, src.Errorf("no element at its start looks like a row"))
		}
		in, named := *src.Input, *src
		in.At = pathText(c.inventory.likeliestRow())
		src, named.Input, found.At = &named, &in, in.At
	}
	var values leaves
	paths, met := make([][]step, len(src.Fields)), make([]bool, len(src.Fields))
	for i, f := range src.Fields {
		paths[i], _ = fieldPath(f) // it has been checked
	}
	_, err := sample(*src, func(row *tree) {
		values.rows++
		values.add(row, 0, nil)
		for i, path := range paths {
			met[i] = met[i] || len(row.find(path)) > 0
		}
	})
	found.Leaves = values.filled()
	for i, f := range src.Fields {
		if meant := values.near(paths[i], src.Fields); !met[i] && !f.Optional && meant != "" {
			return nil, header.NewFieldError(src.Errorf("field %s: none of the first %d rows has %s; did you mean at: %s? If it may be missing, set optional: true",
				diag.Quote(f.Column.Name), values.rows, diag.Quote(cmp.Or(f.At, f.Column.Name)), diag.Quote(meant)), f)
		}
	}
	return found, err
}

func pathText(names []string) string {
	path := make(jsonscan.Path, len(names))
	for i, name := range names {
		path[i].Key = name
	}
	return cmp.Or(path.String(), "$")
}

// leaves lists the values that some rows hold: attributes, and elements with text of their own or with nothing.
type leaves struct {
	fields []plan.Field
	rows   int
	latest map[string]leaf
}

type leaf struct {
	place, row int
	hasText    bool // in some row
}

func (l *leaves) add(t *tree, place int, names []string) {
	const deepest = 8
	p := &t.parts[place]
	hasText := p.isAttribute || hasOwnText(p.content)
	if hasText || p.next == place+1 || len(names) == deepest {
		l.note(names, string(p.name), hasText || len(names) == deepest)
	}
	for child := place + 1; child < p.next && len(names) < deepest; child = t.parts[child].next {
		switch name := string(t.parts[child].name); {
		case !t.parts[child].isAttribute && !hasText: // or else it is part of the text
			l.add(t, child, append(names, name))
		case t.parts[child].isAttribute && !strings.HasPrefix(name, "xml") && !strings.HasPrefix(name, "xsi:"):
			l.add(t, child, append(names, "@"+name))
		}
	}
}

func hasOwnText(content []byte) bool {
	for at, depth := 0, 0; at < len(content); {
		t := nextToken(content, at)
		if depth == 0 && (t.kind == cdata || t.kind == text && len(bytes.TrimSpace(content[at:t.end])) > 0) {
			return true
		}
		at, depth = t.end, depth+int(column.BoolInt(t.kind == startTag)-column.BoolInt(t.kind == endTag))
	}
	return false
}

func (l *leaves) note(names []string, name string, hasText bool) {
	const mostLeaves = 1000
	path := pathText(names)
	seen, known := l.latest[path]
	switch {
	case l.latest == nil:
		l.latest = map[string]leaf{}
	case !known && len(l.fields) == mostLeaves:
		return
	case seen.row == l.rows:
		l.fields[seen.place].Column.Type = column.ListOf(column.StringType)
	}
	if !known {
		seen.place = len(l.fields)
		l.fields = append(l.fields, plan.Field{Column: plan.Column{Name: localName(name), Type: column.StringType}, At: path})
	}
	l.latest[path] = leaf{seen.place, l.rows, seen.hasText || hasText}
}

// filled leaves out the elements that are empty in some rows, and hold only others in the rest.
func (l *leaves) filled() []plan.Field {
	return slices.DeleteFunc(slices.Clone(l.fields), func(f plan.Field) bool {
		return !l.latest[f.At].hasText && slices.ContainsFunc(l.fields, func(inner plan.Field) bool {
			return inner.At != f.At && (f.At == "$" || strings.HasPrefix(inner.At, f.At+"."))
		})
	})
}

// near returns the path of a value whose name a path nearly ends in, and that is no other field's; or "".
func (l *leaves) near(path []step, fields []plan.Field) string {
	for _, value := range l.fields {
		isTaken := slices.ContainsFunc(fields, func(f plan.Field) bool {
			return f.At == value.At || f.At == "" && f.Column.Name == strings.TrimPrefix(value.At, "@")
		})
		if len(path) > 0 && path[len(path)-1].index < 0 && !isTaken && isNear(localName(string(path[len(path)-1].name)), value.Column.Name) {
			return value.At
		}
	}
	return ""
}
