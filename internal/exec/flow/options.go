package flow

import (
	"cmp"

	"mrspec/internal/base/memory"
	"mrspec/internal/exec/operator"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/exec/spill"
	"mrspec/internal/io/input"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan/physical"
)

// Options says how to run. Every zero value has a default, and none changes the result.
type Options struct {
	Workers   int
	SplitSize int64
	Memory    int64
	TempDir   string
	Join      physical.Join
	Combine   operator.Combine
	Sift      Sift
	Output    output.Options
	Progress  *Progress
	// Cache, if set, keeps the work of WriteOutputs for later runs. The engine must be a Keeper.
	Cache *cache.Cache
	// Skipped, if set, is told by ReadOutput of each input that skipped bad rows.
	Skipped func(input string, bad BadRows)
}

const defaultSplitSize = 4 << 20

// WithDefaults fills in what follows from Workers and Memory.
func (o Options) WithDefaults() Options {
	o.Progress = cmp.Or(o.Progress, &Progress{})
	o.SplitSize = cmp.Or(o.SplitSize, min(defaultSplitSize, int64(o.WorkerMemory()/4)))
	return o
}

// shared is the memory to share out. Of a small limit, the fifth that nobody gets would not even hold the program's code.
func (o Options) shared() int64 {
	const smallestProcess, keptBack = 64 << 20, 16 << 20
	if o.Memory < smallestProcess { // a part of a process, which the code does not count against
		return o.Memory
	}
	return o.Memory - keptBack
}

// WorkerMemory is what each worker may hold. Workers get half of what is shared and stored rows three tenths;
// the rest is for the runtime and for garbage.
func (o Options) WorkerMemory() int {
	return int(min(o.shared()/2/int64(o.Workers), 1<<31-1))
}

// WorkersFor returns how many workers may run at once if each holds this much to read its source.
// A quarter of a worker's memory is meant for that; what is more comes out of the shares of idle ones.
func (o Options) WorkersFor(readerMemory int64) int {
	share := int64(o.WorkerMemory())
	each := share - share/4 + max(readerMemory, share/4)
	return int(min(max(o.shared()/2/max(each, 1), 1), int64(o.Workers)))
}

// NewSpace returns the room for a process's stored rows.
func (o Options) NewSpace() *spill.Space {
	return &spill.Space{Budget: memory.NewBudget(o.shared() * 3 / 10), Dir: o.TempDir}
}

// ForTask returns what one task may use.
func (o Options) ForTask(space *spill.Space) operator.Options {
	return operator.Options{Memory: o.WorkerMemory() / 4, RowMemory: o.rowMemory(), Space: space, Combine: o.Combine}
}

func (o Options) rowMemory() int {
	const least = 8 << 20
	return int(min(max(o.Memory/4, least), 1<<30))
}

// ForShuffle returns the options of an exchange's shuffle.
func (o Options) ForShuffle(exchange operator.Exchange) shuffle.Options {
	options := shuffle.Options{
		SortMemory:  o.WorkerMemory() * 2 / 5,
		IndexMemory: int(max(o.Memory/16, 1<<20)),
		RangeSize:   int(max(o.SplitSize/4, 1)),
	}
	exchange.Configure(&options)
	return options
}

// ForInput returns the options of every input.
func (o Options) ForInput() input.Options {
	return input.Options{SplitSize: o.SplitSize, Memory: int64(o.rowMemory()), Workers: o.Workers}
}
