package spark

import "context"

// Cluster runs rounds of tasks, one round at a time. A Session is the real one.
//
// It knows only frames. A frame starts with its address, 32 bits signed, and the size of what follows those
// HeaderSize bytes. The frames that the tasks of a round give are a dataset, with a partition for each task.
type Cluster interface {
	// Run returns the number of a round's dataset, and the frames addressed to Report in task order.
	// It tells progress the sum of the weights of the tasks that have finished so far.
	Run(ctx context.Context, round Round, progress func(weight int64)) (dataset int, reports []byte, err error)
	// Fetch returns the frames addressed to 0 in some partitions of a dataset.
	Fetch(ctx context.Context, dataset int, partitions []int) ([]byte, error)
}

// HeaderSize is how much of a frame a cluster reads.
const HeaderSize = 8

// The addresses that are no task's number.
const (
	rejectsAddress = -1
	Report         = -2
)

// Round is some tasks. Each is a call of Serve on the stage, its own frame of Tasks, and the frames that it is fed.
// It may be run any number of times, and be fed in any order.
type Round struct {
	Stage   []byte   `json:"stage"`
	Tasks   [][]byte `json:"tasks"`
	Weights []int64  `json:"weights"`
	Memory  int64    `json:"memory"` // of each task
	Feed

	// A Lazy round gives no reports and is not kept. It runs as part of the round that reads it.
	Lazy bool `json:"lazy"`
	// With Checkpoint, the dataset is never computed again, so the cluster can forget the rounds that led to it.
	Checkpoint bool `json:"checkpoint,omitempty"`
	// Free lists datasets that no later round reads.
	Free []int `json:"free,omitempty"`
}

// Feed says which frames task i gets. If Shuffled, those addressed to i in all of From. Otherwise those
// with Address in partition i of the one dataset in From, if there is one.
type Feed struct {
	From     []int `json:"from,omitempty"`
	Shuffled bool  `json:"shuffled"`
	Address  int   `json:"address"`
}
