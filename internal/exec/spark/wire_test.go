package spark

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

func TestMessagesKeepWhatOtherEncodingsLose(t *testing.T) {
	sent := &plan.Node{
		Op: &plan.Scan{Input: &plan.Input{
			Header: new(bool), Quote: new(string), Content: []byte{}, MaxErrors: -1, Paths: []plan.Path{{Text: "caf\xe9.csv"}},
		}},
		Columns: plan.Columns{{Type: column.ListOf(column.ListOf(column.DecimalOf(3)))}},
	}
	if got := unmarshal[plan.Node](marshal(sent)); !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v, want %+v", got, sent)
	}
}

func TestSharedExpressionsAreSentOnce(t *testing.T) {
	e := plan.NullOf(column.IntType)
	for range 100 {
		e = &plan.Expr{Kind: plan.Call, Name: "+", Args: []*plan.Expr{e, e}}
	}
	got := unmarshal[plan.Expr](marshal(e))
	for range 100 {
		if got.Args[0] != got.Args[1] {
			t.Fatal("a shared expression became two")
		}
		got = got.Args[0]
	}
	if got.Value.Len() != 1 || !got.Value.IsNull(0) {
		t.Errorf("got the literal %+v", got.Value)
	}
}

func TestNoDamageToAStreamGoesUnnoticed(t *testing.T) {
	sent := slices.Concat(frame{sender: 3, data: []byte("rows")}.encode(nil, 0), frame{sender: 3, number: 1, marker: true}.encode(nil, 0))
	receive := func(data []byte) error {
		return (&inbox{reader: bytes.NewReader(data)}).receive(1, func(frame) error { return nil })
	}
	if err := receive(sent); err != nil {
		t.Fatal(err)
	}
	for size := range sent {
		if err := receive(sent[:size]); !errors.Is(err, errIncomplete) {
			t.Errorf("cut to %d bytes: got %v", size, err)
		}
	}
	for at := HeaderSize; at < frameHeaderSize+len("rows"); at++ {
		damaged := slices.Clone(sent)
		damaged[at] ^= 1
		if err := receive(damaged); !errors.Is(err, errDamaged) {
			t.Errorf("changed at %d: got %v", at, err)
		}
	}
	if err := receive(slices.Concat(sent, sent)); !errors.Is(err, errIncomplete) {
		t.Errorf("sent twice: got %v", err)
	}
}
