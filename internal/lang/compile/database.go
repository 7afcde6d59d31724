package compile

import (
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/database"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// settleDatabase fills in a database's params, and reports whether it could. Paths from the command line
// take the place of its address if they are one too, and otherwise of all of it, which gives nil.
func (c *compiler) settleDatabase(written *plan.Database, paths ...string) (*plan.Database, bool) {
	if written == nil || len(paths) > 1 || len(paths) == 1 && !database.IsAddress(paths[0]) {
		return nil, true
	}
	db, before, ok := *written, len(c.mistakes), true
	db.Zone = c.job.Zone
	if len(paths) == 1 {
		db.Address = plan.Path{Text: paths[0]}
	} else {
		db.Address, ok = c.fillPath(db.Address, verbatim)
	}
	c.record(db.Address.Pos, database.CheckAddress(db.Address.Text))
	if db.Query != "" {
		ok = c.bindQuery(&db) && ok
	} else {
		name, known := c.fillPath(plan.Path{Text: db.Table, Pos: db.Pos}, verbatim)
		db.Table, ok = name.Text, ok && known
	}
	return &db, ok && len(c.mistakes) == before
}

func (c *compiler) bindQuery(db *plan.Database) bool {
	for _, name := range c.paramNames() {
		if strings.Contains(db.Query, "${"+name+"}") {
			c.mistakes.Addf(db.Pos, "nothing is pasted into a query; write :%s, without quotes, to bind the param", diag.Escape(name))
			return false
		}
	}
	names, err := database.Params(db)
	c.record(db.Pos, err)
	ok := true
	for _, name := range names {
		e := c.param(job.Name{Text: name, Pos: db.Pos})
		db.Params, ok = append(db.Params, plan.Binding{Name: name, Value: e.Value}), ok && e.Kind != plan.Invalid
	}
	return ok
}

// placeInDatabase settles an output to a table. path is the command line's, if moved.
func (c *compiler) placeInDatabase(o *plan.Output, path string, moved bool) (ok bool) {
	var paths []string
	if moved {
		paths = append(paths, path)
	}
	o.Database, ok = c.settleDatabase(o.Database, paths...)
	if o.Database == nil {
		o.Path, o.Replace = plan.Path{Text: path}, plan.Replace{}
	} else {
		o.Path = o.Database.Address
	}
	return ok
}

// checkReplaced reports whether replace may name a column.
func (c *compiler) checkReplaced(o *plan.Output, name job.Name) bool {
	choices, where := o.PartitionBy, "in partition_by"
	if o.Database != nil {
		choices, where = o.Table.Columns.Names(), "a column of the output"
	}
	if o.Database != nil && o.Pivot != nil {
		choices = slices.DeleteFunc(choices, func(name string) bool { return name == o.Pivot.Columns.Text || name == o.Pivot.Values.Text })
		where = "a column that the pivot leaves"
	}
	if !slices.Contains(choices, name.Text) {
		c.mistakes.Addf(name.Pos, "replace names %s, which is not %s%s", diag.Quote(name.Text), where, diag.Suggest(name.Text, choices))
		return false
	}
	return true
}
