package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

const connectPatience = 30 * time.Second

// settings fix how values are spelled, and the zone of times, whatever the server's and the user's defaults are.
func settings(zone string) string {
	spelled := literal(cmp.Or(zone, "UTC"))
	if location, err := cell.Zone(zone); err == nil && strings.ContainsAny(zone, "0123456789") && !strings.Contains(zone, "/") && strings.ContainsAny(zone, "+-") {
		// As a name, +08:00 would lie west of Greenwich.
		spelled = "interval " + literal(time.Unix(0, 0).In(location).Format("-07:00")) + " hour to minute"
	}
	return "set local datestyle = iso; set local intervalstyle = postgres; set local extra_float_digits = 3; " +
		"set local bytea_output = hex; set local standard_conforming_strings = on; set local time zone " + spelled
}

// postgres is a connection to a server.
type postgres struct {
	ctx     context.Context
	url     string
	server  *pgconn.PgConn
	reading *plan.Database
}

func connectPostgres(ctx context.Context, url string) (conn, error) {
	c := &postgres{ctx: ctx, url: url}
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, c.explain(err)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectPatience)
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "mrspec")
	c.server, err = pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, c.explain(err)
	}
	c.server.Frontend().SetMaxBodyLen(int(min(max(memory.Limit(ctx)/8, 8<<20), 1<<30)))
	return c, nil
}

// explain words an error of the server or the driver.
func (c *postgres) explain(err error) error {
	if err == nil || c.ctx.Err() != nil {
		return cmp.Or(c.ctx.Err(), err)
	}
	const wrongPassword, lockTimeout = "28P01", "55P03"
	if reply, ok := errors.AsType[*pgconn.PgError](err); ok {
		text := reply.Message
		for _, more := range []string{reply.Detail, reply.Where, reply.Hint} {
			if more != "" {
				text += "; " + diag.Shorten(strings.TrimSuffix(more, "."))
			}
		}
		switch reply.Code {
		case wrongPassword:
			text += "; set PGPASSWORD, or put the password in ~/.pgpass"
		case lockTimeout:
			text = "another transaction keeps it locked; end that, and run the job again"
		}
		return errors.New(diag.Escape(text))
	}
	if errors.As(err, new(*pgproto3.ExceededMaxBodyLenErr)) {
		return errors.New("a row takes more than an eighth of --memory; raise that")
	}
	cause := err.Error()
	if network, ok := errors.AsType[*net.OpError](err); ok {
		cause = network.Err.Error()
	}
	cause = diag.Escape(diag.HidePasswords(strings.Join(strings.Fields(cause), " ")))
	if c.server == nil {
		return fmt.Errorf("no connection (%s); check the address, PostgreSQL's variables such as PGHOST, and that the server runs", cause)
	}
	return fmt.Errorf("%w (%s)", errLost, cause)
}

var errLost = lostConnection{}

type lostConnection struct{}

func (lostConnection) Error() string { return "the connection was lost" }

// Passing tells an engine that can run a task again.
func (lostConnection) Passing() bool { return true }

func (c *postgres) script(sql string) error { return c.explain(c.server.Exec(c.ctx, sql).Close()) }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (c *postgres) beginReading(db *plan.Database) error {
	c.reading = db
	sql := "begin isolation level repeatable read read only; "
	if db.Snapshot != "" {
		sql += "set transaction snapshot " + literal(db.Snapshot) + "; "
	}
	return c.script(sql + settings(db.Zone))
}

func (c *postgres) exportSnapshot() (string, error) {
	ids, err := firstColumn(c, "select pg_export_snapshot()")
	if err != nil {
		return "", err
	}
	return ids[0], nil
}

func (c *postgres) fork() (conn, error) {
	db := *c.reading
	var err error
	db.Snapshot, err = c.exportSnapshot()
	if err != nil {
		return nil, err
	}
	return startReading(c.ctx, &db)
}

// beginWriting must read what others have committed, to see the rows of a writer that held the lock before it.
func (c *postgres) beginWriting(zone string) error {
	return c.script(fmt.Sprintf("begin isolation level read committed; set constraints all deferred; %s; "+
		"select set_config('lock_timeout', '%d', true) where current_setting('lock_timeout') = '0'", settings(zone), lockPatience.Milliseconds()))
}

func (c *postgres) lock(t *table) error {
	return c.script("lock table " + t.quoted + " in share row exclusive mode")
}

func (c *postgres) settle() error { return c.script("set constraints all immediate") }

func (c *postgres) commit() error {
	c.ctx = context.WithoutCancel(c.ctx)
	err := c.script("commit")
	if errors.Is(err, errLost) {
		return fmt.Errorf("%w during the commit, so its tables are either all old or all new", err)
	}
	return err
}

func (c *postgres) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if c.server.IsBusy() { // or the server could go on sorting rows that nobody reads
		_ = c.server.CancelRequest(ctx)
	}
	_ = c.server.Close(ctx) // without a commit, the server rolls back whatever happens here
	// After an interrupt, the driver cancels the statement by itself, which a process that ends now would cut short.
	select {
	case <-c.server.CleanupDone():
	case <-ctx.Done():
	}
}

func (c *postgres) columns(s statement) ([]stored, error) {
	_, types := arguments(s.args)
	description, err := c.server.Prepare(c.ctx, "", s.sql, types)
	if err != nil {
		return nil, c.explain(err)
	}
	columns := make([]stored, len(description.Fields))
	for i, f := range description.Fields {
		columns[i] = postgresColumn(f)
	}
	return columns, nil
}

// query streams the rows of a select. That costs the server what a COPY does, which could not bind params.
func (c *postgres) query(s statement, columns []fetched) (cursor, error) {
	values, types := arguments(s.args)
	var formats []int16
	for _, col := range columns {
		formats = append(formats, int16(column.BoolInt(col.oid == oidTimestamptz)))
	}
	rows := &postgresRows{conn: c, columns: columns}
	if columns != nil {
		zone, err := cell.Zone(c.reading.Zone)
		if err != nil {
			return nil, err
		}
		rows.instant = column.NewVector(column.TimestampType.In(zone))
		rows.instant.AppendInt(0)
	}
	rows.result = c.server.ExecParams(c.ctx, s.sql, values, types, nil, formats)
	return rows, nil
}

func (c *postgres) estimateRows(s statement, _ *table) (int64, error) {
	s.sql = "explain " + s.sql
	lines, err := texts(c, 1, s)
	if err != nil {
		return 0, err
	}
	var rows int64
	if found := regexp.MustCompile(` rows=(\d+)`).FindStringSubmatch(lines[0][0]); found != nil {
		rows, _ = strconv.ParseInt(found[1], 10, 48) // too many are the most that fit
	}
	return rows, nil
}

// survey is for numerics without a declared scale, as sum and avg give.
func (c *postgres) survey(r *relation, columns []stored) ([]column.Type, error) {
	found, err := texts(c, len(columns), r.selecting(list(columns, func(c stored) string { return "max(scale(" + c.sql + "))" }), ""))
	if err != nil {
		return nil, err
	}
	types := make([]column.Type, len(columns))
	for i, text := range found[0] {
		scale, _ := strconv.Atoi(text) // 0 without values
		types[i] = column.DecimalOf(min(scale, column.ComputedDigits))
	}
	return types, nil
}

func (c *postgres) tableNames() ([]string, error) {
	return firstColumn(c, `select (case when pg_table_is_visible(c.oid) then '' else nspname || '.' end || relname) collate "C"
		from pg_class c join pg_namespace n on n.oid = relnamespace
		where relkind in ('r', 'p', 'v', 'm', 'f') and not relispartition and nspname not in ('pg_catalog', 'information_schema') order by 1`)
}

// splitName cuts schema.table at its dot. Double quotes keep a dot in a name.
func splitName(name string) []string {
	parts := regexp.MustCompile(`(?s)^(?:("(?:[^"]|"")+"|[^".]+)\.)?(.*)$`).FindStringSubmatch(name)[1:]
	if parts[0] == "" {
		parts = parts[1:]
	}
	for i, part := range parts {
		if len(part) > 2 && part[0] == '"' && part[len(part)-1] == '"' {
			parts[i] = strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
		}
	}
	return parts
}

func (c *postgres) table(name string) (*table, error) {
	parts := splitName(name)
	t := &table{name: name, quoted: quote(parts[0])}
	if len(parts) > 1 {
		t.quoted += "." + quote(parts[1])
	}
	found, err := firstColumn(c, `select unnest(array[relkind::text, oid::regclass::text, (relhastriggers or relhasrules or relhassubclass)::text])
		from pg_class where oid = to_regclass($1)`, t.quoted)
	if err != nil || len(found) == 0 {
		return t, err
	}
	t.exists, t.view, t.quoted, t.reacts = true, found[0] == "v" || found[0] == "m", found[1], found[2] == "true"
	t.key, err = firstColumn(c, `select attname from pg_constraint, unnest(conkey) with ordinality as k (number, place), pg_attribute
		where conrelid = to_regclass($1) and contype = 'p' and attrelid = conrelid and attnum = number order by place`, t.quoted)
	return t, err
}

// cascades leaves out the copies of a foreign key that partitions have.
func (c *postgres) cascades(t *table) ([]string, error) {
	return firstColumn(c, `select distinct coalesce(pg_partition_root(conrelid), conrelid)::regclass::text from pg_constraint
		where contype = 'f' and confdeltype in ('c', 'n', 'd') and confrelid in (
			with recursive below (id) as (select to_regclass($1)::oid union select inhrelid from pg_inherits, below where inhparent = id) table below
		) order by 1`, t.quoted)
}

func (c *postgres) isOneOf(_ *table, col stored, values *column.Vector, s *statement) (string, error) {
	choices := []string{"false"}
	for row := range values.Len() {
		if values.IsNull(row) {
			choices = append(choices, col.sql+" is null")
			continue
		}
		value := s.bind(values, row)
		switch {
		case col.typ.Kind == column.String: // the first test can use an index, but may ignore letter case
			choices = append(choices, fmt.Sprintf(`%[1]s = %[2]s and %[1]s::text collate "C" = %[2]s::text`, col.sql, value))
		case col.oid == oidFloat4:
			choices = append(choices, col.sql+" = "+value+"::real")
		case col.oid == oidMoney:
			choices = append(choices, col.sql+" = "+value+"::money")
		default:
			choices = append(choices, col.sql+" = "+value)
		}
	}
	return strings.Join(choices, " or "), nil
}

// checkMoney makes sure that the server reads a point as the decimal mark, and keeps cents.
func (c *postgres) checkMoney(columns []stored) error {
	i := slices.IndexFunc(columns, func(c stored) bool { return c.oid == oidMoney })
	if i < 0 {
		return nil
	}
	kept, err := firstColumn(c, "select '1.25'::money::numeric = 1.25")
	if err == nil && kept[0] != "t" {
		return fmt.Errorf("column %s is of type money, and under the server's lc_monetary 1.25 would become another amount; change it to numeric", diag.Quote(columns[i].name))
	}
	return err
}

// insert spells rows while the server takes in those before them.
func (c *postgres) insert(t *table, columns []stored, rows func(column.Emit) error) error {
	if err := c.checkMoney(columns); err != nil {
		return err
	}
	reader, writer := io.Pipe()
	spelled := make(chan error, 1)
	go func() {
		var lines []byte
		err := rows(func(b *column.Batch) error {
			lines = appendCopyRows(lines[:0], b, columns)
			_, err := writer.Write(lines)
			return err
		})
		writer.CloseWithError(err)
		spelled <- err
	}()
	_, err := c.server.CopyFrom(c.ctx, reader, "copy "+t.quoted+" ("+list(columns, func(c stored) string { return c.sql })+") from stdin")
	reader.Close()
	if own := <-spelled; own != nil && !errors.Is(own, io.ErrClosedPipe) {
		return own
	}
	return c.explain(err)
}
