package preview

import (
	"context"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/io/format/table"
	"mrspec/internal/plan"
)

// Preview is the rows at each stage of some steps.
type Preview struct {
	stages []stage
	// Unreadable is set if an input failed. Unlike the failure of a later stage, that cannot be due to the sample.
	Unreadable bool
}

type stage struct {
	title   string
	columns []string
	rows
}

// stages lists the stages of the plan's steps, each after what it reads, and any other node that failed or skipped rows.
func (v *previewer) stages(ctx context.Context, p *plan.Plan, tables []*plan.Table) *Preview {
	preview, listed := &Preview{}, map[*plan.Node]bool{}
	for _, step := range p.Steps {
		nodes := slices.DeleteFunc(plan.Walk(step.Node), isLoopInput)
		own := slices.DeleteFunc(slices.Clone(nodes), func(n *plan.Node) bool { return n.Step != step.Name })
		read := slices.DeleteFunc(nodes, func(n *plan.Node) bool { return n.Step == step.Name || listed[n] })
		for _, node := range slices.Concat(read, own) {
			if loop, ok := node.Op.(*plan.Loop); ok && node.Step == step.Name {
				preview.stages = append(preview.stages, v.firstRound(ctx, node, loop, tables)...)
			}
			r := v.result(ctx, node)
			listed[node], preview.Unreadable = true, preview.Unreadable || r.failure != nil && len(node.Inputs) == 0
			switch {
			case node == step.Node && node.Step == step.Name:
				preview.add(title(node, own)+", the result", node, step.Columns, r)
			case r.failure != nil || len(r.skipped) > 0 || endsStage(node, own):
				preview.add(title(node, own), node, shownColumns(node, step, p.Inputs, tables), r)
			}
		}
	}
	return preview
}

func isLoopInput(node *plan.Node) bool {
	_, is := node.Op.(*plan.LoopInput)
	return is
}

// firstRound lists the stages of a loop's steps, on the rows that the loop starts with.
func (v *previewer) firstRound(ctx context.Context, node *plan.Node, loop *plan.Loop, tables []*plan.Table) []stage {
	for _, inner := range plan.Walk(loop.Body.Roots()...) {
		if in, ok := inner.Op.(*plan.LoopInput); ok {
			source, r := node.Inputs[in.Number], v.result(ctx, node.Inputs[in.Number])
			var given plan.Columns
			for _, place := range in.Columns.Indexes(inner.Columns) {
				given = append(given, loop.Given[in.Number][place])
			}
			v.results[inner] = rows{Batch: pick(r.Batch, source, given), whole: r.whole}
		}
	}
	body := &plan.Plan{}
	for _, step := range loop.Body.Steps {
		computed := *step
		computed.Columns = slices.DeleteFunc(slices.Clone(step.Columns), func(c plan.Column) bool { return step.Node.Columns.Index(c.ID) < 0 })
		body.Steps = append(body.Steps, &computed)
	}
	stages := v.stages(ctx, body, slices.Concat(tables, body.Steps)).stages
	for i := range stages {
		stages[i].title = "round 1 of " + stages[i].title
	}
	return stages
}

// endsStage reports whether a node means something to the user: one of a step's own that completes a stage, or one that they read.
func endsStage(node *plan.Node, own []*plan.Node) bool {
	reader := slices.IndexFunc(own, func(n *plan.Node) bool { return slices.Contains(n.Inputs, node) })
	if reader < 0 || node.Step != own[reader].Step {
		return reader >= 0 && (own[reader].Stage != "loop" || len(node.Inputs) == 0) // the loop's steps show what it keeps for them
	}
	_, computes := node.Op.(*plan.Compute)
	return own[reader].Stage != node.Stage && (!computes || node.Stage != "order")
}

func title(node *plan.Node, own []*plan.Node) string {
	switch {
	case len(node.Inputs) == 0:
		return "input " + node.Step
	case !slices.Contains(own, node):
		return "step " + node.Step
	}
	text := node.Step + ": " + node.Stage
	if node.Stage == "key" {
		text = node.Step + ": shuffle"
	}
	// In a step with several maps, say whose stage this is.
	if slices.ContainsFunc(own, combines) {
		for !combines(node) && slices.Contains(own, node) {
			node = node.Inputs[0]
		}
		if !slices.Contains(own, node) {
			text += " of " + node.Step
		}
	}
	return text
}

func combines(node *plan.Node) bool { return node.Stage == "join" || node.Stage == "union" }

// shownColumns leaves out the columns that only the engine needs, and uses the names that the result and the steps before it give.
func shownColumns(node *plan.Node, step *plan.Table, inputs, tables []*plan.Table) plan.Columns {
	if op, ok := node.Op.(*plan.Assert); ok {
		return op.Shown
	}
	if i := slices.IndexFunc(inputs, func(t *plan.Table) bool { return t.Node == node }); i >= 0 {
		return slices.DeleteFunc(slices.Clone(node.Columns), func(c plan.Column) bool { return inputs[i].Columns.Index(c.ID) < 0 })
	}
	columns := slices.Clone(node.Columns)
	for _, earlier := range plan.Walk(node) {
		if op, ok := earlier.Op.(*plan.Aggregate); ok && earlier.Stage == "distinct" && len(op.Calls) > 0 && op.Calls[0].Name == "min" {
			columns = slices.DeleteFunc(columns, func(c plan.Column) bool { return c.ID == op.Calls[0].Column.ID })
		}
	}
	for i, c := range columns {
		for _, t := range tables {
			place := t.Columns.Index(c.ID)
			if place >= 0 && (slices.Contains(step.From, t.Name) || t.Name == node.Step && t.Name != step.Name) {
				columns[i].Name = t.Columns[place].Name
			}
		}
		if place := step.Columns.Index(c.ID); place >= 0 && node.Step == step.Name && node.Stage != "map" {
			columns[i].Name = step.Columns[place].Name
		}
	}
	return columns
}

func (p *Preview) add(title string, node *plan.Node, columns plan.Columns, r rows) {
	r.Batch = pick(r.Batch, node, columns)
	p.stages = append(p.stages, stage{title, columns.Names(), r})
}

// pick returns some columns of a node's rows.
func pick(b *column.Batch, node *plan.Node, columns plan.Columns) *column.Batch {
	picked := &column.Batch{Len: b.Len}
	for _, c := range columns {
		picked.Columns = append(picked.Columns, b.Columns[node.Columns.Index(c.ID)])
	}
	return picked
}

// Append appends the first rows of each stage, as text for people.
func (p *Preview) Append(dst []byte, rows int, style table.Options) []byte {
	if slices.ContainsFunc(p.stages, func(s stage) bool { return !s.whole }) {
		dst = append(dst, "This is a sample. Counts, aggregates and matches are those of the sample.\n"...)
	} else {
		dst = append(dst, "The inputs are small, so the sample is all of their rows.\n"...)
	}
	for _, s := range p.stages {
		size := prose.Count(int64(s.Len), "row")
		if !s.whole {
			size += " in the sample"
		}
		dst = prose.AppendHeading(append(dst, '\n'), s.title+" ("+size+")", style.Color)
		if s.Len > 0 && len(s.columns) > 0 {
			dst = table.Append(dst, s.columns, s.Slice(0, min(s.Len, rows)), style)
		}
		for _, message := range s.skipped {
			if !s.whole {
				message = "in the part that was read, " + message
			}
			dst = append(dst, diag.Escape(message)+"\n"...)
		}
		if s.failure != nil {
			dst = append(dst, "failed: "...)
			for line := range strings.SplitSeq(s.failure.Error(), "\n") {
				dst = append(dst, diag.Escape(line)+"\n"...)
			}
		}
	}
	return dst
}
