// Package output turns batches into a job's output files. Workers encode rows in parallel, each output's sink
// puts their bytes in order, and nothing appears until every output is committed.
package output

import (
	"cmp"
	"context"
	"io"
	"time"

	"golang.org/x/term"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/database"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/plan"
)

// Options are a run's settings for all its outputs.
type Options struct {
	Stdout          io.Writer
	Terminal, Color bool // of Stdout
	TrashPeriod     time.Duration
	TempDir         string
	Notify          func(string)  // is told what a user should know; may be nil
	Brake           *commit.Brake // may be nil
}

func (o Options) screen() screen {
	if !o.Terminal {
		return screen{}
	}
	const usualWidth = 120
	var width int
	if file, ok := o.Stdout.(interface{ Fd() uintptr }); ok {
		width, _, _ = term.GetSize(int(file.Fd())) // 0 if the terminal does not say
	}
	return screen{cmp.Or(max(width, 0), usualWidth), o.Color}
}

// Set is the outputs of one run, which appear together or not at all.
type Set struct {
	transaction *commit.Transaction
	files       []*fileSink
	sinks       map[*plan.Output]Sink
	reports     []*report
	pivots      []*pivot
	tables      []*tableSink
}

// Prepare makes every refusal that can be made before any work. The caller must end the set with Commit or Abort.
func Prepare(ctx context.Context, outputs []*plan.Output, inputs []*storage.Listing, options Options) (*Set, error) {
	set := &Set{sinks: map[*plan.Output]Sink{}}
	outputs, targets, databases := set.takeTables(outputs, options.TempDir)
	var mistakes diag.List
	var destinations []commit.Destination
	for _, o := range outputs {
		s := resolve(o, options.screen(), &mistakes)
		if o.OpensFile() {
			set.files, destinations = append(set.files, newFileSink(ctx, s, options.TempDir)), append(destinations, s.destination())
		}
		set.sinks[o] = set.sinkFor(o, set.files[len(set.files)-1])
	}
	err := mistakes.Err()
	if err != nil {
		return nil, err
	}
	loads, err := database.NewLoads(ctx, targets)
	if err != nil {
		return nil, err
	}
	set.transaction, err = commit.Begin(ctx, destinations, inputs,
		commit.Options{Stdout: options.Stdout, TrashPeriod: options.TrashPeriod, TempDir: options.TempDir, Notify: options.Notify, Brake: options.Brake, Beside: databases})
	if err != nil {
		return nil, err
	}
	for i, file := range set.files {
		file.target = set.transaction.Target(i)
	}
	for _, load := range loads {
		set.transaction.Enlist(load)
	}
	return set, nil
}

// Sink returns the sink of one of the prepared outputs.
func (s *Set) Sink(o *plan.Output) Sink { return s.sinks[o] }

// Commit puts all outputs in place. Every sink must have been closed.
func (s *Set) Commit() error { return s.transaction.Commit() }

// Abort drops what was written. After Commit it does nothing.
func (s *Set) Abort() {
	for _, w := range s.files {
		w.spool.close()
	}
	for _, p := range s.pivots {
		p.spool.close()
	}
	for _, w := range s.tables {
		w.spool.close()
	}
	s.transaction.Abort()
}
