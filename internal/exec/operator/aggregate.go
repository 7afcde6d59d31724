package operator

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/key"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/expr/aggregate"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// aggregation runs an Aggregate. Its shuffle holds tagged streams of records for each key. The first has the
// partial states of the ordinary calls, or whole rows if a call needs them in order. Each expression under
// countDistinct, median or quantile has a stream of its own, of values and their counts. The shuffle sorts those,
// so a reducer holds nothing that grows with a key's rows but what is collected.
type aggregation struct {
	node    *plan.Node
	op      *plan.Aggregate
	streams []*stream
	// The mapper evaluates exprs: the key, and then each expression that a stream uses, once.
	exprs []*plan.Expr
}

// stream is one layout of record. Its columns are the key, the order, and then the values.
type stream struct {
	layout shuffle.Layout
	types  []column.Type
	// Places in exprs: of the key and the order, and of each call's arguments.
	keys  []int
	args  [][]int
	calls []*plan.AggregateCall
	raw   bool // the values are the calls' arguments, not their states

	counted []*plan.AggregateCall // the calls that a stream of counts is for
	total   int                   // the first stream's call that counts its values
}

func newAggregation(x *physical.Exchange) *aggregation {
	a := &aggregation{node: x.Node, op: x.Node.Op.(*plan.Aggregate)}
	first := a.newStream()
	first.raw = x.Method == physical.NotCombined
	for _, call := range a.op.Calls {
		if slices.Contains(x.Counted, call) {
			s := a.streamOfCounts(call.Args[0])
			s.counted = append(s.counted, call)
		} else {
			a.addCall(first, call)
		}
	}
	for _, o := range a.op.Order {
		a.addOrder(first, plan.Ref(o.Column), o)
	}
	for tag, s := range a.streams {
		s.layout.Tagged, s.layout.Tag = len(a.streams) > 1, tag
		for _, call := range s.calls {
			for _, t := range s.valueTypes(call) {
				s.layout.Value = append(s.layout.Value, key.Field{Column: len(s.types), Order: key.Unordered})
				s.types = append(s.types, t)
			}
		}
	}
	return a
}

func (s *stream) valueTypes(call *plan.AggregateCall) []column.Type {
	if !s.raw {
		return aggregate.NewCombiner(call).StateTypes()
	}
	var types []column.Type
	for _, arg := range call.Args {
		types = append(types, arg.Type)
	}
	return types
}

func (a *aggregation) newStream() *stream {
	s := &stream{types: a.op.Key.Types()}
	for i, c := range a.op.Key {
		s.layout.Group = append(s.layout.Group, key.Field{Column: i})
		s.keys = append(s.keys, a.place(plan.Ref(c)))
	}
	a.streams = append(a.streams, s)
	return s
}

func (a *aggregation) addOrder(s *stream, e *plan.Expr, o plan.Ordering) {
	s.layout.Order = append(s.layout.Order, orderField(len(s.types), o))
	s.types, s.keys = append(s.types, e.Type), append(s.keys, a.place(e))
}

func (a *aggregation) addCall(s *stream, call *plan.AggregateCall) {
	var args []int
	for _, arg := range call.Args {
		args = append(args, a.place(arg))
	}
	s.calls, s.args = append(s.calls, call), append(s.args, args)
}

func (a *aggregation) streamOfCounts(value *plan.Expr) *stream {
	place := a.place(value)
	for _, s := range a.streams[1:] {
		if s.keys[len(s.keys)-1] == place {
			return s
		}
	}
	s, first := a.newStream(), a.streams[0]
	a.addOrder(s, value, plan.Ordering{})
	a.addCall(s, countOf())
	s.total = len(first.calls)
	a.addCall(first, countOf(value))
	return s
}

func countOf(args ...*plan.Expr) *plan.AggregateCall {
	return &plan.AggregateCall{Name: "count", Args: args, Column: plan.Column{Type: column.IntType}}
}

func (a *aggregation) place(e *plan.Expr) int {
	place := slices.IndexFunc(a.exprs, func(known *plan.Expr) bool {
		return known == e || isSameColumn(known, e)
	})
	if place < 0 {
		place, a.exprs = len(a.exprs), append(a.exprs, e)
	}
	return place
}

func (a *aggregation) Configure(options *shuffle.Options) {
	options.SplitTags = a.op.Scattered && len(a.streams) > 1
}
