package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/internal/tools/history"
)

// recorder gathers the record of a run for the history and for --report.
type recorder struct {
	*history.Run
	reportPath  string
	report      io.WriteCloser
	plan        *plan.Plan // nil until the job has compiled
	trashPeriod time.Duration
}

func newRecorder(jobPath, reportPath string, trashPeriod time.Duration) *recorder {
	folder, _ := os.Getwd() // a run does not need one
	return &recorder{Run: history.Start(jobPath, folder), reportPath: reportPath, trashPeriod: trashPeriod}
}

func (r *recorder) noteJob(j *job.Job, params map[string]string) {
	hash := sha256.New()
	for _, source := range append([]*diag.Source{j.Source}, j.Included...) {
		hash.Write([]byte(source.Text))
	}
	r.Name, r.Hash = j.Name, hex.EncodeToString(hash.Sum(nil))
	for _, param := range j.Params {
		if param.Default != nil {
			r.Params[param.Name.Text] = valueText(*param.Default)
		}
	}
	maps.Copy(r.Params, params)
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
func (r *recorder) notePlan(ctx context.Context, p *plan.Plan) (err error) {
	r.plan = p
	for _, path := range p.Destinations() {
		r.Outputs = append(r.Outputs, path.Text)
	}
	if r.reportPath != "" {
		r.report, err = r.create(ctx, r.reportPath)
	}
	return err
}

func (r *recorder) noteStats(stats *flow.Stats) {
	r.SpilledBytes, r.ShuffledBytes = stats.SpilledBytes, stats.ShuffledBytes
	for _, in := range stats.Inputs {
		r.Inputs = append(r.Inputs, history.Input{Name: in.Name, Paths: in.Paths, Files: in.Files, Bytes: in.Bytes, Rows: in.Rows, Skipped: in.Skipped})
	}
	for _, step := range stats.Steps {
		r.Steps = append(r.Steps, history.Step{Name: step.Name, RowsIn: step.RowsIn, RowsOut: step.RowsOut})
	}
}

// finish stores the record of a run that ended with err, and returns the command's error.
func (r *recorder) finish(ctx context.Context, err error) error {
	switch {
	case err == nil:
		r.End(history.Succeeded)
	case closedPipe(err):
		r.End(history.Cut)
		err = nil
	case ctx.Err() != nil:
		r.End(history.Interrupted)
	default:
		r.Error = err.Error()
		r.End(history.Failed)
	}
	_ = r.Save() // a run does not depend on its history
	if r.plan == nil && r.reportPath != "" && holdsNoData(r.reportPath) {
		var reportErr error
		r.report, reportErr = r.create(ctx, r.reportPath)
		err = errors.Join(err, reportErr)
	}
	if r.report == nil {
		return err
	}
	_, reportErr := await(ctx, func() (int, error) {
		n, err := r.report.Write(r.JSON())
		return n, cmp.Or(err, r.report.Close())
	})
	if reportErr == nil || closedPipe(reportErr) {
		return err
	}
	return errors.Join(err, reportErr)
}

// holdsNoData reports whether a report may go to path although the job's inputs are unknown.
func holdsNoData(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return !strings.Contains(path, "://")
	}
	_, err := history.Read(path)
	return err == nil
}

// create starts a file about the run, which appears on Close even if the run is interrupted.
// It is refused wherever an output would be, and where the job's outputs go.
func (r *recorder) create(ctx context.Context, path string) (io.WriteCloser, error) {
	return await(ctx, func() (io.WriteCloser, error) {
		place, lasting := plan.Path{Text: path}, context.WithoutCancel(ctx)
		p := cmp.Or(r.plan, &plan.Plan{JobFiles: []string{r.Job}})
		t, err := commit.Begin(lasting, []commit.Destination{{Path: place}}, storage.Sources(lasting, p, []plan.Path{place}, nil),
			commit.Options{Stdout: os.Stdout, TrashPeriod: r.trashPeriod, Beside: p.Destinations()})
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
