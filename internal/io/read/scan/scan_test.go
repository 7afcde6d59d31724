package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKernelsAgreeWithAByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		c, spread := byte(random.IntN(256)), 1<<random.IntN(9)
		text, want := make([]byte, random.IntN(400)), []uint32{7}
		for i := range text {
			text[i] = c ^ byte(random.IntN(spread))
			if text[i] == c {
				want = append(want, uint32(i))
			}
		}
		masks := Masks(nil, text, c)
		if got := AppendOffsets([]uint32{7}, masks); !slices.Equal(got, want) {
			t.Fatalf("%d in %v is at %v, want %v", c, text, got, want)
		}
		portableMasks, portableOffsets := make([]uint64, len(text)/Block), make([]uint32, Count(masks))
		findBytePortable(portableMasks, text, c)
		listBitsPortable(portableOffsets, masks)
		if !slices.Equal(portableMasks, masks[:len(portableMasks)]) || !slices.Equal(portableOffsets, want[1:]) {
			t.Fatalf("the portable kernels differ for %d in %v", c, text)
		}
	}
}

func TestIsASCII(t *testing.T) {
	text := bytes.Repeat([]byte{0x7f}, 70)
	for i := range text {
		text[i]++
		if IsASCII(text) || !IsASCII(text[:i]) {
			t.Errorf("wrong with a high byte at %d", i)
		}
		text[i]--
	}
}
