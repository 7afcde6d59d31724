package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/exec/spill"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/commit"
)

// stage is what all tasks of a round have in common.
type stage struct {
	Work work

	Memory, SplitSize int64
	TempDir           string
	Combine           operator.Combine
}

// work is the kind of a round's tasks.
type work interface {
	do(*attempt) error
}

// assignment is what one task has for itself.
type assignment struct {
	Number  int // grows with row order through the rounds that feed one exchange, table or output
	Senders int // whose streams it is fed
	Piece   input.Piece
	Rows    int64 // to take from a table
	Skipped int64 // bad rows in earlier pieces, as far as they are known
}

// report is all that the driver learns of a task.
type report struct {
	Failure        *failure
	Counts         []int64 // of the pipeline's Counters
	Rows           int64   // that a table got
	Bytes, Spilled int64
	Skipped        int64
	FirstBad       *input.BadRow
	Samples        []shuffle.Sample
	Outline        input.Outline
	Written        commit.Written
}

func (r *report) err() error {
	if r.Failure == nil {
		return nil
	}
	return r.Failure
}

// failure is an error as plain data, with the causes for which the command line has a hint or an exit status.
type failure struct {
	Text     string
	Row      *input.BadRow
	Mistakes diag.List
}

func failureOf(err error) *failure {
	f := &failure{Text: err.Error()}
	if row, ok := errors.AsType[input.BadRow](err); ok {
		f.Row = &row
	}
	f.Mistakes, _ = errors.AsType[diag.List](err)
	return f
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Unwrap() error {
	switch {
	case f.Row != nil:
		return *f.Row
	case f.Mistakes != nil:
		return f.Mistakes
	}
	return nil
}

// attempt is one run of a task.
type attempt struct {
	*assignment
	ctx     context.Context
	options flow.Options
	space   *spill.Space
	in      *inbox
	out     *outbox
	report  report
}

// retry marks a failure that is for Spark to handle.
type retry struct{ error }

// Serve runs one task. It reads all of stdin before it writes.
//
// A failure of the job goes into the task's report, for only the driver can tell whether it comes first or
// matters at all. An error that is returned asks for another attempt, as after a fault of a network or a disk.
func Serve(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	in := &inbox{reader: stdin}
	s, err := readMessage[stage](in)
	if err != nil {
		return err
	}
	a := &attempt{ctx: ctx, in: in}
	a.assignment, err = readMessage[assignment](in)
	if err != nil {
		return err
	}
	a.options = flow.Options{Workers: 1, Memory: s.Memory, TempDir: s.TempDir, Combine: s.Combine}.WithDefaults()
	a.options.SplitSize = min(a.options.SplitSize, s.SplitSize)
	a.space = a.options.NewSpace()
	a.out = &outbox{
		writer: stdout, sender: a.Number, frameSize: int(min(a.options.SplitSize, largestFrameSize)),
		pending: map[int][]byte{}, numbers: map[int]int{},
	}
	err = s.Work.do(a)
	if _, again := errors.AsType[retry](err); again || storage.IsPassing(err) || errors.Is(err, errIncomplete) || errors.Is(err, errDamaged) || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; every executor must see the inputs and outputs under the same paths, on a shared file system or S3", err)
	}
	if err != nil {
		a.report.Failure = failureOf(err)
	}
	if _, err := io.Copy(io.Discard, stdin); err != nil {
		return err
	}
	a.report.Bytes, a.report.Spilled = a.out.bytes, a.space.Spilled.Load()
	_, err = stdout.Write(messageFrame(&a.report, Report))
	return err
}
