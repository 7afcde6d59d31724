package local

import (
	"cmp"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan/physical"
)

// What the files of a route may take in a cache.
const (
	freeRouteBytes     = 256 << 10 // in any case
	bytesPerFile       = 4 << 10   // since each has to be opened
	routeBytesPerMicro = 150       // of work
	rowsShare          = 4         // rows may take a quarter of the text that they were read from
	statesShare        = 2         // and an aggregate's states half
)

// keptFiles is the source of a route. It hands out the files in order: the blocks of those that were found,
// and the splits of the others.
type keptFiles struct {
	*flow.FileWork
	*allowance
	options   flow.Options
	operators []flow.Operator
	counters  []*atomic.Int64 // of the route's nodes, the scan's first
	share     int64           // rowsShare or statesShare; 0 if the files are no text
	skipped   *skippedRows
	unlisted  atomic.Int64 // bad rows that the entries only count

	next    int // among the files
	current *keptFile
	waiting *part // taken from its file, but not yet by a task
	read    []*keptFile
}

// keptFile is one file on its way through a route.
type keptFile struct {
	draft
	index int
	entry *cache.Entry // if it was found
	// Positions count from a file's first task, so a file that was found takes at least as many as reading it did.
	firstTask, tasks, parts int

	counts   []atomic.Int64
	unlisted atomic.Int64
}

// part is a split of a file, or the block of this number if the file has one.
type part struct {
	file   *keptFile
	number int
	split  *input.Split
	last   bool
}

// KeepFiles implements flow.Keeper.
func (e *engine) KeepFiles(work *flow.FileWork, operators []flow.Operator) (readerMaker, func()) {
	k := &keptFiles{
		FileWork: work, allowance: newAllowance(work.Shelf, freeRouteBytes, routeBytesPerMicro), options: e.options,
		operators: operators, skipped: &skippedRows{in: work.Input, row: flow.NewRejects()},
	}
	for _, op := range operators {
		if op.Kind == physical.Count {
			k.counters = append(k.counters, op.Counter)
		}
	}
	var unread int64
	for i, found := range work.Found {
		if found.Entry == nil {
			unread += work.Input.Files.Brief(i).Size
		}
	}
	work.Reader.ExpectOnly(unread)
	switch {
	case work.Reader.StoresTypes():
	case work.Folds:
		k.share = statesShare
	default:
		k.share = rowsShare
	}
	return k.newReader, k.end
}

// end makes an entry of each file that was read to its end, even if a later one failed.
func (k *keptFiles) end() {
	for _, f := range k.read {
		if _, lookedAround := k.Reader.LookedAround(f.index); lookedAround || f.pending.Load() > 0 {
			continue
		}
		note := cache.AppendNumber(cache.AppendNumber(nil, int64(f.parts)), f.unlisted.Load())
		for i := range f.counts {
			note = cache.AppendNumber(note, f.counts[i].Load())
		}
		k.Shelf.Add(k.Items[f.index], note, f.inOrder())
	}
	k.Unkept = k.whyStopped()
	if k.CountsBad {
		k.Input.Skipped += k.unlisted.Load()
	}
}

// begin starts on the next file. For one that was found, it counts all that reading it would.
func (k *keptFiles) begin() *keptFile {
	f := &keptFile{index: k.next, entry: k.Found[k.next].Entry}
	k.next++
	if f.entry == nil {
		f.counts = make([]atomic.Int64, len(k.counters))
		f.pending.Add(1) // until its last split is known
		if k.Found[f.index].Miss != cache.NoSureVersion && !k.stopped() {
			k.read = append(k.read, f)
		}
		k.left.Add(bytesPerFile)
		return f
	}
	note := cache.Fields{Rest: f.entry.Note}
	f.tasks = max(len(f.entry.Blocks), 1)
	if span := int(note.Number()); k.Folds {
		f.tasks = max(f.tasks, span)
	}
	k.unlisted.Add(note.Number())
	for _, counter := range k.counters {
		counter.Add(note.Number())
	}
	k.options.Progress.Read.Add(k.Input.Files.Brief(f.index).Size)
	return f
}

// nextPart returns nil after the last.
func (k *keptFiles) nextPart() (*part, error) {
	if p := k.waiting; p != nil {
		k.waiting = nil
		return p, nil
	}
	if k.current == nil {
		if k.next == len(k.Items) {
			return nil, nil
		}
		k.current = k.begin()
	}
	f := k.current
	p := &part{file: f, number: f.parts, last: f.parts+1 == f.tasks}
	f.parts++
	if f.entry == nil {
		var err error
		p.split, p.last, err = k.Reader.NextOf(f.index)
		if err != nil {
			return nil, err
		}
		f.pending.Add(1 - column.BoolInt(p.last))
	}
	if p.last {
		k.current = nil
	}
	return p, nil
}

// fileReader is one worker's reader of keptFiles.
type fileReader struct {
	source *keptFiles
	worker *worker
	parts  []*part // of its task
	emit   column.Emit

	recorder
	player
	chain   column.Emit
	counts  []atomic.Int64 // since the last part
	decoder *input.Decoder
	decoded *keptFile // the last that the decoder read

	badSink   sink // only if bad rows are counted on this pass
	listedBad bool // the current part has recorded one

	states operator.Resumer
	folder *operator.Folder
	folded *keptFile // whose rows the folder holds
	lone   loneStates
}

func (k *keptFiles) newReader(w *worker, emit column.Emit) reader {
	r := &fileReader{source: k, worker: w, emit: emit, recorder: recorder{allowance: k.allowance}, counts: make([]atomic.Int64, len(k.counters))}
	r.batches = []*column.Batch{rowsFrame: column.NewBatch(k.Columns.Types()), rejectFrame: flow.NewRejects()}
	if w.sink.anyOrder {
		k.Reader.AllowLongSplits(k.options.Workers)
	}
	if k.CountsBad {
		r.badSink = w.orderedSink(packRows, k.skipped.take, true)
	}
	end := r.recording(emit)
	if k.Folds {
		r.states, end = w.sink.states, r.fold
		r.batches, r.folder = append(r.batches, r.states.NewStates()...), r.states.NewFolder(r.takeFolded)
		r.lone = make(loneStates, len(r.batches)-statesFrame)
		finish := w.sink.finish
		w.sink.finish = func() error {
			if err := r.flushFolder(); err != nil {
				return err
			}
			return finish()
		}
	}
	// The worker has counters of its own, to tell each file's rows from those of the others.
	operators := slices.Clone(k.operators)
	for i, op := range operators {
		if counter := slices.Index(k.counters, op.Counter); counter >= 0 {
			operators[i].Counter = &r.counts[counter]
		}
	}
	r.chain = flow.Stoppable(w.stopped, flow.Chain(operators, &w.task, end))
	return r
}

// claim takes one part, or several small files if their rows need no positions.
func (r *fileReader) claim() (bool, error) {
	k := r.source
	r.parts = r.parts[:0]
	for size := int64(0); size <= k.options.SplitSize/8; {
		p, err := k.nextPart()
		if p == nil {
			return len(r.parts) > 0, err
		}
		// Other workers may wait for a split of a longer file, so it must not stand behind one that can fail.
		if len(r.parts) > 0 && !p.last {
			k.waiting = p
			break
		}
		if p.number == 0 {
			p.file.firstTask = r.worker.task
		}
		r.parts = append(r.parts, p)
		if k.Folds || !p.last {
			break
		}
		size += bytesPerFile + k.Input.Files.Brief(p.file.index).Size
	}
	return true, nil
}

func (r *fileReader) read() (err error) {
	for _, p := range r.parts {
		switch {
		case err != nil:
		case p.split != nil:
			err = r.readSplit(p)
		case p.number < len(p.file.entry.Blocks):
			err = r.play(p.file.entry, p.number, func(kind int, b *column.Batch) error { return r.replay(p.file, kind, b) })
		}
	}
	if r.source.CountsBad {
		err = cmp.Or(err, r.badSink.endTask(err != nil))
	}
	return err
}

func (r *fileReader) replay(f *keptFile, kind int, b *column.Batch) error {
	switch {
	case kind == rowsFrame:
		return r.emit(b)
	case kind >= statesFrame:
		return r.states.Merge(kind-statesFrame, b, f.firstTask)
	case r.source.CountsBad:
		return r.badSink.add(b)
	default:
		return nil
	}
}

func (r *fileReader) readSplit(p *part) error {
	k, f := r.source, p.file
	var flushed error
	if r.folded != f {
		flushed = r.flushFolder() // the split is read even so, as other workers may wait for it
	}
	r.chooseDecoder(f)
	if k.share > 0 {
		r.left.Add(p.split.Size / k.share)
	}
	r.start(&f.draft, p.number)
	if k.Folds {
		r.folder.StartTask(p.number)
	}
	r.listedBad = false
	err := cmp.Or(flushed, r.decoder.Read(p.split, r.chain, r.reject))
	k.options.Progress.Read.Add(p.split.Size)
	for i := range r.counts {
		rows := r.counts[i].Swap(0)
		k.counters[i].Add(rows)
		f.counts[i].Add(rows)
	}
	if err != nil {
		return err
	}
	r.end()
	f.pending.Add(-1)
	if p.last {
		return r.flushFolder()
	}
	return nil
}

func (r *fileReader) chooseDecoder(f *keptFile) {
	const mostLookedAround = 32 // each may search all the others
	reader := r.source.Reader
	ownDecoder := r.decoded != f && reader.NeedsOwnDecoder(f.index)
	if ownDecoder {
		if files, _ := reader.LookedAround(f.index); files > mostLookedAround || r.stopped() {
			r.spent.Store(true)
			f.pending.Add(1)
			ownDecoder = false
		}
	}
	if r.decoder == nil || ownDecoder {
		r.decoder = reader.NewDecoder()
		r.decoder.Dropped = &r.counts[0]
	}
	r.decoded = f
}

// reject records each bad row that a later run may show. Of the others it only counts how many there are.
func (r *fileReader) reject(row input.BadRow) error {
	in, b := r.source.Input.Input, r.batches[rejectFrame]
	flow.SetReject(b, row)
	if r.listedBad && in.Rejects == nil && in.MaxErrors < 0 {
		r.decoded.unlisted.Add(1)
	} else {
		r.add(rejectFrame, b)
		r.listedBad = true
	}
	if !r.source.CountsBad {
		return nil
	}
	return r.badSink.add(b)
}

// fold takes the rows at the end of a route to an aggregate.
func (r *fileReader) fold(b *column.Batch) error {
	f := r.decoded
	switch {
	case b.Len == 0:
		return nil
	case r.stopped():
		f.pending.Add(1)
		return r.emit(b)
	case r.folded == nil:
		r.folded = f
		f.pending.Add(1)
		clear(r.lone)
	}
	r.lone.addRows(b.Len)
	return r.handOn(func() error { return r.folder.Add(b) }) // folding earns nothing, since a rerun has to merge
}

func (r *fileReader) takeFolded(stream int, states *column.Batch) error {
	if lone := r.lone.among(stream, states.Len); r.source.Input.Size > smallInput {
		r.left.Add(-int64(lone) * loneStateBytes)
	}
	r.add(statesFrame+stream, states)
	return r.handOn(func() error { return r.states.Merge(stream, states, r.folded.firstTask) })
}

func (r *fileReader) flushFolder() error {
	f := r.folded
	if f == nil {
		return nil
	}
	r.start(&f.draft, r.task)
	err := r.folder.Flush()
	r.folded = nil
	if err == nil {
		r.end()
		f.pending.Add(-1)
	}
	return err
}
