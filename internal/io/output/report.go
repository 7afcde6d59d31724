package output

import (
	"context"
	"errors"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/formats"
	"mrspec/internal/plan"
)

// report is the file that the sheets of one report share.
type report struct {
	sink   *fileSink // of the first sheet
	file   *file     // nil until that begins
	writer format.ReportWriter
}

// sheet returns the way to start one sheet.
func (r *report) sheet(o *plan.Output) opener {
	return func(columns plan.Columns) (w format.BatchWriter, err error) {
		var mistakes diag.List
		sheet := settleSheet(o, columns, true, &mistakes)
		if len(mistakes) > 0 { // it is the data that has changed, not the job
			return nil, errors.New(mistakes[0].Message)
		}
		if r.file == nil {
			r.file, err = r.sink.createBare("")
			if err != nil {
				return nil, err
			}
			r.writer, err = r.sink.format.Writer.OpenReport(r.file.rows, o.Report)
			if err != nil {
				return nil, err
			}
		}
		w, err = r.writer.Sheet(sheet)
		return interruptible{w, r.sink.ctx}, err
	}
}

type interruptible struct {
	format.BatchWriter
	ctx context.Context
}

func (w interruptible) Write(b *column.Batch) error {
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	return w.BatchWriter.Write(b)
}

// EndReports completes the reports, which name the inputs' rows. It comes after the last sink is closed, and before Commit.
func (s *Set) EndReports(inputs func() []format.InputCount) error {
	for _, r := range s.reports {
		err := r.writer.Close(inputs())
		if err == nil {
			err = r.file.close()
		}
		if err != nil {
			return r.sink.failure(err)
		}
	}
	return nil
}

func (s *settings) checkReport(complain complaint) {
	switch {
	case s.Sheet == nil && s.format.Writer.Open == nil:
		complain("%s is only for the outputs of a job; choose a format such as csv", s.format.Name)
	case s.Sheet == nil:
	case s.format.Writer.OpenReport == nil:
		complain("sheets, title, formats and chart are for %s, and the format is %s; to see the rows of one step, use --step",
			formats.WrittenWith(func(w *format.Writer) bool { return w.OpenReport != nil }), s.format.Name)
	case s.folder:
		complain("a report is one file; take the final / off the path")
	case s.Header != nil && !*s.Header:
		complain("a report cannot do without its header rows; leave out header")
	}
}
