package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/internal/tools/history"
)

func (r *run) noteJob(j *job.Job, params map[string]string) {
	r.record.Name, r.record.Hash = j.Name, j.Hash()
	for _, param := range j.Params {
		if param.Default != nil {
			r.record.Params[param.Name.Text] = valueText(*param.Default)
		}
	}
	maps.Copy(r.record.Params, params)
}

func valueText(value job.Value) string {
	if value.Kind != column.List {
		return value.Text
	}
	var items []string
	for _, item := range value.Items {
		items = append(items, valueText(item))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// notePlan also opens the report, so that a bad place for it is refused before any work.
func (r *run) notePlan(ctx context.Context, p *plan.Plan) (err error) {
	r.plan = p
	for _, path := range p.Destinations() {
		r.record.Outputs = append(r.record.Outputs, path.Text)
	}
	if r.Report != "" {
		r.report, err = r.create(ctx, r.Report)
	}
	return err
}

func noteStats(record *history.Run, stats *flow.Stats) {
	record.SpilledBytes, record.ShuffledBytes = stats.SpilledBytes, stats.ShuffledBytes
	for _, in := range stats.Inputs {
		reuse := cmp.Or(in.Reuse, &flow.FileReuse{})
		record.Inputs = append(record.Inputs, history.Input{
			Name: in.Name, Paths: in.Paths, Files: in.Files, Bytes: in.Bytes, Rows: in.Rows, Skipped: in.Skipped,
			ReusedFiles: &reuse.Reused, ReusedBytes: reuse.Bytes, ReadBecause: reuse.Read, NotKept: reuse.Unkept,
		})
	}
	for _, step := range stats.Steps {
		reuse := cmp.Or(step.Reuse, &flow.ResultReuse{})
		record.Steps = append(record.Steps, history.Step{
			Name: step.Name, RowsIn: step.RowsIn, RowsOut: step.RowsOut, Reused: reuse.Reused, ComputedBecause: reuse.Why, NotKept: reuse.Unkept,
		})
	}
	for _, op := range stats.Operations {
		record.Operations = append(record.Operations, history.Operation{
			Step: op.Step, Stage: op.Stage, Method: string(op.Method),
			RowsIn: op.RowsIn, RowsOut: op.RowsOut, Seconds: op.Time.Round(time.Microsecond).Seconds(),
		})
	}
}

// finish stores the record of a run that ended with err, and adds any failure to write the report.
func (r *run) finish(ctx context.Context, err error) error {
	switch {
	case err == nil:
		r.record.End(history.Succeeded)
	case IsClosedPipe(err):
		r.record.End(history.Cut)
	case ctx.Err() != nil:
		r.record.End(history.Interrupted)
	default:
		r.record.Error = err.Error()
		r.record.End(history.Failed)
	}
	if r.History {
		_ = r.record.Save() // a run does not depend on its history
	}
	if r.host.Finished != nil {
		defer r.host.Finished(r.record)
	}
	if r.plan == nil && r.Report != "" && holdsNoData(r.Report) {
		var reportErr error
		r.report, reportErr = r.create(ctx, r.Report)
		err = errors.Join(err, reportErr)
	}
	if r.report == nil {
		return err
	}
	_, reportErr := Await(ctx, func() (int, error) {
		n, err := r.report.Write(r.record.JSON())
		return n, cmp.Or(err, r.report.Close())
	})
	if reportErr == nil || IsClosedPipe(reportErr) {
		return err
	}
	if IsClosedPipe(err) { // which would hide the failure
		return reportErr
	}
	return errors.Join(err, reportErr)
}

// holdsNoData reports whether path is empty or an earlier report. Only then may the report of a job that did not
// compile go there, since that job's inputs are unknown.
func holdsNoData(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return !strings.Contains(path, "://")
	}
	_, err := history.Read(path)
	return err == nil
}

// create starts a file about the run, which appears on Close even if the run is interrupted.
// It is refused wherever an output would be, and where the job's outputs go.
func (r *run) create(ctx context.Context, path string) (io.WriteCloser, error) {
	return Await(ctx, func() (io.WriteCloser, error) {
		place, lasting := plan.Path{Text: path}, context.WithoutCancel(ctx)
		p := cmp.Or(r.plan, &plan.Plan{JobFiles: []string{r.record.Job}})
		t, err := commit.Begin(lasting, []commit.Destination{{Path: place}}, []*storage.Listing{storage.Sources(lasting, p, []plan.Path{place}, nil)},
			commit.Options{Stdout: r.Stdout, TrashPeriod: r.TrashPeriod, Beside: p.Destinations()})
		if err != nil {
			return nil, err
		}
		file, err := t.Target(0).Create("")
		if err != nil {
			t.Abort()
			return nil, err
		}
		return committedOnClose{file, t}, nil
	})
}

type committedOnClose struct {
	io.WriteCloser
	transaction *commit.Transaction
}

func (f committedOnClose) Close() error {
	return cmp.Or(f.WriteCloser.Close(), f.transaction.Commit()) // which gives up a file that failed
}
