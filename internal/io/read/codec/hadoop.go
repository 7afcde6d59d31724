package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"

	"mrspec/internal/base/column"
)

// hadoopBlocks reads what Hadoop's Snappy and LZ4 codecs write. A block is its unpacked length and
// some chunks, each after its packed length. All lengths are four bytes, the highest first.
type hadoopBlocks struct {
	in    io.Reader
	kind  Kind
	limit int

	left           int // of the block, after the chunk at hand
	packed, buffer []byte
	unread         []byte
}

var errBlock = errors.New("the lengths of a block do not add up")

// mostGain is how many bytes one packed byte can stand for, in LZ4. Snappy gains less.
const mostGain = 255

func (h *hadoopBlocks) start(in io.Reader, kind Kind, limit int) {
	h.in, h.kind, h.limit, h.left, h.unread = in, kind, limit, 0, nil
}

func (h *hadoopBlocks) Read(p []byte) (n int, err error) {
	for len(h.unread) == 0 && err == nil {
		if h.left == 0 {
			h.left, err = h.length()
		} else {
			err = Unexpected(h.nextChunk())
		}
	}
	n = copy(p, h.unread)
	h.unread = h.unread[n:]
	return n, err
}

func (h *hadoopBlocks) length() (int, error) {
	var word [4]byte
	if _, err := io.ReadFull(h.in, word[:]); err != nil {
		return 0, err
	}
	if word[0] >= 0x80 {
		return 0, errBlock
	}
	return int(binary.BigEndian.Uint32(word[:])), nil
}

func (h *hadoopBlocks) nextChunk() error {
	size, err := h.length()
	switch {
	case err != nil:
		return err
	case size == 0 || size > h.left+h.left/6+32: // more than either codec makes of anything
		return errBlock
	}
	packed := bytes.NewBuffer(h.packed[:0]) // grows only as far as there are bytes
	if _, err := io.CopyN(packed, h.in, int64(min(size, h.limit))); err != nil {
		return err
	}
	h.packed = packed.Bytes()
	room := min(h.left, mostGain*size)
	if h.kind == Snappy {
		room, err = s2.DecodedLen(h.packed)
	}
	switch {
	case err != nil || room > min(h.left, mostGain*size):
		return errBlock
	case size > h.limit || room > h.limit && h.kind == Snappy:
		return ErrTooLarge
	}
	h.buffer = column.Sized(h.buffer, min(room, h.limit))
	if h.kind == Snappy {
		_, err = s2.Decode(h.buffer, h.packed)
	} else {
		room, err = lz4.UncompressBlock(h.packed, h.buffer)
	}
	if err == nil {
		h.unread, h.left = h.buffer[:room], h.left-room
	}
	return err
}

// FillFromHadoopLZ4 reports whether packed is Hadoop's blocks, and unpacks to just the length of out.
func FillFromHadoopLZ4(out, packed []byte) bool {
	blocks := hadoopBlocks{in: bytes.NewReader(packed), kind: LZ4, limit: max(len(out), len(packed))}
	if _, err := io.ReadFull(&blocks, out); err != nil {
		return false
	}
	n, err := blocks.Read(make([]byte, 1))
	return n == 0 && errors.Is(err, io.EOF)
}
