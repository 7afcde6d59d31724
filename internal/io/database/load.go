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
	writes, emptied, err := l.findTables(c)
	if err != nil {
		return err
	}
	for _, t := range writes {
		var err error
		if t.table.exists {
			_, err = t.inspect(c, emptied)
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

// findTables also returns the quoted names of the tables that lose all their rows.
func (l *Load) findTables(c conn) (writes []*write, emptied []string, err error) {
	for _, t := range l.targets {
		found, err := c.table(t.Database.Table)
		if err != nil {
			return nil, nil, t.failure(err)
		}
		writes = append(writes, &write{Target: t, table: found})
		if t.Replace.Mode == plan.ReplaceAll {
			emptied = append(emptied, found.quoted)
		}
	}
	return writes, emptied, nil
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
	writes, emptied, err := l.findTables(l.conn)
	if err != nil {
		return err
	}
	for i, w := range writes {
		if slices.ContainsFunc(writes[:i], func(other *write) bool { return other.table.quoted == w.table.quoted }) {
			return w.failure(refuse("another output goes there too; give each a table of its own"))
		}
		if err := w.open(l.conn, emptied); err != nil {
			return w.failure(err)
		}
	}
	// A table is emptied after those that refer to it, and filled before them, if the job lists it first.
	for _, w := range slices.Backward(writes) {
		if err := w.deleteOld(l.conn); err != nil {
			return w.failure(err)
		}
	}
	for _, w := range writes {
		if err := l.conn.insert(w.table, w.columns, w.convertRows); err != nil {
			return w.failure(err)
		}
	}
	if err := l.conn.settle(); err != nil {
		return l.failure(err)
	}
	if !slices.ContainsFunc(writes, func(w *write) bool { return w.table.reacts }) {
		return nil
	}
	for _, w := range writes {
		if err := w.verify(l.conn); err != nil {
			return w.failure(err)
		}
	}
	return nil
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

// CheckOutput says what a table cannot take, as a diag.List. It makes no connection.
func CheckOutput(o *plan.Output) error {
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
