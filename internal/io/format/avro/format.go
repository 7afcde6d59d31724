// Package avro reads Avro's container files.
package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/klauspost/compress/s2"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/blocks"
	"mrspec/internal/io/read/codec"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/typed"
)

const magic = "Obj\x01"

// Format is the format's entry.
var Format = &format.Format{
	Name: "avro", Extensions: []string{".avro"}, InHadoop: true,
	Signature: source.Signature{Magic: magic, What: "an Avro file; set format: avro"},
	Reader:    blocks.Container{Kind: "the Avro file", ReadHeader: readHeader}.Reader(),
}

var codecs = map[string]codec.Kind{
	"": codec.None, "null": codec.None, "deflate": codec.Flate, "snappy": codec.Snappy, "zstandard": codec.Zstd, "bzip2": codec.Bzip2, "xz": codec.XZ,
}

type header struct {
	row      *schema // a record
	codec    codec.Kind
	calendar typed.Calendar
	marker   []byte
}

func readHeader(r *blocks.Reader) (blocks.Header, error) {
	for i := range len(magic) {
		if r.Byte() != magic[i] {
			return nil, errors.New("the file is not an Avro container; rename it or set the input's format")
		}
	}
	metadata := readMetadata(r)
	h := &header{marker: r.Append(nil, blocks.MarkerSize), calendar: typed.SparkCalendar(metadata, "legacyDateTime", "3.0")}
	var known bool
	h.codec, known = codecs[metadata["avro.codec"]]
	if !known {
		return nil, fmt.Errorf("the Avro file has the codec %s, which mrspec does not read; write it with deflate, snappy or zstandard", diag.Quote(metadata["avro.codec"]))
	}
	var err error
	h.row, err = parseRow([]byte(metadata["avro.schema"]))
	if err != nil {
		return nil, fmt.Errorf("cannot read the Avro file's schema: %s", diag.Escape(err.Error()))
	}
	return h, nil
}

func readMetadata(r *blocks.Reader) map[string]string {
	const mostHeld, entryCost = 16 << 20, 64
	metadata, held := map[string]string{}, 0
	for count := readLong(r); count != 0 && r.Err == nil; count = readLong(r) {
		if count < 0 {
			count = -count
			readLong(r) // the size in bytes
		}
		for ; count > 0 && r.Err == nil; count-- {
			key := string(r.Append(nil, readLong(r)))
			metadata[key] = string(r.Append(nil, readLong(r)))
			held += entryCost + len(key) + len(metadata[key])
			if held > mostHeld {
				r.Fail(blocks.Damage("its header is longer than the limit of 16 MiB"))
			}
		}
	}
	return metadata
}

func readLong(r *blocks.Reader) int64 {
	var zigzag uint64
	for shift := 0; shift < 64; shift += 7 {
		c := r.Byte()
		zigzag |= uint64(c&0x7f) << shift
		if c < 0x80 {
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
	r.Fail(errLong)
	return 0
}

func (h *header) Columns() []*typed.Node { return h.row.node.Children }

func (h *header) Marker() []byte { return h.marker }

func (h *header) AppendBlock(dst []byte, r *blocks.Reader) ([]byte, int64) {
	rows := readLong(r)
	dst = r.Append(dst, readLong(r))
	r.Expect(h.marker)
	return dst, rows
}

// unsnappy unpacks Avro's own form of Snappy: one block, and then the checksum of what it holds.
func unsnappy(buffer, packed []byte, limit int) ([]byte, error) {
	const checksumSize, mostGain = 4, 32
	end := len(packed) - checksumSize
	size, err := s2.DecodedLen(packed[:max(end, 0)])
	switch {
	case err != nil || size > mostGain*end:
		return buffer, s2.ErrCorrupt
	case size > limit:
		return buffer, codec.ErrTooLarge
	}
	buffer = column.Sized(buffer, size)
	if _, err := s2.Decode(buffer, packed[:end]); err != nil || crc32.ChecksumIEEE(buffer) != binary.BigEndian.Uint32(packed[end:]) {
		return buffer, errors.New("a block does not match its checksum")
	}
	return buffer, nil
}
