package gunzip

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"
)

// sample has runs, near and far repeats, and bytes so rare that their codes are long.
func sample(r *rand.Rand, size int) []byte {
	data := []byte{}
	for len(data) < size {
		if len(data) == 0 || r.IntN(4) > 0 {
			data = append(data, byte(r.ExpFloat64()*12))
			continue
		}
		distance := 1 + r.IntN(min(len(data), 1<<r.IntN(17)))
		for range r.IntN(1 << r.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data
}

func compress(t testing.TB, data []byte, level int, header gzip.Header) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	w.Header = header
	_, first := w.Write(data[:len(data)/3])
	flushed := w.Flush()
	_, second := w.Write(data[len(data)/3:])
	if err := errors.Join(first, flushed, second, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestReadsWhatTheLibraryWrites(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	headers := []gzip.Header{{}, {Name: "a.csv", Comment: "b"}, {Extra: sample(r, 65000)[:65000]}}
	for round := range 120 {
		var want, packed []byte
		for range 1 + r.IntN(3) {
			data := sample(r, r.IntN(1<<r.IntN(22)))
			level := []int{gzip.HuffmanOnly, gzip.NoCompression, gzip.BestSpeed, 6}[r.IntN(4)]
			want, packed = append(want, data...), append(packed, compress(t, data, level, headers[r.IntN(3)])...)
		}
		source := io.Reader(bytes.NewReader(packed))
		if round%3 == 0 {
			source = iotest.DataErrReader(iotest.OneByteReader(source))
		}
		if got, err := io.ReadAll(NewReader(source)); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("round %d: got %d bytes and %v, want %d", round, len(got), err, len(want))
		}
	}
}

func TestCutOffDataGivesOnlyTrueBytes(t *testing.T) {
	want := sample(rand.New(rand.NewPCG(3, 4)), 3000)
	for _, level := range []int{gzip.NoCompression, 6} {
		packed := compress(t, want, level, gzip.Header{Name: "a", Extra: []byte("b")})
		for size := 1; size < len(packed); size++ {
			got, err := io.ReadAll(NewReader(bytes.NewReader(packed[:size])))
			if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(want, got) {
				t.Fatalf("%d bytes at level %d: got %d bytes and %v", size, level, len(got), err)
			}
		}
	}
}

func agree(t *testing.T, packed []byte) {
	t.Helper()
	var want []byte
	library, wantErr := gzip.NewReader(bytes.NewReader(packed))
	if wantErr == nil {
		want, wantErr = io.ReadAll(library)
	} else if errors.Is(wantErr, gzip.ErrHeader) && len(packed) > 512 || len(packed) == 0 {
		return // the library limits a name's length, and has no reader for an empty file
	}
	got, err := io.ReadAll(NewReader(bytes.NewReader(packed)))
	if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
		t.Fatalf("%x: got %d bytes and %v, want %d and %v", packed, len(got), err, len(want), wantErr)
	}
}

func TestDamageIsJudgedAsByTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, size := range []int{0, 20, 2000} {
		plain := compress(t, sample(r, size), 6, gzip.Header{})
		header := slices.Concat(plain[:3], []byte{2}, plain[4:10])
		summed := binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header)))
		packed := slices.Concat(plain, summed, plain[10:])
		agree(t, packed)
		agree(t, append(slices.Clone(packed), "more than a header"...))
		for bit := range 8 * len(packed) {
			damaged := slices.Clone(packed)
			damaged[bit/8] ^= 1 << (bit % 8)
			agree(t, damaged)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, size := range []int{10, 600} {
		f.Add(compress(f, sample(rand.New(rand.NewPCG(7, 8)), size), 6, gzip.Header{}))
	}
	f.Fuzz(agree)
}
