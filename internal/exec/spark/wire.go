package spark

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

// Plans travel between copies of one binary, in checksummed frames. The standard encodings do not fit them:
// both copy a shared node or expression once for each use, gob turns a pointer to false or "" into nil,
// and JSON changes a file name that is not UTF-8.

// variants lists the types that an interface in a message can hold.
func variants() []reflect.Type {
	var types []reflect.Type
	for _, op := range plan.Ops() {
		types = append(types, reflect.TypeOf(op))
	}
	for _, v := range []any{
		pipeline{}, outlining{}, dividing{}, writing{},
		pieceReader{}, valuesReader{}, tableReader{}, rangeReader{}, mapSink{}, tableSink{}, outputSink{},
	} {
		types = append(types, reflect.PointerTo(reflect.TypeOf(v)))
	}
	return types
}

// marshal panics at a type that it cannot carry, such as one with unexported fields. Tests send every kind of plan.
func marshal[T any](message *T) []byte {
	e := encoder{pointers: map[any]uint64{}, variants: variants()}
	e.value(reflect.ValueOf(message).Elem())
	return e.data
}

// unmarshal returns what marshal was given, with counters at zero. It does not keep data.
func unmarshal[T any](data []byte) *T {
	message := new(T)
	(&decoder{data: data, variants: variants()}).value(reflect.ValueOf(message).Elem())
	return message
}

type encoder struct {
	data     []byte
	pointers map[any]uint64 // numbered from 1
	variants []reflect.Type
}

func (e *encoder) number(n uint64) { e.data = binary.AppendUvarint(e.data, n) }

func (e *encoder) bytes(data []byte) {
	e.number(uint64(len(data)))
	e.data = append(e.data, data...)
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		e.number(uint64(column.BoolInt(v.Bool())))
	case v.CanInt():
		e.number(uint64(v.Int()))
	case v.CanUint():
		e.number(v.Uint())
	case v.CanFloat():
		e.number(math.Float64bits(v.Float()))
	case kind == reflect.String:
		e.bytes([]byte(v.String()))
	case kind == reflect.Struct:
		e.fields(v)
	case kind == reflect.Array:
		e.elements(v)
	case v.IsNil():
		e.number(0)
	case kind == reflect.Pointer:
		e.pointer(v)
	case kind == reflect.Interface && slices.Contains(e.variants, v.Elem().Type()):
		e.number(uint64(slices.Index(e.variants, v.Elem().Type())) + 1)
		e.pointer(v.Elem())
	case kind == reflect.Slice:
		e.number(uint64(v.Len()) + 1)
		e.elements(v)
	default:
		panic("cannot send this " + v.Type().String())
	}
}

func (e *encoder) elements(v reflect.Value) {
	if v.Type() == reflect.TypeFor[[]byte]() {
		e.data = append(e.data, v.Bytes()...)
		return
	}
	for i := range v.Len() {
		e.value(v.Index(i))
	}
}

func (e *encoder) pointer(v reflect.Value) {
	if known := e.pointers[v.Interface()]; known != 0 {
		e.number(known)
		return
	}
	e.pointers[v.Interface()] = uint64(len(e.pointers)) + 1
	e.number(uint64(len(e.pointers)))
	e.value(v.Elem())
}

func (e *encoder) fields(v reflect.Value) {
	switch special := v.Addr().Interface().(type) {
	case *atomic.Int64:
	case *column.Type:
		e.columnType(*special)
	case *column.Vector:
		e.columnType(special.Type)
		e.bytes(column.Pack(nil, &column.Batch{Len: special.Len(), Columns: []*column.Vector{special}}))
	default:
		for i := range v.NumField() {
			if !v.Type().Field(i).IsExported() {
				panic("cannot send the unexported fields of " + v.Type().String())
			}
			e.value(v.Field(i))
		}
	}
}

func (e *encoder) columnType(t column.Type) {
	e.data = append(e.data, byte(t.Kind), t.Scale)
	switch t.Kind {
	case column.List:
		e.columnType(t.Elem())
	case column.Timestamp:
		e.bytes([]byte(t.Zone().String()))
	}
}

type decoder struct {
	data     []byte
	pointers []reflect.Value
	variants []reflect.Type
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.data)
	d.data = d.data[size:]
	return n
}

func (d *decoder) take(size uint64) (taken []byte) {
	taken, d.data = d.data[:size], d.data[size:]
	return taken
}

func (d *decoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		d.fields(v)
	case reflect.Array:
		d.elements(v)
	default:
		if n := d.number(); n != 0 {
			d.set(v, n)
		}
	}
}

// set makes v the value that starts with the number n.
func (d *decoder) set(v reflect.Value, n uint64) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(n)
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(n))
	case kind == reflect.String:
		v.SetString(string(d.take(n)))
	case kind == reflect.Pointer:
		v.Set(d.pointer(v.Type(), n))
	case kind == reflect.Interface:
		v.Set(d.pointer(d.variants[n-1], d.number()))
	default:
		v.Set(reflect.MakeSlice(v.Type(), int(n-1), int(n-1)))
		d.elements(v)
	}
}

func (d *decoder) elements(v reflect.Value) {
	if v.Type() == reflect.TypeFor[[]byte]() {
		copy(v.Bytes(), d.take(uint64(v.Len())))
		return
	}
	for i := range v.Len() {
		d.value(v.Index(i))
	}
}

func (d *decoder) pointer(t reflect.Type, n uint64) reflect.Value {
	if n > uint64(len(d.pointers)) {
		d.pointers = append(d.pointers, reflect.New(t.Elem()))
		d.value(d.pointers[n-1].Elem())
	}
	return d.pointers[n-1]
}

func (d *decoder) fields(v reflect.Value) {
	switch special := v.Addr().Interface().(type) {
	case *atomic.Int64:
	case *column.Type:
		*special = d.columnType()
	case *column.Vector:
		*special = *column.NewVector(d.columnType())
		column.Unpack(&column.Batch{Columns: []*column.Vector{special}}, slices.Clone(d.take(d.number())))
	default:
		for i := range v.NumField() {
			d.value(v.Field(i))
		}
	}
}

func (d *decoder) columnType() column.Type {
	head := d.take(2)
	if column.Kind(head[0]) == column.List {
		return column.ListOf(d.columnType())
	}
	if column.Kind(head[0]) == column.Timestamp {
		zone, _ := cell.Zone(string(d.take(d.number()))) // the sender, the same binary, knew it
		return column.TimestampType.In(zone)
	}
	return column.Type{Kind: column.Kind(head[0]), Scale: head[1]}
}
