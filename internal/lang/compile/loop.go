package compile

import (
	"cmp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

const defaultMaxRounds = 100

// loopBody is a loop's steps, compiled for some types of its columns.
type loopBody struct {
	*block
	state  *plan.Node
	result []field // of the last step, in the order of the state's columns; nil if they do not fit
}

func (c *compiler) compileLoop(step *job.Step) *table {
	t, spec := &table{}, step.Loop
	var sources []string
	name, ok := c.source(spec.Start, step.Name.Pos)
	if !ok {
		return t
	}
	start := c.read(name, t, &sources)
	start.carryWhole()
	first := collect(visible(start.fields), func(f field) field { return field{name: f.name, expr: c.valueOf(f)} })
	if start.result == nil || slices.ContainsFunc(first, func(f field) bool { return f.expr.Kind == plan.Invalid }) {
		return t
	}
	body := c.settleBody(step, first, start.open)
	for _, inner := range spec.Steps {
		t.missing = cmp.Or(t.missing, body.tables[inner.Name.Text].missing)
	}
	op := c.loopEnd(spec)
	// A step has no result if something outside the loop that it reads has none. That has been reported.
	if body.result == nil || op == nil || len(body.results) < len(spec.Steps) {
		return t
	}
	if !slices.ContainsFunc(body.results, func(inner *plan.Table) bool { return slices.Contains(inner.From, c.step) }) {
		c.mistakes.Addf(spec.Steps[0].Name.Pos, "no step of this loop reads the last round's result, so every round would give the same rows; for that result, write from: %s",
			diag.Escape(step.Name.Text))
		return t
	}
	innerNames := collect(body.results, func(inner *plan.Table) string { return inner.Name })
	for _, inner := range body.results {
		sources = append(sources, without(inner.From, append(innerNames, c.step))...)
	}
	startNode, first := c.project(start.node, "start", first)
	op.Columns, op.Given, op.Body = body.state.Columns, []plan.Columns{columnsOf(first)}, c.bodyPlan(op, body)
	r := rows{node: c.node("loop", op, op.Columns, startNode), fields: collect(op.Columns, fieldOf), open: start.open}
	hoist(r.node, body.state)

	mistakes := len(c.mistakes)
	end := c.finish(&r, step, t, &sources)
	if len(c.mistakes) == mistakes {
		c.checkStepKeys(step, nil, reduction{Reduce: &job.Reduce{}}, end)
	}
	c.complete(t, r, sources, len(step.Assert) > 0 || slices.ContainsFunc(body.results, func(inner *plan.Table) bool { return inner.Asserts }))
	return t
}

// settleBody compiles a loop's steps until they give the types that they get, and widens first to those.
// So ranks may start as 1 and go on as floats.
func (c *compiler) settleBody(step *job.Step, first []field, open bool) loopBody {
	const mostWidenings = 3 // from nil to an int, a decimal and a float
	last := step.Loop.Steps[len(step.Loop.Steps)-1].Name
	for attempt := 0; ; attempt++ {
		mistakes := len(c.mistakes)
		body := c.compileBody(step, first, open)
		if body.result == nil || len(c.mistakes) > mistakes {
			return loopBody{block: body.block}
		}
		settled := true
		for i, f := range body.result {
			got := first[i].expr.Type
			wider, fits := scalar.Unify(got, f.expr.Type)
			switch {
			case !fits:
				c.mistakes.Addf(last.Pos, "%s is of type %s when a round starts, but %s when it ends; convert one of them%s",
					diag.Quote(f.name), got, f.expr.Type, c.declareHint(first[i].expr, f.expr.Type))
			case wider == got:
				body.result[i].expr = typecheck.Convert(f.expr, got)
			case attempt == mostWidenings:
				c.mistakes.Addf(last.Pos, "the type of %s grows with every round, here from %s to %s; round a decimal to a fixed scale, or make it a float",
					diag.Quote(f.name), got, wider)
			default:
				first[i].expr, settled = typecheck.Convert(first[i].expr, wider), false
			}
		}
		if len(c.mistakes) > mistakes {
			return loopBody{block: body.block}
		} else if settled {
			return body
		}
	}
}

func (c *compiler) compileBody(step *job.Step, first []field, open bool) loopBody {
	columns := collect(first, func(f field) plan.Column { return c.newColumn(f.name, f.expr) })
	state := &table{rows: rows{node: c.node("loop", &plan.LoopInput{Columns: columns}, columns), fields: collect(columns, fieldOf), open: open}}
	state.result = &plan.Table{Name: c.step, Node: state.node, Columns: columns}
	b := &block{file: c.block.file, steps: step.Loop.Steps, tables: map[string]*table{}, outer: c.block, loop: step.Name.Text, state: state}
	var last *table
	for i, inner := range b.steps {
		last = c.stepTable(b, i, inner.Name.Pos)
	}
	body := loopBody{block: b, state: state.node}
	if last.result == nil {
		return body
	}
	if ours, theirs := namesOf(last.fields), namesOf(first); len(without(ours, theirs))+len(without(theirs, ours)) > 0 {
		c.mistakes.Addf(b.steps[len(b.steps)-1].Name.Pos, "a loop's last step must have the columns of start, which are [%s], but this has [%s]",
			diag.Choices(theirs), diag.Choices(ours))
		return body
	}
	result := collect(columns, func(col plan.Column) field {
		return field{name: col.Name, expr: c.valueOf(last.fields[slices.IndexFunc(last.fields, named(col.Name))])}
	})
	if !slices.ContainsFunc(result, func(f field) bool { return f.expr.Kind == plan.Invalid }) {
		body.result = result
	}
	return body
}

// loopEnd returns a loop that knows only when it ends, or nil for a mistake.
func (c *compiler) loopEnd(spec *job.Loop) *plan.Loop {
	op := &plan.Loop{Ends: plan.EndsWhenSame, Rounds: defaultMaxRounds, While: spec.While.Text}
	if spec.MaxRounds != nil {
		op.Rounds = c.count("max_rounds", spec.MaxRounds)
	}
	switch {
	case spec.Rounds != nil:
		rounds := c.count("rounds", spec.Rounds)
		if spec.MaxRounds != nil && rounds > op.Rounds {
			c.mistakes.Addf(spec.Rounds.Pos, "%d rounds are more than max_rounds, which is %d", rounds, op.Rounds)
		}
		op.Ends, op.Rounds = plan.EndsByCount, rounds
	case op.While == "":
	case stepIndex(spec.Steps, op.While) < 0:
		c.mistakes.Addf(spec.While.Pos, "while takes the name of one of the loop's steps, which goes on while that has rows, and %s is none%s",
			diag.Quote(op.While), diag.Suggest(op.While, stepNames(spec.Steps)))
		return nil
	default:
		op.Ends = plan.EndsWhenEmpty
	}
	return op
}

// bodyPlan gives the steps of a loop their outputs.
func (c *compiler) bodyPlan(op *plan.Loop, body loopBody) *plan.Plan {
	last := body.results[len(body.results)-1]
	node, result := c.project(last.Node, "round", body.result)
	tables := []*plan.Table{{Name: last.Name, Node: node, Columns: columnsOf(result)}}
	switch op.Ends {
	case plan.EndsWhenEmpty:
		watched := body.tables[op.While].result
		tables = append(tables, &plan.Table{Name: watched.Name, Node: c.anyRows(watched.Node)})
	case plan.EndsWhenSame:
		tables = append(tables, &plan.Table{Name: last.Name, Node: c.anyRows(c.changedRows(body.state, node))})
	default:
	}
	outputs := []*plan.Output{{Name: "for the next round", Table: tables[0]}}
	if len(tables) > 1 {
		outputs = append(outputs, &plan.Output{Name: "whether to go on", Table: tables[1]})
	}
	return &plan.Plan{Steps: body.results, Outputs: outputs, LastID: c.plan.LastID}
}

// anyRows returns a node that has one row if another has any, in whatever order.
func (c *compiler) anyRows(node *plan.Node) *plan.Node {
	return c.groupsWhere("while", node, nil, c.internalCall("count"), "!=", 0)
}

// changedRows returns the rows that one of two nodes of like columns has more often than the other.
func (c *compiler) changedRows(before, after *plan.Node) *plan.Node {
	columns := collect(before.Columns, func(col plan.Column) plan.Column { return c.plan.NewColumn(col.Name, col.Type) })
	sign := c.plan.NewColumn("sign", column.IntType)
	op := &plan.Union{Columns: append(slices.Clip(columns), sign)}
	both := c.node("while", op, op.Columns)
	for i, node := range []*plan.Node{before, after} {
		signed, _ := c.project(node, "while", append(collect(node.Columns, fieldOf), field{expr: plan.Int(int64(2*i - 1))}))
		both.Inputs, op.Sources = append(both.Inputs, signed), append(op.Sources, signed.Columns.IDs())
	}
	return c.groupsWhere("while", both, columns, c.internalCall("sum", plan.Ref(sign)), "!=", 0)
}

// hoist makes inputs of the loop out of all that its body reads and that does not depend on the state.
func hoist(loop, state *plan.Node) {
	op := loop.Op.(*plan.Loop)
	changes, leaves := map[*plan.Node]bool{state: true}, map[*plan.Node]*plan.Node{}
	inBody := func(node *plan.Node) *plan.Node {
		if changes[node] {
			return node
		}
		if leaves[node] == nil {
			leaves[node] = &plan.Node{Op: &plan.LoopInput{Number: len(loop.Inputs), Columns: node.Columns}, Columns: node.Columns, Step: node.Step, Stage: node.Stage}
			loop.Inputs, op.Given = append(loop.Inputs, node), append(op.Given, node.Columns)
		}
		return leaves[node]
	}
	for _, node := range plan.Walk(op.Body.Roots()...) {
		if slices.ContainsFunc(node.Inputs, func(input *plan.Node) bool { return changes[input] }) {
			changes[node], node.Inputs = true, collect(node.Inputs, inBody)
		}
	}
	for _, step := range op.Body.Steps {
		if step.Asserts {
			step.Node = inBody(step.Node)
		}
	}
	for _, o := range op.Body.Outputs {
		o.Table.Node = inBody(o.Table.Node)
	}
}
