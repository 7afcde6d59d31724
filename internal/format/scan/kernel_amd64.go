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

func listBits(offsets []uint32, masks []uint64) {
	if hasAVX2 {
		listBitsBMI(offsets, masks)
	} else {
		listBitsPortable(offsets, masks)
	}
}

//go:noescape
func findByteAVX2(masks []uint64, text []byte, c byte)

//go:noescape
func listBitsBMI(offsets []uint32, masks []uint64)
