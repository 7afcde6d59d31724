package physical

import (
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/expr/aggregate"
	"mrspec/internal/plan"
)

// Shuffle runs its inputs into an exchange, and gives the rows that come out.
type Shuffle struct {
	Exchange *Exchange
	Inputs   []*Pipeline
	// Holding, if set, is a quicker exchange that holds the values of some calls. A run takes it if they are sure to fit in memory.
	Holding *Exchange
}

// Exchange is the work on both sides of a shuffle. It is all that a task needs to know of it.
type Exchange struct {
	Node   *plan.Node
	Method Method
	// Serves is the node of the logical plan that the work is for: Node, unless the planner made that.
	Serves *plan.Node

	// Of an aggregate: the calls that need every row, and those whose values are shuffled apart and counted.
	Sequential, Counted []*plan.AggregateCall
}

func sortExchange(node *plan.Node, op *plan.Sort) *Exchange {
	if op.Keep > 0 {
		return &Exchange{Node: node, Serves: node, Method: TopN}
	}
	return &Exchange{Node: node, Serves: node, Method: FullSort}
}

// aggregateExchange combines rows before the shuffle, unless a call must see each of them in its turn.
func aggregateExchange(node *plan.Node, op *plan.Aggregate) *Exchange {
	x := &Exchange{Node: node, Serves: node, Method: Combined}
	for _, call := range op.Calls {
		switch aggregate.MethodOf(call) {
		case aggregate.Sequential:
			x.Sequential = append(x.Sequential, call)
		case aggregate.Counted:
			x.Counted = append(x.Counted, call)
		default:
		}
	}
	if len(x.Sequential) > 0 || len(op.Order) > 0 {
		x.Method = NotCombined
	}
	return x
}

// holding returns an aggregate's exchange without the counting of the values that can be held, or nil if there are none.
func holding(x *Exchange) *Exchange {
	if x.Method != Combined || !slices.ContainsFunc(x.Counted, aggregate.CanHold) {
		return nil
	}
	held := *x
	held.Method, held.Counted = Held, slices.DeleteFunc(slices.Clone(x.Counted), aggregate.CanHold)
	return &held
}

// How implements Source.
func (s *Shuffle) How() string {
	switch x := s.Exchange; x.Method {
	case Combined:
		if s.Holding != nil {
			return "combined in the map, but each distinct value is shuffled for " + describeCalls(x.Counted) + "; quantiles hold their values if those fit in memory"
		}
		if len(x.Counted) > 0 {
			return "combined in the map, but each distinct value is shuffled for " + describeCalls(x.Counted)
		}
		return "combined in the map"
	case NotCombined:
		if len(x.Sequential) > 0 {
			return "not combined: every row is shuffled, for " + describeCalls(x.Sequential)
		}
		return "not combined: every row is shuffled, to be put in order"
	case MergeJoin:
		if x.Node.Op.(*plan.Join).Unordered {
			return "merge join: both sides are sorted by key"
		}
		return "merge join: both sides are sorted by key, as the result must be"
	case TopN:
		op := x.Node.Op.(*plan.Sort)
		if len(op.Key) > 0 {
			return fmt.Sprintf("top %d of each key: no more are kept while sorting", op.Keep)
		}
		return fmt.Sprintf("top %d: no more are kept while sorting", op.Keep)
	case FullSort:
		return "shuffle and sort"
	default:
		return string(x.Method)
	}
}

func describeCalls(calls []*plan.AggregateCall) string {
	texts := make([]string, len(calls))
	for i, call := range calls {
		texts[i] = call.Describe()
	}
	return strings.Join(texts, ", ")
}

func (s *Shuffle) line(number func(*Pipeline) int) string {
	return fmt.Sprintf("%s of %s (%s)", stageOf(s.Exchange.Node), numbers(s.Inputs, " and ", number), s.Exchange.Method)
}
