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
	c.outside = map[string]bool{}
	var s stretch
	row := newTree(c.text)
	whole := src.Input.SurveysWhole && look != nil
	for i := 0; (whole || i < sampleSplits) && err == nil && src.Ctx.Err() == nil; i++ {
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
	found := &source.Survey{Fields: src.Fields}
	if src.Input.At == "" {
		c, err := sample(*src, nil)
		if err != nil {
			return nil, err
		}
		found.Tables = c.inventory.tables()
		if found.Tables == nil {
			return nil, src.Errorf("no element at its start looks like a row")
		}
		in, named := *src.Input, *src
		in.At, named.Input = found.Tables[0], &in
		src = &named
	}
	values := leaves{latest: map[string]leaf{}, spellings: map[string]string{}}
	searches := make([]search, len(src.Fields))
	for i, f := range src.Fields {
		searches[i].path, _ = fieldPath(f) // it has been checked
		searches[i].taken, searches[i].passedOver = map[stepName]bool{}, map[stepName]string{}
	}
	c, err := sample(*src, func(row *tree) {
		values.rows++
		values.add(row, 0, nil, false)
		for i := range searches {
			searches[i].lookIn(row)
		}
	})
	found.Leaves = values.filled()
	for i, f := range src.Fields {
		s, name, at := &searches[i], diag.Quote(f.Column.Name), diag.Quote(cmp.Or(f.At, f.Column.Name))
		if meant := values.near(s.path, src.Fields); !s.met && !f.Optional && meant != "" {
			return nil, header.NewFieldError(src.Errorf("field %s: none of the first %d rows has %s; did you mean at: %s? If it may be missing, set optional: true",
				name, values.rows, at, diag.Quote(meant)), f)
		}
		if !s.met && !f.Optional && values.rows > 0 && c.hasOutside(s.path) {
			return nil, header.NewFieldError(src.Errorf("field %s: none of the first %d rows has %s, which stands outside them; %s. If it may be missing, set optional: true",
				name, values.rows, at, onlyInsideRow), f)
		}
		if s.rivals[0] != "" {
			return nil, header.NewFieldError(src.Errorf("field %s: the rows have both %s and %s, and where one is missing %s finds the other; write %s or %s in its at",
				name, diag.Quote(s.rivals[0]), diag.Quote(s.rivals[1]), at, diag.Quote(exactly(s.rivals[0])), diag.Quote(exactly(s.rivals[1]))), f)
		}
	}
	return found, err
}

// hasOutside reports whether the name that a path ends in has been met outside the rows.
func (c *cutter) hasOutside(path []step) bool {
	return len(path) > 0 && c.outside[strings.ToLower(localName(string(path[len(path)-1].name)))]
}

// search is what a field's path finds in some rows.
type search struct {
	path       []step
	met        bool
	taken      map[stepName]bool
	passedOver map[stepName]string // with what was taken in its place
	rivals     [2]string           // a name, and another that stands beside it in some rows and in for it in others
}

type stepName struct {
	step     int
	spelling string
}

func (s *search) lookIn(row *tree) {
	s.met = s.met || len(row.find(s.path)) > 0
	for i := range s.path {
		found := row.find(s.path[:i+1])
		if len(found) == 0 {
			return
		}
		taken := stepName{i, row.parts[found[0]].spelling()}
		s.taken[taken] = true
		if better := s.passedOver[taken]; better != "" {
			s.rivals = [2]string{better, taken.spelling}
		}
		for _, place := range row.passedOver {
			other := stepName{i, row.parts[place].spelling()}
			s.passedOver[other] = taken.spelling
			if s.taken[other] {
				s.rivals = [2]string{taken.spelling, other.spelling}
			}
		}
	}
}

// exactly returns the step that finds only this name.
func exactly(spelling string) string {
	if strings.Contains(spelling, ":") {
		return spelling
	}
	name := strings.TrimPrefix(spelling, "@")
	return strings.TrimSuffix(spelling, name) + ":" + name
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
	// spellings has the one way in which a name is written under some parents, by its looseKey; or "" if there are several.
	spellings map[string]string
}

type leaf struct {
	place   int
	names   []string
	hasText bool // in some row
}

// looseKey is the same for the names under one parent that one step may find.
func looseKey(parents []string, spelling string) string {
	return strings.Join(parents, "/") + "/" + strings.ToLower(localName(strings.TrimPrefix(spelling, "@")))
}

// add notes the values in a part. Those in an element that repeats are lists, even where only one of the repeats has them.
func (l *leaves) add(t *tree, place int, names []string, repeats bool) {
	const deepest = 8
	p := &t.parts[place]
	hasText := p.isAttribute || hasOwnText(p.content)
	if hasText || p.next == place+1 || len(names) == deepest {
		l.note(names, string(p.name), hasText || len(names) == deepest, repeats)
	}
	if p.next == place+1 || len(names) == deepest {
		return
	}
	counts := map[string]int{}
	for child := place + 1; child < p.next; child = t.parts[child].next {
		counts[t.parts[child].spelling()]++
	}
	for child := place + 1; child < p.next; child = t.parts[child].next {
		c := &t.parts[child]
		spelling, name := c.spelling(), string(c.name)
		if strings.HasPrefix(spelling, "@xmlns") {
			continue
		}
		if key := looseKey(names, spelling); len(l.spellings) < 100*mostLeaves {
			if known, isKnown := l.spellings[key]; isKnown && known != name {
				name = ""
			}
			l.spellings[key] = name
		}
		// An element beside text is part of that text.
		if !c.isAttribute && !hasText || c.isAttribute && !strings.HasPrefix(spelling, "@xml") && !strings.HasPrefix(spelling, "@xsi:") {
			l.add(t, child, append(names, spelling), repeats || counts[spelling] > 1)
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

const mostLeaves = 1000

func (l *leaves) note(names []string, name string, hasText, repeats bool) {
	path := pathText(names)
	seen, known := l.latest[path]
	if !known && len(l.fields) == mostLeaves {
		return
	}
	if !known {
		seen = leaf{place: len(l.fields), names: slices.Clone(names)}
		l.fields = append(l.fields, plan.Field{Column: plan.Column{Name: localName(name), Type: column.StringType}, At: path})
	}
	if repeats {
		l.fields[seen.place].Column.Type = column.ListOf(column.StringType)
	}
	seen.hasText = seen.hasText || hasText
	l.latest[path] = seen
}

// filled leaves out the elements that are empty in some rows, and hold only others in the rest.
func (l *leaves) filled() []plan.Field {
	fields := slices.DeleteFunc(slices.Clone(l.fields), func(f plan.Field) bool {
		return !l.latest[f.At].hasText && slices.ContainsFunc(l.fields, func(inner plan.Field) bool {
			return inner.At != f.At && (f.At == "$" || strings.HasPrefix(inner.At, f.At+"."))
		})
	})
	for i, f := range fields {
		fields[i].At = l.plainPath(l.latest[f.At].names)
	}
	return fields
}

// plainPath leaves out prefixes, which the next file may choose otherwise. A name that has a rival is exact.
func (l *leaves) plainPath(names []string) string {
	steps := make([]string, len(names))
	for i, spelling := range names {
		name := strings.TrimPrefix(spelling, "@")
		steps[i] = strings.TrimSuffix(spelling, name) + localName(name)
		if l.spellings[looseKey(names[:i], spelling)] == "" {
			steps[i] = exactly(spelling)
		}
	}
	return pathText(steps)
}

// near returns the path of a value whose name a path nearly ends in, and that is no other field's; or "".
func (l *leaves) near(path []step, fields []plan.Field) string {
	for _, value := range l.fields {
		at := l.plainPath(l.latest[value.At].names)
		isTaken := slices.ContainsFunc(fields, func(f plan.Field) bool {
			return f.At == value.At || f.At == at || f.At == "" && f.Column.Name == strings.TrimPrefix(at, "@")
		})
		if len(path) > 0 && path[len(path)-1].index < 0 && !isTaken && isNear(localName(string(path[len(path)-1].name)), value.Column.Name) {
			return at
		}
	}
	return ""
}
