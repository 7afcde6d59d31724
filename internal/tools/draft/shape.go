package draft

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/lazy"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/plan"
)

const (
	mostMembers = 500 // an object with more keys is a map, whose keys are data
	deepest     = 8   // deeper values stay JSON text
)

// shape is all that the records have at one path.
type shape struct {
	objects int
	steps   []jsonscan.Step // of the members, as they first appear
	members map[jsonscan.Step]*shape

	element *shape // of the arrays
	scalars column.Type
	texts   []string
	numbers int // of the texts, those without quotes
}

// add takes in the decoder's next value. With byPlace, an array is a row whose elements are its columns.
func (s *shape) add(decoder *json.Decoder, byPlace bool) error {
	token, err := decoder.Token()
	switch value := token.(type) {
	case json.Delim:
		return s.addContainer(decoder, value == '{', byPlace)
	case string:
		s.addText(value)
	case bool:
		s.scalars = commonType(s.scalars, column.BoolType)
	case json.Number:
		t := column.IntType
		if strings.ContainsAny(value.String(), ".eE") {
			t = column.FloatType
		} else if _, err := value.Int64(); err != nil {
			t = column.StringType
		}
		s.scalars, s.texts = commonType(s.scalars, t), append(s.texts, value.String())
		s.numbers++
	}
	return err
}

func (s *shape) addText(text string) {
	s.scalars, s.texts = commonType(s.scalars, column.StringType), append(s.texts, strings.TrimSpace(text))
}

func (s *shape) addContainer(decoder *json.Decoder, isObject, byPlace bool) error {
	if isObject || byPlace {
		s.objects++
	} else if s.element == nil {
		s.element = &shape{}
	}
	for index := 0; decoder.More(); index++ {
		inner := s.element
		if isObject {
			token, err := decoder.Token()
			if err != nil {
				return err
			}
			key, _ := token.(string)
			inner = s.member(jsonscan.Step{Key: key})
		} else if byPlace {
			inner = s.member(jsonscan.Step{Index: index, InArray: true})
		}
		if err := inner.add(decoder, false); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func (s *shape) member(step jsonscan.Step) *shape {
	if s.members == nil {
		s.members = map[jsonscan.Step]*shape{}
	}
	if s.members[step] == nil {
		s.members[step], s.steps = &shape{}, append(s.steps, step)
	}
	return s.members[step]
}

type array struct {
	path    jsonscan.Path
	objects int
}

// arrays returns the arrays of objects that lie in no other array.
func (s *shape) arrays(path jsonscan.Path) (found []array) {
	if s.element != nil && s.element.objects > 0 && len(path) > 0 {
		return []array{{path, s.element.objects}}
	}
	for _, step := range s.steps {
		found = append(found, s.members[step].arrays(append(slices.Clip(path), step))...)
	}
	return found
}

// commonType returns a type that reads the JSON values of both. A string reads any.
func commonType(a, b column.Type) column.Type {
	switch {
	case a == b || b == column.NullType:
		return a
	case a == column.NullType:
		return b
	case a.IsNumber() && b.IsNumber():
		return column.FloatType
	case a.Kind == column.List && b.Kind == column.List:
		return column.ListOf(commonType(a.Elem(), b.Elem()))
	default:
		return column.StringType
	}
}

func (s *shape) valueType(depth int) column.Type {
	t := s.scalars
	if s.objects > 0 || depth > deepest {
		return column.StringType
	}
	if s.element != nil {
		t = commonType(t, column.ListOf(s.element.valueType(depth+1)))
	}
	return t
}

var longInteger = lazy.Pattern(`^-?\d{16,}$`)

// keepDigits gives another type to JSON numbers, alone or in lists, that a float would round.
func (f *field) keepDigits() {
	texts := slices.Concat(f.cells, f.items)
	isLong := func(text string) bool { return significantDigits(text) > sureDigits }
	switch {
	case withFloatsAs(f.Column.Type, column.StringType) == f.Column.Type:
	case slices.ContainsFunc(texts, longInteger().MatchString):
		f.Column.Type, f.note = withFloatsAs(f.Column.Type, column.StringType), losesDigits
	case slices.ContainsFunc(texts, isLong):
		t, _ := numberType(texts, ".", false)
		f.Column.Type = withFloatsAs(f.Column.Type, t)
	}
}

// withFloatsAs replaces float, also as the element of lists.
func withFloatsAs(t, other column.Type) column.Type {
	switch t.Kind {
	case column.Float:
		return other
	case column.List:
		return column.ListOf(withFloatsAs(t.Elem(), other))
	default:
		return t
	}
}

// isTakenApart reports whether each member of s, at this depth, has fields of its own.
func (s *shape) isTakenApart(depth int) bool {
	onlyObjects := s.scalars == column.NullType && s.element == nil
	return onlyObjects && len(s.steps) > 0 && (depth == 0 || len(s.steps) <= mostMembers && depth < deepest)
}

// fields returns a field for each value in the objects of s, or else one for s itself.
func (s *shape) fields(path jsonscan.Path) (fields []*field) {
	if s.isTakenApart(len(path)) {
		for _, step := range s.steps {
			fields = append(fields, s.members[step].fields(append(slices.Clip(path), step))...)
		}
		return fields
	}
	f := &field{cells: s.texts, quoted: s.numbers == 0}
	f.Column = plan.Column{Name: nameOf(path), Type: s.valueType(0)}
	f.settled = !f.isText() || s.objects > 0 || s.element != nil
	if len(path) != 1 || path[0].Key != f.Column.Name {
		f.At = path.String()
	}
	for inner := s.element; inner != nil; inner = inner.element {
		f.items = append(f.items, inner.texts...)
	}
	if s.objects > 0 {
		f.note = "JSON text, which jsonAt reads"
	} else if s.element != nil && s.element.objects > 0 {
		f.note = "the JSON text of each element: explode the list, and read them with jsonAt"
	}
	return []*field{f}
}

func nameFields(fields []*field) {
	plain := make([]plan.Field, len(fields))
	for i, f := range fields {
		plain[i] = f.Field
	}
	for i, f := range withDistinctNames(plain) {
		fields[i].Field = f
	}
}

func nameOf(path jsonscan.Path) string {
	var words []string
	for _, step := range path {
		if step.InArray {
			step.Key = "column" + strconv.Itoa(step.Index+1)
		}
		words = append(words, step.Key)
	}
	if name := strings.Join(words, "_"); name != "" {
		return name
	}
	return "value"
}
