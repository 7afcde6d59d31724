package reuse

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// speller turns plan data into bytes that differ whenever the data could give other rows.
//
// It goes by reflection, so that a field added to the plan counts without anyone's thinking of it here.
// It leaves out only what it names below, and gives up on anything that is not plain data.
type speller struct {
	text    []byte
	ids     map[plan.ColumnID]int // numbered as they are met, since an edit elsewhere in the job renumbers them
	exprs   map[*plan.Expr]int    // likewise, since they share parts
	refusal string
}

func newSpeller() *speller {
	return &speller{ids: map[plan.ColumnID]int{}, exprs: map[*plan.Expr]int{}}
}

func (s *speller) number(n uint64) { s.text = binary.AppendUvarint(s.text, n) }

func (s *speller) flag(set bool) { s.number(uint64(column.BoolInt(set))) }

func (s *speller) string(text string) {
	s.number(uint64(len(text)))
	s.text = append(s.text, text...)
}

func (s *speller) add(data any) { s.value(reflect.ValueOf(data)) }

func (s *speller) value(v reflect.Value) {
	if !v.CanInterface() {
		s.refusal = notPlain(v)
		return
	}
	switch data := v.Interface().(type) {
	case diag.Pos:
	case plan.ColumnID:
		s.number(uint64(numberOf(s.ids, data)))
	case column.Type:
		_, offset := time.Unix(0, 0).In(data.Zone()).Zone()
		s.string(fmt.Sprint(data, data.Zone(), offset))
	case *column.Vector:
		s.vector(data)
	case *plan.Expr:
		s.expr(data)
	case plan.AggregateCall:
		data.Source = ""
		s.fields(reflect.ValueOf(data))
	case *plan.Node:
		s.refusal = notPlain(v)
	default:
		s.byKind(v)
	}
}

func (s *speller) byKind(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		s.flag(v.Bool())
	case v.CanInt():
		s.number(uint64(v.Int()))
	case v.CanUint():
		s.number(v.Uint())
	case v.CanFloat():
		s.number(math.Float64bits(v.Float()))
	case kind == reflect.String:
		s.string(v.String())
	case kind == reflect.Struct:
		s.fields(v)
	case kind == reflect.Slice || kind == reflect.Array:
		s.flag(kind == reflect.Slice && v.IsNil()) // an option that is unset may differ from an empty one
		s.number(uint64(v.Len()))
		for i := range v.Len() {
			s.value(v.Index(i))
		}
	case v.IsZero():
		s.flag(false)
	case kind == reflect.Pointer:
		s.flag(true)
		s.value(v.Elem())
	case v.Type() == reflect.TypeFor[plan.Function]():
		s.refusal = "it follows the Go function " + v.Interface().(plan.Function).Name()
	default:
		s.refusal = notPlain(v)
	}
}

func notPlain(v reflect.Value) string {
	return fmt.Sprintf("its plan holds a %s, which cannot be compared between runs", v.Type())
}

func (s *speller) fields(v reflect.Value) {
	for i := range v.NumField() {
		s.value(v.Field(i))
	}
}

func (s *speller) expr(e *plan.Expr) {
	_, met := s.exprs[e]
	s.flag(e != nil)
	s.number(uint64(numberOf(s.exprs, e)))
	if e != nil && !met {
		bare := *e
		bare.Source = "" // only failures show it, and none is kept
		s.fields(reflect.ValueOf(bare))
	}
}

func (s *speller) vector(v *column.Vector) {
	s.flag(v != nil)
	if v == nil {
		return
	}
	s.add(v.Type)
	s.number(uint64(v.Len()))
	for row := range v.Len() {
		s.flag(v.IsNull(row))
		switch {
		case v.IsNull(row):
		case v.Type.InInts():
			s.number(uint64(v.Ints[row]))
		case v.Type.Kind == column.List:
			elements := v.Elems.Slice(int(v.Spans[row].Start), int(v.Spans[row].End))
			s.vector(&elements)
		default:
			s.string(column.Text(v, row))
		}
	}
}

func numberOf[T comparable](numbers map[T]int, item T) int {
	number, met := numbers[item]
	if !met {
		number = len(numbers)
		numbers[item] = number
	}
	return number
}
