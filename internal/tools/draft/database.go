package draft

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/database"
	"mrspec/internal/plan"
)

// isDatabase goes by a file's first bytes, since SQLite has no extension of its own.
func isDatabase(path string) bool {
	const magic = "SQLite format 3\x00"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return database.IsPostgres(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// sampleDatabase returns a sample without rows for each table and view, whose types the database tells.
func sampleDatabase(ctx context.Context, address string, known plan.Input) ([]*sample, error) {
	if err := database.CheckAddress(address); err != nil {
		return nil, diag.Errorf(diag.Pos{}, "%v", err)
	}
	for _, key := range known.Keys {
		if key != "nulls" {
			return nil, diag.Errorf(diag.Pos{}, "%s does not apply to a database", key)
		}
	}
	tables, err := database.Tables(ctx, plan.Path{Text: address})
	if err != nil {
		return nil, err
	}
	var samples []*sample
	var leftOut []string
	var failure error
	for _, table := range tables {
		s := &sample{in: plan.Input{
			Name: baseName(notWord().ReplaceAllString(table, "_")), Nulls: known.Nulls,
			Paths: []plan.Path{{Text: address}}, Database: &plan.Database{Address: plan.Path{Text: address}, Table: table},
		}}
		fields, err := database.Describe(ctx, &s.in)
		if err != nil { // such as a view of a table that is gone
			failure, leftOut = cmp.Or(failure, err), append(leftOut, "Left out: "+err.Error())
			continue
		}
		for _, f := range fields {
			if _, declarable := column.ParseType(f.Column.Type.String()); !declarable {
				f.Column.Type = column.StringType
			}
			s.fields = append(s.fields, &field{Field: f, settled: true})
		}
		samples = append(samples, s)
	}
	if len(samples) == 0 {
		return nil, cmp.Or(failure, fmt.Errorf("%s has no tables", diag.Escape(address)))
	}
	samples[0].notes = leftOut
	return samples, ctx.Err()
}

func (w *writer) databaseInput(s *sample) {
	w.option("database", s.in.Database.Address.Text)
	w.option("table", s.in.Database.Table)
	w.nulls(s.in.Nulls)
	for _, note := range s.notes {
		w.line(2, "# %s", diag.Escape(note))
	}
	w.line(2, "fields: # as the database has them; with these, check and test need no connection")
	for _, f := range s.fields {
		w.field(f)
	}
}
