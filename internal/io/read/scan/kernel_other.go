//go:build !amd64 || purego

package scan

func findByte(masks []uint64, text []byte, c byte) { findBytePortable(masks, text, c) }

func listBits(offsets []uint32, masks []uint64) { listBitsPortable(offsets, masks) }
