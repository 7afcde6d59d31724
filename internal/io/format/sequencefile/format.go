// Package sequencefile reads Hadoop's SequenceFiles of plain Writables.
package sequencefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/blocks"
	"mrspec/internal/io/read/codec"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/typed"
)

// magic ends in the version that Hadoop has written since 2006.
const magic = "SEQ\x06"

// Format is the format's entry.
var Format = &format.Format{
	Name: "sequencefile", Extensions: []string{".seq"}, InHadoop: true,
	Signature: source.Signature{Magic: magic, What: "a SequenceFile; set format: sequencefile"},
	Reader:    blocks.Container{Kind: "the SequenceFile", ReadHeader: readHeader}.Reader(),
}

var codecs = map[string]codec.Kind{
	"DefaultCodec": codec.Zlib, "DeflateCodec": codec.Zlib, "GzipCodec": codec.Gzip, "BZip2Codec": codec.Bzip2,
	"SnappyCodec": codec.Snappy, "Lz4Codec": codec.LZ4, "ZStandardCodec": codec.Zstd,
}

type header struct {
	writables [2]writable // of the key and the value
	codec     codec.Kind
	inBlocks  bool // or else each value is compressed by itself, if at all
	marker    []byte
}

func readHeader(r *blocks.Reader) (blocks.Header, error) {
	for i := range len(magic) {
		if r.Byte() != magic[i] {
			return nil, errors.New("the file is not a SequenceFile of version 6; rename it or set the input's format")
		}
	}
	text := func() string { return string(r.Append(nil, readVarint(r.Byte))) }
	h := &header{writables: [2]writable{writableOf(text()), writableOf(text())}}
	compressed := r.Byte() != 0
	h.inBlocks = r.Byte() != 0
	if compressed {
		class := text()
		h.codec = codecs[strings.TrimPrefix(class, "org.apache.hadoop.io.compress.")]
		if h.codec == codec.None {
			return nil, fmt.Errorf("the SequenceFile has the codec %s, which mrspec does not read; write it with one of Hadoop's own", diag.Quote(class))
		}
	}
	for left := 2 * int64(readInt(r)); left > 0 && r.Err == nil; left-- {
		text() // the metadata
	}
	h.marker = r.Append(nil, blocks.MarkerSize)
	return h, nil
}

func readInt(r *blocks.Reader) int32 {
	return int32(binary.BigEndian.Uint32([]byte{r.Byte(), r.Byte(), r.Byte(), r.Byte()}))
}

// readVarint reads Hadoop's own kind: one byte from -112 up, or else a byte that gives the sign and the length of what follows.
func readVarint(next func() byte) int64 {
	first := int8(next())
	if first >= -112 {
		return int64(first)
	}
	size, flip := -112-int(first), int64(0)
	if first < -120 {
		size, flip = size-8, -1
	}
	var n int64
	for range size {
		n = n<<8 | int64(next())
	}
	return n ^ flip
}

func (h *header) Columns() []*typed.Node {
	return []*typed.Node{h.writables[0].node("key"), h.writables[1].node("value")}
}

func (h *header) Marker() []byte { return h.marker }

func (*header) Prepare(*typed.Table) {}

// AppendBlock takes a lone record for a block too. It appends some sections, each after its length in four bytes: a record's key
// and value, or else the lengths of the keys, the keys, the lengths of the values and the values.
// A marker is a block of no rows, so that the file can be entered after it.
func (h *header) AppendBlock(dst []byte, r *blocks.Reader) ([]byte, int64) {
	section := func(size int64) { dst = r.Append(binary.BigEndian.AppendUint32(dst, uint32(size)), size) }
	if r.StartsWith("\xff\xff\xff\xff") { // with which no length and no count of rows starts
		readInt(r)
		r.Expect(h.marker)
		return dst, 0
	}
	if !h.inBlocks {
		size, keySize := int64(readInt(r)), int64(readInt(r))
		section(keySize)
		section(size - keySize)
		return dst, 1
	}
	rows := readVarint(r.Byte)
	for range 4 {
		section(readVarint(r.Byte))
	}
	return dst, rows
}
