// Package commit writes a job's outputs aside, and puts all of them in place or none.
package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/trash"
	"mrspec/internal/io/storage/workspace"
	"mrspec/internal/plan"
)

// Options are the settings of a transaction.
type Options struct {
	Stdout      io.Writer     // where "-" goes
	TrashPeriod time.Duration // how long replaced outputs are kept; 0 deletes them at once
	TempDir     string        // where files for S3 wait; by default the system's
	Notify      func(string)  // is told what a user should know; may be nil
	Brake       *Brake        // may be nil
	Beside      []plan.Path   // what another transaction of the run writes, and so no file of this one may overlap
}

// Transaction is a set of destinations that change together.
type Transaction struct {
	ctx        context.Context
	options    Options
	targets    []*Target
	locals     []*local
	publishers []publisher

	mu               sync.Mutex // keeps a Brake out while files are staged or committed
	ended, committed bool
}

// Begin checks the destinations against each other, the inputs and what they would replace.
// Refusals are a diag.List. The caller must end the transaction with Commit or Abort.
func Begin(ctx context.Context, destinations []Destination, inputs []*storage.Listing, options Options) (*Transaction, error) {
	t := &Transaction{ctx: ctx, options: options}
	for _, d := range destinations {
		target, err := newTarget(ctx, d, options.Stdout)
		if err != nil {
			return nil, err
		}
		target.alone = len(destinations) == 1
		t.targets = append(t.targets, target)
	}
	var beside []*Target
	for _, path := range options.Beside {
		// What is wrong with such a path is for its own transaction to say.
		if target, err := newTarget(ctx, Destination{Path: path}, options.Stdout); err == nil {
			beside = append(beside, target)
		}
	}
	if err := refusals(t.targets, beside, inputs); err != nil {
		return nil, err
	}
	trash.Expire()
	workspace.SweepScratch(options.TempDir)
	t.mu.Lock()
	defer t.mu.Unlock()
	if options.Brake != nil {
		options.Brake.transaction.Store(t)
	}
	if err := ctx.Err(); err != nil { // the brake may have been pulled already
		return nil, err
	}
	for _, target := range t.targets {
		if target.Streams() {
			continue
		}
		if err := target.store.stage(t); err != nil {
			t.end()
			return nil, target.failure(err)
		}
	}
	return t, nil
}

// Target returns the target of the i-th destination.
func (t *Transaction) Target(i int) *Target { return t.targets[i] }

// Commit puts every destination in place, or none. All files must have been closed.
func (t *Transaction) Commit() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return errors.New("the outputs were committed or given up already")
	}
	defer t.end()
	for _, target := range t.targets {
		if err := target.finished(); err != nil {
			return err
		}
	}
	for _, p := range t.publishers {
		if err := p.prepare(); err != nil {
			return p.failure(err)
		}
	}
	if err := t.publish(); err != nil {
		return err
	}
	t.committed = true
	return nil
}

// publish holds the locks of all folders throughout, so that of two racing runs one wins every output.
func (t *Transaction) publish() error {
	// Every run takes them in the same order, or two could wait for each other.
	byFolder := slices.SortedFunc(slices.Values(t.locals), compareFolders)
	for _, l := range slices.CompactFunc(byFolder, func(a, b *local) bool { return compareFolders(a, b) == 0 }) {
		unlock, err := workspace.Lock(t.ctx, filepath.Dir(l.location))
		if err != nil {
			return l.failure(err)
		}
		defer unlock()
	}
	for _, l := range t.locals {
		if err := l.prepare(); err != nil {
			return l.failure(err)
		}
	}
	if err := t.ctx.Err(); err != nil {
		return err
	}
	err := t.swap()
	if err != nil {
		for _, l := range slices.Backward(t.locals) {
			if undoErr := l.next.Undo(); undoErr != nil {
				undoErr = storage.Failure("put back", l.Path.Text, undoErr)
				err = errors.Join(err, fmt.Errorf("%w; if it had an earlier version, that is in the trash", undoErr))
			}
		}
	}
	return err
}

// swap leaves the publishers for last, because nothing can be put back there.
func (t *Transaction) swap() error {
	for _, l := range t.locals {
		if err := l.next.Swap(); err != nil {
			return l.failure(err)
		}
	}
	for _, l := range t.locals {
		if err := l.next.Sync(); err != nil {
			return l.failure(err)
		}
	}
	for _, p := range t.publishers {
		if err := p.publish(); err != nil {
			return p.failure(err)
		}
	}
	return nil
}

// Abort closes and removes what was written. After Commit it does nothing.
func (t *Transaction) Abort() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end()
}

func (t *Transaction) end() {
	if t.ended {
		return
	}
	t.ended = true
	for _, target := range t.targets {
		target.end()
	}
	for _, p := range slices.Backward(t.publishers) {
		p.close()
	}
	// Backward, because an earlier stage may have made the folders of a later one.
	for _, l := range slices.Backward(t.locals) {
		if err := l.next.Close(); err != nil {
			t.notify("%v; the next run will", storage.Failure("move to the trash the old", l.Path.Text, err))
		}
	}
}

func (t *Transaction) notify(format string, args ...any) {
	if t.options.Notify != nil {
		t.options.Notify(fmt.Sprintf(format, args...))
	}
}

// waitsAtOnce is how many syncs or requests are under way together. They wait, and do not compute.
const waitsAtOnce = 16

// each calls f for the items, several at once, until one fails or ctx ends.
func each[T any](ctx context.Context, items []T, f func(T) error) error {
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(waitsAtOnce)
	for _, item := range items {
		if stopped.Err() != nil {
			break
		}
		group.Go(func() error { return f(item) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
