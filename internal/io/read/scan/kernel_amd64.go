//go:build !purego

package scan

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

func findByte(masks []uint64, text []byte, c byte) {
	if hasAVX2 {
		findByteAVX2(masks, text[:len(masks)*Block], c)
	} else {
		findBytePortable(masks, text, c)
	}
}

// listBits fills offsets, which has a place for each bit and offsetSlack to spare.
func listBits(offsets []uint32, masks []uint64) {
	if hasAVX2 && len(masks) > 0 {
		// A little more than the average mask has, so that most need no further round.
		pairs := (len(offsets)+len(offsets)/8)/(2*len(masks)) + 1
		listBitsBMI(offsets, masks, min(pairs, offsetSlack/2))
	} else {
		listBitsPortable(offsets, masks)
	}
}

//go:noescape
func findByteAVX2(masks []uint64, text []byte, c byte)

//go:noescape
func listBitsBMI(offsets []uint32, masks []uint64, pairs int)
