package compile

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// field is a column under the name by which expressions find it.
type field struct {
	name string
	tag  string // the map or lookup that it comes from, which may stand before its name
	expr *plan.Expr
	pos  diag.Pos // set if listed

	usedAs string // the bare name by which a watched expression has found it

	listed    bool // named in the part of the step being compiled
	hidden    bool // not among the default columns
	qualified bool // found as tag.name, and unless it is spare only so
	spare     bool // qualified, but also found by its bare name if no other column has that
	shadowed  bool // a later column has taken its name
}

// column returns the column of a field that has been computed.
func (f field) column() plan.Column {
	return plan.Column{ID: f.expr.Column, Name: f.name, Type: f.expr.Type}
}

func (f field) fullName() string {
	if f.tag == "" {
		return f.name
	}
	return f.tag + "." + f.name
}

func columnsOf(fields []field) plan.Columns { return collect(fields, field.column) }

func fieldOf(col plan.Column) field { return field{name: col.Name, expr: plan.Ref(col)} }

func namesOf(fields []field) []string { return collect(fields, func(f field) string { return f.name }) }

func named(name string) func(field) bool {
	return func(f field) bool { return f.name == name && !f.qualified }
}

func visible(fields []field) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.hidden })
}

// rows is a point in a step: the node so far, and the names of its columns. Slices are shared, so never changed in place.
type rows struct {
	node   *plan.Node
	key    plan.Columns
	fields []field

	// gone says, for names that the user may expect here, why they are not.
	gone map[string]string
	// open is set where a test stands in for a file whose header would name the columns. Any other name is then null.
	open bool
}

// gain adds fields of distinct names, which take their names from any earlier ones.
func (r *rows) gain(added ...field) {
	taken := map[string]bool{}
	for _, f := range added {
		taken[f.name] = true
	}
	r.fields = slices.Concat(r.fields, added)
	for i, earlier := range r.fields[:len(r.fields)-len(added)] {
		r.fields[i].shadowed = earlier.shadowed || taken[earlier.name] && !earlier.qualified
	}
}

// lose notes why fields are out of reach from now on.
func (r *rows) lose(fields []field, why string) {
	if r.gone == nil {
		r.gone = map[string]string{}
	}
	for _, f := range fields {
		r.gone[f.fullName()] = why
		if !f.qualified {
			r.gone[f.name] = why
		}
	}
}

func (c *compiler) node(stage string, op plan.Op, columns plan.Columns, inputs ...*plan.Node) *plan.Node {
	return &plan.Node{Op: op, Inputs: inputs, Columns: columns, Step: c.step, Stage: stage}
}

// apply adds a node that passes on all the columns of r, and makes the added ones.
func (c *compiler) apply(r *rows, stage string, op plan.Op, added ...plan.Column) {
	r.node = c.node(stage, op, slices.Concat(r.node.Columns, added), r.node)
}

// newColumn returns a column for the values of e, and lets it inherit what is known of them.
func (c *compiler) newColumn(name string, e *plan.Expr) plan.Column {
	col := c.plan.NewColumn(name, e.Type)
	switch e.Kind {
	case plan.Invalid:
		c.invalid[col.ID] = true
	case plan.ColumnRef:
		c.origins[col.ID], c.invalid[col.ID] = c.origins[e.Column], c.invalid[e.Column]
	}
	return col
}

// valueOf returns the expression for a use of f.
func (c *compiler) valueOf(f field) *plan.Expr {
	if f.expr.Kind == plan.ColumnRef && c.invalid[f.expr.Column] {
		return invalid()
	}
	return f.expr
}

// assign gives a field a new column in compute.
func (c *compiler) assign(compute *plan.Compute, f field) field {
	col := c.newColumn(f.name, f.expr)
	compute.Assignments = append(compute.Assignments, plan.Assignment{Column: col, Expr: f.expr})
	f.expr = plan.Ref(col)
	return f
}

// compute adds to r a column for each field that is not one yet, and returns the fields as columns.
func (c *compiler) compute(r *rows, stage string, fields []field) []field {
	op := &plan.Compute{}
	fields = collect(fields, func(f field) field {
		if f.expr.Kind == plan.ColumnRef {
			return f
		}
		return c.assign(op, f)
	})
	if len(op.Assignments) > 0 {
		c.apply(r, stage, op, collect(op.Assignments, func(a plan.Assignment) plan.Column { return a.Column })...)
	}
	return fields
}

// project returns a node of just these fields, under IDs that no other branch of the plan has.
func (c *compiler) project(from *plan.Node, stage string, fields []field) (*plan.Node, []field) {
	op := &plan.Compute{}
	fields = collect(fields, func(f field) field { return c.assign(op, f) })
	return c.node(stage, op, columnsOf(fields), from), fields
}

func invalid() *plan.Expr { return &plan.Expr{Kind: plan.Invalid} }
