package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// Target is an output to a table.
type Target struct {
	*plan.Output
	// Rows gives all its rows, once the job has made them, and as often as it is called.
	Rows func(column.Emit) error
}

// Load writes the targets that lie in one database, in one transaction.
type Load struct {
	ctx     context.Context
	targets []Target
	conn    conn // from Prepare on
}

// NewLoads returns a load for each database of the targets, or the refusals that can be made before any work, as a diag.List.
func NewLoads(ctx context.Context, targets []Target) ([]*Load, error) {
	var loads []*Load
	for _, t := range targets {
		i := slices.IndexFunc(loads, func(l *Load) bool { return identity(l.address()) == identity(t.Database.Address) })
		if i < 0 {
			i, loads = len(loads), append(loads, &Load{ctx: ctx})
		}
		loads[i].targets = append(loads[i].targets, t)
	}
	var mistakes diag.List
	for _, l := range loads {
		if err := l.check(&mistakes); err != nil {
			return nil, err
		}
	}
	// Every run locks its databases in the same order, or two could wait for each other.
	slices.SortFunc(loads, func(a, b *Load) int { return strings.Compare(identity(a.address()), identity(b.address())) })
	return loads, mistakes.Err()
}

func (l *Load) address() plan.Path { return l.targets[0].Database.Address }

// A refusal is a reason not to write a table that the user can settle in the job.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func (t Target) failure(err error) error {
	if errors.As(err, new(refusal)) {
		return diag.Errorf(t.Database.Pos, "will not write %s: %v", subject(t.Database), err)
	}
	return failure("write", t.Database, err)
}

func (l *Load) check(mistakes *diag.List) error {
	postgres := IsPostgres(l.address().Text)
	for i, t := range l.targets {
		if slices.ContainsFunc(l.targets[:i], func(other Target) bool {
			return other.Database.Table == t.Database.Table || !postgres && strings.EqualFold(other.Database.Table, t.Database.Table)
		}) {
			mistakes.Addf(t.Database.Pos, "will not write %s: another output goes there too; give each a table of its own", subject(t.Database))
		}
	}
	c, err := startReading(l.ctx, l.targets[0].Database)
	if errors.Is(err, fs.ErrNotExist) && !postgres {
		return nil
	}
	if err != nil {
		return l.targets[0].failure(err)
	}
	defer c.close()
	for _, t := range l.targets {
		found, err := c.table(t.Database.Table)
		if err == nil && found.exists {
			_, err = t.inspect(c, found)
		}
		var refused diag.List
		if errors.As(t.failure(err), &refused) {
			*mistakes = append(*mistakes, refused...)
		} else if err != nil {
			return t.failure(err)
		}
	}
	return nil
}

// inspect makes the refusals for a table that exists, and returns its column for each of the output's.
func (t Target) inspect(c conn, found *table) ([]stored, error) {
	if found.view {
		return nil, refuse("it is a view; name a table")
	}
	all, err := columnsOf(c, found)
	if err != nil {
		return nil, err
	}
	var columns []stored
	for _, name := range t.Table.Columns.Names() {
		i, err := find(all, name)
		switch {
		case err != nil:
			return nil, err
		case i < 0:
			return nil, refuse("it has no column %s; leave that out of the output, add it to the table, or drop the table; its columns are %s",
				diag.Quote(name), diag.Choices(names(all)))
		case slices.Contains(names(columns), all[i].name):
			return nil, refuse("two of the output's columns would go to its column %s; rename one", diag.Quote(all[i].name))
		}
		columns = append(columns, all[i])
	}
	anyRow, err := firstColumn(c, "select 1 from "+found.quoted+" limit 1")
	switch {
	case err != nil || len(anyRow) == 0:
		return columns, err
	case t.Replace.Mode == plan.ReplaceUnstated:
		return nil, refuse("it has rows; say which to replace, with replace: all or as in replace: {day: params.day}")
	}
	other, err := c.cascade(found)
	if other != "" {
		return nil, refuse("deleting its rows would change those of table %s, whose foreign key says so; write another table, and merge that in", diag.Quote(other))
	}
	return columns, err
}

// Prepare writes all tables, which nobody else sees before Publish.
func (l *Load) Prepare() (err error) {
	l.conn, err = connect(l.ctx, l.address(), true)
	if err != nil {
		return l.targets[0].failure(err)
	}
	if err := l.conn.beginWriting(l.targets[0].Database.Zone); err != nil {
		return l.targets[0].failure(err)
	}
	var written []string
	for _, t := range l.targets {
		found, err := l.conn.table(t.Database.Table)
		if err == nil && slices.Contains(written, found.quoted) {
			err = refuse("another output goes there too; give each a table of its own")
		}
		if err == nil {
			written, err = append(written, found.quoted), t.write(l.conn, found)
		}
		if err != nil {
			return t.failure(err)
		}
	}
	return l.failure(l.conn.settle())
}

// Publish commits.
func (l *Load) Publish() error { return l.failure(l.conn.commit()) }

func (l *Load) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", diag.Escape(l.address().Text), err)
}

// Close gives up what was not published.
func (l *Load) Close() {
	if l.conn != nil {
		l.conn.close()
	}
}

func (t Target) write(c conn, found *table) error {
	var err error
	if !found.exists {
		err = t.create(c, found)
	} else if !found.view {
		err = c.lock(found)
	}
	if err != nil {
		return err
	}
	columns, err := t.inspect(c, found)
	if err != nil {
		return err
	}
	converters := make([]*converter, len(columns))
	for i, col := range columns {
		converters[i], err = newConverter(t.Table.Columns[i].Type, col, t.Database.Zone)
		if err != nil {
			return err
		}
	}
	if found.exists && t.Replace.Mode != plan.ReplaceUnstated {
		if err := t.deleteOld(c, found, converters); err != nil {
			return err
		}
	}
	return c.insert(found, columns, func(emit column.Emit) error { return t.convertRows(converters, emit) })
}

func (t Target) create(c conn, free *table) error {
	var definitions []string
	for i, col := range t.Table.Columns {
		declaration, err := c.declaration(col.Type, func() (bool, error) { return t.outgrowsFloat(i) })
		if err != nil {
			return err
		}
		definitions = append(definitions, quote(col.Name)+" "+declaration)
	}
	return execute(c, statement{sql: "create table " + free.quoted + " (" + strings.Join(definitions, ", ") + ")"})
}

// outgrowsFloat reports whether a column of decimals has one that a float cannot keep.
func (t Target) outgrowsFloat(place int) (found bool, err error) {
	err = t.Rows(func(b *column.Batch) error {
		for row := 0; row < b.Len && !found; row++ {
			found = !b.Columns[place].IsNull(row) && !fitsFloat(b.Columns[place].Decimals[row])
		}
		return nil
	})
	return found, err
}

// deleteOld deletes, and never truncates or drops: readers go on seeing the old rows, and all that depends on the table stays.
func (t Target) deleteOld(c conn, found *table, converters []*converter) error {
	s := statement{sql: "delete from " + found.quoted + " where 1 = 1"}
	for _, fixed := range t.Replace.Fixed {
		to := converters[slices.Index(t.Table.Columns.Names(), fixed.Column)]
		values, failure := to.convert(fixed.Values)
		if failure != nil {
			return failure.Err
		}
		choices := []string{"1 = 0"}
		for row := range values.Len() {
			if values.IsNull(row) {
				choices = append(choices, to.to.sql+" is null")
			} else {
				choices = append(choices, c.equals(to.to, s.bind(asStored(values, to.to), row)))
			}
		}
		s.sql += " and (" + strings.Join(choices, " or ") + ")"
	}
	return execute(c, s)
}

// asStored returns values as text if that is what their column gets.
func asStored(values *column.Vector, to stored) *column.Vector {
	if to.typ.Kind != column.String {
		return values
	}
	texts := column.NewVector(column.StringType)
	for row := range values.Len() {
		texts.AppendString(column.Text(values, row))
	}
	return texts
}

func (t Target) convertRows(converters []*converter, emit column.Emit) error {
	named := make([]map[string]bool, len(t.Replace.Fixed))
	for i, fixed := range t.Replace.Fixed {
		named[i] = map[string]bool{}
		for row := range fixed.Values.Len() {
			named[i][string(column.AppendJSON(nil, fixed.Values, row))] = true
		}
	}
	converted, done := &column.Batch{Columns: make([]*column.Vector, len(converters))}, 0
	var text []byte
	return t.Rows(func(b *column.Batch) error {
		for i, fixed := range t.Replace.Fixed {
			values := b.Columns[slices.Index(t.Table.Columns.Names(), fixed.Column)]
			for row := range b.Len {
				text = column.AppendJSON(text[:0], values, row)
				if !named[i][string(text)] {
					return fmt.Errorf("row %d has %s %s, which replace does not name; leave such rows out with a where, or name that value too",
						done+row+1, diag.Escape(fixed.Column), diag.Escape(diag.Shorten(string(text))))
				}
			}
		}
		for i, c := range converters {
			var failure *column.RowError
			converted.Columns[i], failure = c.convert(b.Columns[i])
			if failure != nil {
				return fmt.Errorf("row %d: %w", done+failure.Row+1, failure.Err)
			}
		}
		converted.Len, done = b.Len, done+b.Len
		return emit(converted)
	})
}

// CheckOutput says what a table cannot take, as a diag.List. It makes no connection.
func CheckOutput(o *plan.Output) error {
	const longestName = 63 // bytes; PostgreSQL cuts longer ones
	var mistakes diag.List
	columns := o.Table.Columns.Names()
	if o.Replace.Mode == plan.ReplacePartitions || o.Replace.Mode == plan.ReplaceWritten {
		mistakes.Addf(o.At("replace", ""), "a table has no partitions; write replace: all, or name the rows as in replace: {day: params.day}")
	}
	if IsPostgres(o.Database.Address.Text) {
		for _, name := range slices.Concat(splitName(o.Database.Table), columns) {
			if len(name) > longestName {
				mistakes.Addf(o.Database.Pos, "PostgreSQL would cut the name %s, which has over %d bytes; shorten it", diag.Quote(name), longestName)
			}
		}
	}
	return mistakes.Err()
}
