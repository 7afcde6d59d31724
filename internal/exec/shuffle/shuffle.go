package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"mrspec/internal/exec/spill"
)

// Options says what a shuffle keeps and how much room it has.
type Options struct {
	Keep        int64 // if not 0, only the first Keep records of each group come out
	SplitGroups bool  // a range may end inside a group, though not inside a tie
	SplitTags   bool  // all records have tags, and a range may end between two of a group

	SortMemory  int // of one Sorter or Merger
	IndexMemory int // of the whole shuffle, roughly
	RangeSize   int // the bytes that one reduce task should get
}

// Shuffle collects runs from sorters. After Seal, mergers read them.
type Shuffle struct {
	options   Options
	store     *spill.Store
	indexSize atomic.Int64

	mu   sync.Mutex
	runs []*run
}

// New returns an empty shuffle.
func New(space *spill.Space, options Options) *Shuffle {
	return &Shuffle{options: options, store: space.NewStore()}
}

// Close frees the runs.
func (s *Shuffle) Close() {
	s.store.Close()
	s.runs = nil
}

func (s *Shuffle) add(r *run, task int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.task = task
	s.runs = append(s.runs, r)
}

// Borrow adds the runs of a sealed shuffle, which must outlast this one. None of their keys may occur in other runs,
// as is so for the tagged records of one side of a join.
func (s *Shuffle) Borrow(other *Shuffle) {
	for _, r := range other.runs {
		borrowed := *r
		s.add(&borrowed, -1)
	}
}

// Size returns the bytes in all runs.
func (s *Shuffle) Size() (size int64) {
	for _, r := range s.runs {
		size += r.size
	}
	return size
}

// nextBlockSize doubles each time that the index takes another quarter of its memory, which keeps it small for any input.
func (s *Shuffle) nextBlockSize(keySize int) int {
	const indexEntrySize, usual = 64, 8 << 10
	doublings := 4 * s.indexSize.Add(int64(indexEntrySize+keySize)) / int64(s.options.IndexMemory)
	return max(min(usual, s.options.RangeSize/16), 1) << min(doublings, 10)
}

// Seal ends the adding of runs, and merges neighbours until one Merger can take them all.
func (s *Shuffle) Seal(ctx context.Context, workers int) error {
	slices.SortStableFunc(s.runs, func(a, b *run) int { return a.task - b.task })
	for fanIn := s.fanIn(); len(s.runs) > fanIn; fanIn = s.fanIn() {
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(workers)
		rest, merged := s.runs, make([]*run, 0, len(s.runs))
		excess := len(rest) - fanIn
		width := min(excess/workers+2, fanIn)
		for excess > 0 && len(rest) > 1 {
			runs := rest[:min(width, excess+1, len(rest))]
			rest, excess = rest[len(runs):], excess-len(runs)+1
			merged = append(merged, nil)
			result := &merged[len(merged)-1]
			group.Go(func() (err error) {
				*result, err = s.merge(groupCtx, runs)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		s.runs = slices.Concat(merged, rest)
	}
	return nil
}

func (s *Shuffle) fanIn() int {
	largest := 1
	for _, r := range s.runs {
		largest = max(largest, r.largest)
	}
	return min(max(s.options.SortMemory/(2*largest), 2), maxFanIn)
}

func (s *Shuffle) merge(ctx context.Context, runs []*run) (*run, error) {
	merger := s.NewMerger()
	if _, err := merger.start(runs, Range{}); err != nil {
		return nil, err
	}
	var writer runWriter
	writer.start(s)
	var entries []uint64
	err := merger.Each(func(chunk *Chunk) error {
		entries = entries[:0]
		for _, start := range chunk.Starts {
			entries = append(entries, uint64(start))
		}
		return cmp.Or(writer.add(chunk.Data, entries), ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	return writer.finish()
}

// Range is the keys from From up to Below. A nil bound is open.
type Range struct{ From, Below []byte }

// Ranges cuts the keys into ascending ranges of about equal size, enough of them to keep the workers busy.
func (s *Shuffle) Ranges(workers int) []Range {
	var blocks int64
	for _, r := range s.runs {
		blocks += int64(len(r.blocks))
	}
	count := max(s.Size()/int64(s.options.RangeSize), int64(4*workers))
	// A range reads one block of each run in vain, so it should span at least two.
	count = min(count, blocks/int64(2*max(len(s.runs), 1)))
	if count <= 1 {
		return []Range{{}}
	}
	samples := s.sample(int(max(blocks/(32*count), 1)))
	ranges := []Range{{}}
	for i := int64(1); i < count; i++ {
		last, cut := &ranges[len(ranges)-1], samples[i*int64(len(samples))/count]
		if bytes.Compare(cut, last.From) > 0 {
			last.Below = cut
			ranges = append(ranges, Range{From: cut})
		}
	}
	return ranges
}

// sample returns, in order, the places at which a range may end, from one block in every step.
func (s *Shuffle) sample(step int) [][]byte {
	var samples [][]byte
	for i, r := range s.runs {
		for block := i % step; block < len(r.fences); block += step {
			cut := r.firstKey(block)
			switch f := r.fences[block]; {
			case s.options.SplitTags:
				cut = r.keys[f.keyStart : f.groupEnd+1]
			case !s.options.SplitGroups:
				cut = r.keys[f.keyStart:f.groupEnd]
			}
			samples = append(samples, cut)
		}
	}
	slices.SortFunc(samples, bytes.Compare)
	return samples
}
