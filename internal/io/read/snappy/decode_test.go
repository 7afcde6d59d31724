package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/snappy"
)

// sample mixes numbers, runs with short periods, repeats from far back, and noise.
func sample(random *rand.Rand) (data []byte) {
	for range random.IntN(60) {
		switch n := random.IntN(300); random.IntN(4) {
		case 0:
			for range n {
				data = binary.LittleEndian.AppendUint64(data, random.Uint64N(1<<20))
			}
		case 1, 2:
			distance := 1 + random.IntN([]int{20, 100_000}[random.IntN(2)])
			for i := 0; i < n && distance <= len(data); i++ {
				data = append(data, data[len(data)-distance])
			}
		default:
			for range n {
				data = append(data, byte(random.Uint32()))
			}
		}
	}
	return data
}

func TestDecodesAsTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		block := snappy.Encode(nil, sample(random))
		size, _ := snappy.DecodedLen(block)
		if round%2 == 1 { // as a damaged file has it
			block[random.IntN(len(block))] = byte(random.Uint32())
			block = block[:len(block)-random.IntN(2)]
		}
		const guard = "untouched"
		room := append(make([]byte, size), guard...)
		err := Decode(room[:size], block)
		if string(room[size:]) != guard {
			t.Fatalf("round %d writes past the end", round)
		}
		if err != nil && round%2 == 1 {
			continue
		}
		if want, wantErr := snappy.Decode(nil, block); err != nil || wantErr != nil || !bytes.Equal(room[:size], want) {
			t.Fatalf("round %d: got %v and other bytes than the library, which gives %v", round, err, wantErr)
		}
	}
}
