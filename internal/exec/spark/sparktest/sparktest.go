// Package sparktest stands in for Spark within a test's process, and does the worst that Spark may:
// it feeds frames in any order, cuts attempts short, repeats them, and mixes the frames of different attempts.
package sparktest

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"mrspec/internal/exec/spark"
)

// Cluster is a spark.Cluster.
type Cluster struct {
	// Rounds has the number of tasks of each round so far.
	Rounds []int
	// Retries counts the attempts that failed by themselves.
	Retries int

	random   *rand.Rand
	datasets [][]partition // nil once freed
}

// partition is the frames of each of a task's attempts, by address.
type partition []map[int][][]byte

// New returns a cluster whose whims follow from seed.
func New(seed uint64) *Cluster { return &Cluster{random: rand.New(rand.NewPCG(seed, 0))} }

// Run implements spark.Cluster.
func (c *Cluster) Run(ctx context.Context, round spark.Round, progress func(int64)) (int, []byte, error) {
	for _, dataset := range round.Free {
		c.datasets[dataset] = nil
	}
	if slices.ContainsFunc(round.From, func(dataset int) bool { return c.datasets[dataset] == nil }) {
		return 0, nil, errors.New("a round reads a dataset that was freed")
	}
	var dataset []partition
	var reports []byte
	var done int64
	for i := range round.Tasks {
		p, err := c.runTask(ctx, round, i)
		if err != nil {
			return 0, nil, fmt.Errorf("task %d: %w", i, err)
		}
		dataset = append(dataset, p)
		if !round.Lazy {
			reports = append(reports, c.frames(p, spark.Report)[0]...)
		}
		done += round.Weights[i]
		progress(done)
	}
	c.datasets, c.Rounds = append(c.datasets, dataset), append(c.Rounds, len(dataset))
	return len(c.datasets) - 1, reports, nil
}

func (c *Cluster) runTask(ctx context.Context, round spark.Round, task int) (p partition, err error) {
	const mostFailures = 4 // as spark.task.maxFailures is by default
	for failures := 0; len(p) == 0 || c.random.IntN(4) == 0; {
		fed := c.feed(round.Feed, task)
		lossy := len(fed) > 0 && c.random.IntN(8) == 0
		if lossy {
			fed = fed[1:]
		}
		var stdout bytes.Buffer
		err := spark.Serve(ctx, bytes.NewReader(slices.Concat(append([][]byte{round.Stage, round.Tasks[task]}, fed...)...)), &stdout)
		switch {
		case lossy && err == nil:
			return nil, errors.New("it did not notice a lost frame")
		case !lossy && err != nil:
			failures, c.Retries = failures+1, c.Retries+1
			if failures == mostFailures || ctx.Err() != nil {
				return nil, err
			}
		case !lossy:
			p = append(p, byAddress(stdout.Bytes()))
		}
	}
	return p, nil
}

func (c *Cluster) feed(feed spark.Feed, task int) (frames [][]byte) {
	for _, dataset := range feed.From {
		for i, p := range c.datasets[dataset] {
			if feed.Shuffled {
				frames = append(frames, c.frames(p, task)...)
			} else if i == task {
				frames = append(frames, c.frames(p, feed.Address)...)
			}
		}
	}
	c.random.Shuffle(len(frames), func(i, j int) { frames[i], frames[j] = frames[j], frames[i] })
	return frames
}

// frames returns what one attempt or another sent to an address.
func (c *Cluster) frames(p partition, address int) [][]byte { return p[c.random.IntN(len(p))][address] }

func byAddress(data []byte) map[int][][]byte {
	frames := map[int][][]byte{}
	for len(data) > 0 {
		address, size := int(int32(binary.LittleEndian.Uint32(data))), spark.HeaderSize+binary.LittleEndian.Uint32(data[4:])
		frames[address], data = append(frames[address], data[:size]), data[size:]
	}
	return frames
}

// Fetch implements spark.Cluster.
func (c *Cluster) Fetch(_ context.Context, dataset int, partitions []int) (frames []byte, _ error) {
	for _, i := range partitions {
		frames = append(frames, slices.Concat(c.frames(c.datasets[dataset][i], 0)...)...)
	}
	return frames, nil
}
