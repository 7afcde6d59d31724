// Package pipe runs other programs on rows, as Hadoop Streaming does: a line for each row on standard input,
// and a row for each line on standard output.
package pipe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
)

const (
	writeSize = 64 << 10
	// lastWords is how long the output may stay open and silent after a program has ended. A process that it
	// has left behind may have rows still to print or may never end, and nothing tells which.
	lastWords = 3 * time.Second
	// poll is how soon a waiting task notices that an earlier one has failed.
	poll = 50 * time.Millisecond
)

var errLeftBehind = errors.New("ended, but left a process that still holds its output, so rows may be missing; " +
	"have the program wait for that process, or start it with its output sent to /dev/null")

// Program is one worker's end of a plan.Pipe. It takes what a process has printed whenever it waits for that to
// read, so neither can block the other, and only a few buffers are ever held.
type Program struct {
	ctx     context.Context
	node    *plan.Node
	op      *plan.Pipe
	stopped func() error
	encoder *encoder
	decoder *decoder
	file    []int // the place of op.File, if any

	process *process // nil between tasks
	path    []byte   // of the file whose rows the process gets
	// Lines gather in pending while the process is being sent those in writing.
	pending, writing []byte
	failed           bool // in this task, the process or what takes its rows has failed
}

// New returns the work of a node. A line that comes back may have at most mostBytes.
func New(ctx context.Context, node *plan.Node, mostBytes int, stopped func() error, emit column.Emit) *Program {
	op, input := node.Op.(*plan.Pipe), node.Inputs[0].Columns
	p := &Program{ctx: ctx, node: node, op: op, stopped: stopped, encoder: newEncoder(op, input), file: input.Indexes(op.File)}
	p.decoder = newDecoder(op, mostBytes, p.blame, operator.Select(op.Columns(), node.Columns, emit))
	return p
}

// blame names the step and the program in a failure of the program.
func (p *Program) blame(err error) error {
	return fmt.Errorf("step %s: %s %w", diag.Escape(p.node.Step), diag.Escape(diag.Shorten(p.op.Describe())), err)
}

// Add sends rows to the task's process, and starts that if they are the first.
func (p *Program) Add(b *column.Batch) error {
	for from := 0; from < b.Len; {
		path, to := p.sameFile(b, from)
		if err := p.switchTo(path); err != nil {
			p.failed = true
			return err
		}
		var unfit error
		p.pending, unfit = p.encoder.append(p.pending, b.Slice(from, to))
		if unfit != nil {
			return p.blame(unfit)
		}
		if len(p.pending) >= writeSize {
			if err := p.send(); err != nil {
				p.failed = true
				return err
			}
		}
		from = to
	}
	return nil
}

// sameFile returns the file of a row, and where its rows end.
func (p *Program) sameFile(b *column.Batch, from int) (path []byte, to int) {
	if len(p.file) == 0 {
		return nil, b.Len
	}
	paths := b.Columns[p.file[0]]
	for to = from + 1; to < b.Len && bytes.Equal(paths.Bytes(to), paths.Bytes(from)); {
		to++
	}
	return paths.Bytes(from), to
}

// switchTo sees to it that a process is running for the rows of a file.
func (p *Program) switchTo(path []byte) (err error) {
	if p.process != nil && bytes.Equal(path, p.path) {
		return nil
	}
	if err := p.finish(); err != nil {
		return err
	}
	p.path = append(p.path[:0], path...)
	p.process, err = start(p.ctx, p.op, string(path))
	if err != nil {
		return cmp.Or(p.stopped(), p.blame(err))
	}
	return nil
}

// send starts to write the pending lines, once the earlier ones have been taken.
func (p *Program) send() error {
	if err := p.await(func() bool { return p.process.written == nil }); err != nil {
		return err
	}
	p.pending, p.writing = p.writing[:0], p.pending
	p.process.write(p.writing)
	return nil
}

// await passes on what the process prints, until something is done.
func (p *Program) await(done func() bool) error {
	process, ticks := p.process, time.NewTicker(poll)
	defer ticks.Stop()
	for silent := time.Duration(0); !done(); {
		var err error
		select {
		case <-process.written:
			process.written = nil
		case process.status = <-process.exited:
			process.exited, silent = nil, 0
		case chunk, open := <-process.output:
			if !open {
				process.output = nil
			}
			err, silent = p.decoder.take(chunk), 0
		case <-ticks.C:
			err, silent = p.stopped(), silent+poll
			if process.exited == nil && silent >= lastWords {
				if process.status == nil && process.output != nil {
					return cmp.Or(err, p.blame(errLeftBehind))
				}
				process.kill()
			}
		}
		if process.hasEnded() && process.status != nil && err == nil {
			err = cmp.Or(p.stopped(), p.blame(process.failure()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finish sends the last lines, and takes all that the process has left to say.
func (p *Program) finish() error {
	if p.process == nil {
		return nil
	}
	defer p.Stop()
	if err := p.send(); err != nil {
		return err
	}
	if err := p.await(func() bool { return p.process.written == nil }); err != nil {
		return err
	}
	p.process.closeInput()
	if err := p.await(p.process.hasEnded); err != nil {
		return err
	}
	return p.decoder.end()
}

// End follows the last rows of a task, which a failure may have cut short, and returns the task's first failure.
// The rows before a failure still go through a mapper. A reducer might get half a key, so it is stopped.
func (p *Program) End(failure error) error {
	defer p.Stop()
	failed := p.failed
	p.failed = false
	if failure != nil && (failed || p.op.Reduces) {
		return failure
	}
	if p.op.Single {
		if err := p.switchTo(nil); err != nil {
			return err
		}
	}
	return cmp.Or(p.finish(), failure)
}

// Stop ends the process, if there is one, and all that it has started.
func (p *Program) Stop() {
	if p.process != nil {
		p.process.stop()
	}
	p.process, p.pending = nil, p.pending[:0]
	p.decoder.reset()
}
