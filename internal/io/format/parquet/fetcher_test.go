package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	pq "github.com/parquet-go/parquet-go"
)

type countedReader struct {
	io.ReaderAt
	reads, bytes atomic.Int64
	failure      error
}

func (r *countedReader) ReadAt(p []byte, offset int64) (int, error) {
	r.reads.Add(1)
	r.bytes.Add(int64(len(p)))
	if r.failure != nil {
		return 0, r.failure
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// fourGroups has three columns of 800 KB each in a row group.
func fourGroups(t *testing.T) []byte {
	type record struct{ A, B, C int64 }
	random, records := rand.New(rand.NewPCG(1, 2)), make([]record, 400_000)
	for i := range records {
		records[i] = record{random.Int64(), random.Int64(), random.Int64()}
	}
	var content bytes.Buffer
	must(t, pq.Write(&content, records, pq.MaxRowsPerRowGroup(100_000), pq.PageBufferSize(40<<10)))
	return content.Bytes()
}

func TestFetcher(t *testing.T) {
	content := fourGroups(t)
	start := func(leaves []int, limit int64) (*fetcher, *countedReader) {
		file, counted := open(t, content), &countedReader{ReaderAt: bytes.NewReader(content)}
		file.content = counted
		return newFetcher(file, leaves, limit), counted
	}
	for _, c := range []struct {
		leaves   []int
		limit    int64
		ruledOut []int
		requests int64
	}{
		{[]int{0, 1, 2}, 1 << 30, nil, 4},
		{[]int{0, 2}, 1 << 30, nil, 8},
		{[]int{1}, 1 << 30, []int{1, 2}, 2},
		{[]int{0, 1}, 24 << 20, nil, 32}, // in ranges of 256 KiB
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			f, counted := start(c.leaves, c.limit)
			isRuledOut, needed := func(group int) bool { return slices.Contains(c.ruledOut, group) }, int64(0)
			for group := range f.file.Groups {
				if isRuledOut(group) {
					continue
				}
				f.begin(group)
				f.lookAhead(isRuledOut)
				for _, leaf := range c.leaves {
					chunk := f.file.chunk(group, leaf)
					got, err := io.ReadAll(io.NewSectionReader(f, chunk.start(), chunk.TotalCompressedSize))
					if err != nil || !bytes.Equal(got, content[chunk.start():][:chunk.TotalCompressedSize]) {
						t.Fatalf("column %d of group %d differs: %v", leaf, group, err)
					}
					needed += chunk.TotalCompressedSize
					if most := f.holds(group) + c.limit/16; held(f) > most {
						t.Errorf("it holds %d bytes, and may hold %d", held(f), most)
					}
				}
				f.end(group)
			}
			if counted.reads.Load() != c.requests || counted.bytes.Load() != needed || held(f) > 0 {
				t.Errorf("%d requests for %d of %d bytes, and %d are still held", counted.reads.Load(), counted.bytes.Load(), needed, held(f))
			}
		})
	}

	t.Run("a dictionary that was passed", func(t *testing.T) {
		f, _ := start([]int{0}, 1<<20)
		f.begin(0)
		for _, at := range []int64{700_000, 4} {
			got := make([]byte, 200_000) // the first goes on past the column
			if _, err := f.ReadAt(got, at); err != nil || !bytes.Equal(got, content[at:][:len(got)]) {
				t.Errorf("the bytes at %d differ: %v", at, err)
			}
		}
	})

	t.Run("a failure", func(t *testing.T) {
		f, counted := start([]int{0}, 1<<30)
		counted.failure = errors.New("no answer")
		f.begin(0)
		if n, err := f.ReadAt(make([]byte, 10), 4); n > 0 || !errors.Is(err, counted.failure) {
			t.Errorf("got %d bytes and %v", n, err)
		}
	})
}

func held(f *fetcher) (size int64) {
	for _, spans := range f.groups {
		for _, r := range slices.Concat(spans...) {
			if r.fetch != nil {
				size += r.to - r.from
			}
		}
	}
	return size
}
