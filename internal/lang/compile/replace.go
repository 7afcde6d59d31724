package compile

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// settleReplace works out which partitions an output stands for, whether or not they get rows.
func (c *compiler) settleReplace(o *plan.Output, named []job.Column) {
	switch o.Replace.Mode {
	case plan.ReplaceNamed:
		for _, entry := range named {
			o.Replace.Fixed = append(o.Replace.Fixed, c.namedPartitions(o, entry))
		}
	case plan.ReplaceUnstated: // to refuse before the work, and not after it
		o.Replace.Fixed, _ = fixedPartitions(o)
	case plan.ReplacePartitions:
		c.replaceFixed(o)
	}
}

func partitionColumn(o *plan.Output, name string) plan.Column {
	return o.Table.Columns[slices.Index(o.Table.Columns.Names(), name)]
}

// namedPartitions compiles an entry of replace: {day: params.day}, whose value may be a list.
func (c *compiler) namedPartitions(o *plan.Output, entry job.Column) plan.Fixed {
	name := entry.Name.Text
	if !c.checkReplaced(o, entry.Name) {
		return plan.Fixed{}
	}
	noColumns := &rows{}
	for _, col := range o.Table.Columns {
		noColumns.lose([]field{{name: col.Name}}, "differs from row to row; replace takes a constant, such as a param")
	}
	e := c.expression(entry.Expr, c.rowScope(noColumns))
	if e.Kind != plan.Literal {
		if e.Kind != plan.Invalid {
			c.mistakes.Addf(entry.Expr.Pos, "replace takes a constant, such as a param, and this cannot be worked out before the run")
		}
		return plan.Fixed{}
	}
	col := partitionColumn(o, name)
	given := []*column.Vector{e.Value}
	if e.Type.Kind == column.List && col.Type.Kind != column.List {
		given = elementsOf(e.Value)
	}
	values, err := valuesAs(col.Type, given...)
	if err != nil {
		c.mistakes.Addf(entry.Expr.Pos, "column %s is of type %s: %v", diag.Quote(name), col.Type, err)
	}
	return plan.Fixed{Column: name, Values: values}
}

// valuesAs reads the text of each one-row vector as a value of type t, just as a folder's name is read.
func valuesAs(t column.Type, constants ...*column.Vector) (*column.Vector, error) {
	values := column.NewVector(t)
	for _, constant := range constants {
		if constant.IsNull(0) {
			values.AppendNull()
		} else if err := appendValue(values, job.Value{Kind: column.String, Text: column.Text(constant, 0)}, cell.Options{}); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// fixedPartitions returns the partition columns that have one value in every row,
// and whether some where asks more of the rows than to equal a constant in such a column.
func fixedPartitions(o *plan.Output) (fixed []plan.Fixed, narrowed bool) {
	if len(o.PartitionBy) == 0 {
		return nil, false
	}
	known, terms := constantsOf(o.Table.Node, nil)
	used := map[*plan.Expr]bool{}
	for _, name := range o.PartitionBy {
		col := partitionColumn(o, name)
		k, found := known.find(plan.Ref(col))
		if !found || k.orNull && o.Replace.Mode == plan.ReplaceUnstated { // which would refuse to replace the totals
			continue
		}
		if values, err := valuesAs(col.Type, k.value); err == nil {
			fixed, used[k.term] = append(fixed, plan.Fixed{Column: name, Values: values}), true
		}
	}
	return fixed, slices.ContainsFunc(terms, func(term *plan.Expr) bool { return !used[term] })
}

// replaceFixed serves replace: partitions. If a where fixes every partition column, the run stands for that partition.
//
// If it fixes only some, the input may lack the others on purpose. Partitioned by country and day, a run for
// one day stands for all its countries, but a run for one country does not stand for all its days.
func (c *compiler) replaceFixed(o *plan.Output) {
	fixed, narrowed := fixedPartitions(o)
	isDate := func(name string) bool {
		kind := partitionColumn(o, name).Type.Kind
		return kind == column.Date || kind == column.Timestamp
	}
	switch {
	case len(fixed) == 0:
	case len(fixed) == len(o.PartitionBy):
		o.Replace.Fixed = fixed
	case slices.ContainsFunc(fixed, func(f plan.Fixed) bool { return isDate(f.Column) }):
		o.Replace.Fixed, o.Replace.Doubtful = fixed, narrowed || c.hasOtherParam(fixed)
	case fixed[0].Column == o.PartitionBy[0] && !slices.ContainsFunc(o.PartitionBy, isDate):
		o.Replace.Fixed, o.Replace.Doubtful = fixed, true
	}
}

// hasOtherParam reports whether a param that gives no fixed value could choose a part of the input, as in ${shop}.csv.
func (c *compiler) hasOtherParam(fixed []plan.Fixed) bool {
	for _, param := range c.params {
		gives := func(f plan.Fixed) bool { return column.Text(f.Values, 0) == column.Text(param.Value, 0) }
		if param.Kind == plan.Literal && !slices.ContainsFunc(fixed, gives) {
			return true
		}
	}
	return false
}
