//go:build !amd64 || purego

package snappy

import "github.com/klauspost/compress/snappy"

// Decode fills out from a block that holds just so many bytes.
func Decode(out, block []byte) error {
	if size, err := snappy.DecodedLen(block); err != nil || size != len(out) {
		return snappy.ErrCorrupt
	}
	_, err := snappy.Decode(out, block)
	return err
}
