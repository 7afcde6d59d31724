package reuse

import (
	"reflect"
	"slices"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// vary changes each plain value under v in turn, and calls changed with its path.
func vary(v reflect.Value, path string, changed func(path string)) {
	if !v.CanSet() || v.Type() == reflect.TypeFor[diag.Pos]() || v.Type() == reflect.TypeFor[plan.ColumnID]() {
		return
	}
	defer v.SetZero()
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			vary(v.Field(i), path+"."+v.Type().Field(i).Name, changed)
		}
		return
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString("x")
	case v.CanInt():
		v.SetInt(1)
	case v.CanFloat():
		v.SetFloat(1)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	default:
		return
	}
	changed(path)
}

func TestEveryOptionOfAnInputIsInItsKey(t *testing.T) {
	in := &plan.Input{}
	scan := &plan.Node{Op: &plan.Scan{Input: in}}
	seen := map[[16]byte]string{ownKey(scan, true).Plan: "no option"}
	differs := func(path string) {
		key := ownKey(scan, true).Plan
		if other, met := seen[key]; met && path != ".Paths" { // which the item of each file has
			t.Errorf("%s has the key of %s", path, other)
		}
		seen[key] = path
	}
	vary(reflect.ValueOf(in).Elem(), "", differs)
	in.Fields = make([]plan.Field, 1)
	vary(reflect.ValueOf(&in.Fields[0]).Elem(), ".Fields", differs)
	if len(seen) < 40 {
		t.Errorf("only %d options were tried", len(seen))
	}
}

type goFunction struct{}

func (goFunction) Name() string { return "f" }

type futureOp struct{ plan.Limit }

func TestWhatAKeyCannotCoverIsRefused(t *testing.T) {
	call := &plan.Expr{Kind: plan.Call, Type: column.BoolType, Func: goFunction{}}
	refused := []plan.Op{&plan.Pipe{}, &futureOp{}, &plan.Filter{Condition: &plan.Expr{Kind: plan.Call, Args: []*plan.Expr{call}}}}
	for _, op := range append(slices.Clone(refused), &plan.Filter{Condition: plan.Bool(false)}) {
		node := &plan.Node{Op: op}
		inLoop := &plan.Node{Op: &plan.Loop{Body: &plan.Plan{Outputs: []*plan.Output{{Table: &plan.Table{Node: node}}}}}}
		for _, before := range []*plan.Node{node, inLoop} {
			key := New(&plan.Plan{}, nil, false).Key(&plan.Node{Op: &plan.Limit{}, Inputs: []*plan.Node{before}})
			if (key.Refusal != "") != slices.Contains(refused, op) {
				t.Errorf("after %T in %T, the refusal is %q", op, before.Op, key.Refusal)
			}
		}
	}
	s := newSpeller()
	s.add(struct{ Options map[string]int }{map[string]int{"a": 1}})
	if s.refusal == "" {
		t.Error("a map was spelled, though it has no order")
	}
}
