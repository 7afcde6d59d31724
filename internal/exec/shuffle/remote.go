package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"
)

// A shuffle between processes has three steps: each sender exports its records in order, someone cuts those at
// keys chosen from everyone's samples, and each receiver imports one range of all senders.

// Export gives all records of a sealed shuffle to send, in order, some whole ones at a time.
func (s *Shuffle) Export(ctx context.Context, send func(records []byte) error) error {
	merger := s.NewMerger()
	if _, err := merger.Start(Range{}); err != nil {
		return err
	}
	return merger.Each(func(chunk *Chunk) error { return cmp.Or(send(chunk.Data), ctx.Err()) })
}

// Import adds a copy of records that were exported one after another, as a run. Equal keys come out by their order.
func (s *Shuffle) Import(records []byte, order int) error {
	var writer runWriter
	var entries []uint64
	writer.start(s)
	for records = withRoom(records, 0); len(records) > 0; {
		size := 0
		for entries = entries[:0]; size < min(len(records), offsetMask); size += int(readHeader(records[size:]).size) {
			entries = append(entries, uint64(size))
		}
		if err := writer.add(records, entries); err != nil {
			return err
		}
		records = records[size:]
	}
	r, err := writer.finish()
	if err == nil {
		s.add(r, order)
	}
	return err
}

// Sample is a key at which a range may end, and how many bytes of records it stands for.
type Sample struct {
	Key   []byte
	Bytes int64
}

// Samples describes the keys of a sealed shuffle. Senders with like keys pick different ones if their numbers differ.
func (s *Shuffle) Samples(sender int) []Sample {
	const most, longest = 128, 512 // a cut at the start of a key is as safe as one at the whole key
	keys := s.sample(1)
	step := len(keys)/most + 1
	var samples []Sample
	for i := sender * 7919 % step; i < len(keys); i += step {
		samples = append(samples, Sample{Key: keys[i][:min(len(keys[i]), longest)]})
	}
	size := s.Size()
	for i := range samples {
		samples[i].Bytes = size / int64(len(samples))
	}
	return samples
}

// Cuts returns the ascending keys that divide the sampled records into ranges of about size bytes.
func Cuts(samples []Sample, size int64) [][]byte {
	slices.SortFunc(samples, func(a, b Sample) int { return bytes.Compare(a.Key, b.Key) })
	var cuts [][]byte
	var filled int64
	for i, sample := range samples {
		if filled >= size && !bytes.Equal(sample.Key, samples[i-1].Key) {
			cuts, filled = append(cuts, sample.Key), 0
		}
		filled += sample.Bytes
	}
	return cuts
}

// Divide gives send the exported records of each range that has any, with the range's number and how many they are.
func Divide(records []byte, cuts [][]byte, send func(to int, records []byte, rows int64) error) error {
	for len(records) > 0 {
		first := keyOf(records)
		to := sort.Search(len(cuts), func(i int) bool { return bytes.Compare(first, cuts[i]) < 0 })
		size, rows := 0, int64(0)
		for ; size < len(records) && (to == len(cuts) || bytes.Compare(keyOf(records[size:]), cuts[to]) < 0); rows++ {
			size += int(readHeader(records[size:]).size)
		}
		if err := send(to, records[:size], rows); err != nil {
			return err
		}
		records = records[size:]
	}
	return nil
}
