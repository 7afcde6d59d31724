package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// DuckDB stores the differences between 32-bit ints in up to 33 bits, and parquet-go decodes those
// to wrong values without an error. Decoded as 64-bit ints and then cut to 32, they are right
// whoever wrote them. So such chunks are read through a second footer, which calls them 64-bit.

// isDelta32 reports whether all values of a chunk are 32-bit ints, stored as differences.
func isDelta32(chunk format.ColumnChunk) bool {
	encodings := chunk.MetaData.Encoding
	return chunk.MetaData.Type == format.Int32 && slices.Contains(encodings, format.DeltaBinaryPacked) &&
		!slices.ContainsFunc(encodings, func(e format.Encoding) bool {
			return e != format.DeltaBinaryPacked && e != format.RLE && e != format.BitPacked // the last two are for levels
		})
}

// widenedFooter returns a file of no more than a footer, in which all 32-bit ints have 64 bits.
func widenedFooter(metadata format.FileMetaData) (*pq.File, error) {
	metadata.Schema = slices.Clone(metadata.Schema)
	for i, e := range metadata.Schema {
		if e.Type.Valid && e.Type.V == format.Int32 {
			e.Type.V = format.Int64
			metadata.Schema[i] = format.SchemaElement{Name: e.Name, Type: e.Type, RepetitionType: e.RepetitionType}
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &metadata)
	if err != nil {
		return nil, damaged(err)
	}
	file := slices.Concat([]byte(magic), binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), []byte(magic))
	return openFooter(bytes.NewReader(file), int64(len(file)))
}

// narrowing returns a decoder that cuts 64-bit ints to 32 for another.
func narrowing(decode decoder) decoder {
	var narrow []int32
	return func(out *values, data encoding.Values) {
		narrow = narrow[:0]
		for _, x := range data.Int64() {
			narrow = append(narrow, int32(x))
		}
		decode(out, encoding.Int32Values(narrow))
	}
}
