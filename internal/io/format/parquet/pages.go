package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/codec"
	"mrspec/internal/io/read/snappy"
)

const (
	readAhead = 32 << 10 // makes one read of many small pages
	padding   = 32       // after a page, so that kernels may read whole words at its end
)

// page is a page whose body has not been read.
type page struct {
	format.PageHeader
	at int64 // of the body
}

// pages walks over the pages of one column in one row group.
type pages struct {
	content   io.ReaderAt
	codec     format.CompressionCodec
	next, end int64

	ahead   []byte
	aheadAt int64
	packed  *[]byte // for a compressed body; the readers of one goroutine share it
}

func (p *pages) start(content io.ReaderAt, chunk *chunk) {
	p.content, p.codec, p.next, p.ahead = content, chunk.Codec, chunk.start(), p.ahead[:0]
	p.end = p.next + chunk.TotalCompressedSize
}

var errCutOff = errors.New("a page goes on past the end of its column")

// nextPage returns io.EOF after the last.
func (p *pages) nextPage() (page, error) {
	const longestHeader = 16 << 20 // it may hold two values, as statistics
	if p.next >= p.end {
		return page{}, io.EOF
	}
	for size := int64(256); ; size *= 16 {
		size = min(size, p.end-p.next)
		text, err := p.peek(p.next, size)
		if err != nil {
			return page{}, err
		}
		var found page
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(text)
		if err := thrift.NewDecoder(reader).Decode(&found.PageHeader); err != nil {
			if size < min(p.end-p.next, longestHeader) {
				continue
			}
			return page{}, damaged(err)
		}
		found.at = p.next + int64(reader.BytesRead())
		p.next = found.at + int64(found.CompressedPageSize)
		if found.CompressedPageSize < 0 || found.UncompressedPageSize < 0 || p.next > p.end {
			return page{}, damaged(errCutOff)
		}
		return found, nil
	}
}

// peek returns some bytes, which are valid until the next call.
func (p *pages) peek(at, size int64) ([]byte, error) {
	if at < p.aheadAt || at+size > p.aheadAt+int64(len(p.ahead)) {
		p.ahead, p.aheadAt = column.Sized(p.ahead, int(max(size, min(readAhead, p.end-at)))), at
		if err := p.readAt(p.ahead, at); err != nil {
			p.ahead = p.ahead[:0]
			return nil, err
		}
	}
	return p.ahead[at-p.aheadAt:][:size], nil
}

func (p *pages) readAt(into []byte, at int64) error {
	switch n, err := p.content.ReadAt(into, at); {
	case n == len(into):
		return nil
	case errors.Is(err, io.EOF):
		return damaged(errCutOff)
	default:
		return err
	}
}

// body returns a page unpacked, in the storage of buffer, with room for padding after it.
func (p *pages) body(of *page, buffer []byte) ([]byte, error) {
	size, levels, codec := int(of.UncompressedPageSize), 0, p.codec
	if v2 := of.DataPageHeaderV2; v2.Valid { // whose levels are never compressed
		levels = int(v2.V.DefinitionLevelsByteLength) + int(v2.V.RepetitionLevelsByteLength)
		if v2.V.IsCompressed.Valid && !v2.V.IsCompressed.V {
			codec = format.Uncompressed
		}
	}
	stored, err := p.stored(of)
	if err != nil {
		return nil, err
	}
	if of.CRC != 0 && uint32(of.CRC) != crc32.ChecksumIEEE(stored) {
		return nil, damaged(errors.New("a page does not match its checksum"))
	}
	if codec == format.Uncompressed && size != len(stored) {
		return nil, damaged(fmt.Errorf("a page has %d bytes, and its header says %d", len(stored), size))
	}
	if codec == format.Uncompressed {
		levels = size
	}
	if levels < 0 || levels > min(size, len(stored)) {
		return nil, damaged(errCutOff)
	}
	if cap(buffer) < size+padding {
		buffer = make([]byte, size+size/16+padding)
	}
	buffer = buffer[:size]
	copy(buffer, stored[:levels])
	if levels == size {
		return buffer, nil
	}
	return buffer, decompress(codec, buffer[levels:], stored[levels:])
}

func (p *pages) stored(of *page) ([]byte, error) {
	if of.CompressedPageSize <= readAhead {
		return p.peek(of.at, int64(of.CompressedPageSize))
	}
	*p.packed = column.Sized(*p.packed, int(of.CompressedPageSize))
	return *p.packed, p.readAt(*p.packed, of.at)
}

// decompress fills out, which has the size that the page's header states.
func decompress(kind format.CompressionCodec, out, packed []byte) (err error) {
	size := len(out)
	switch kind {
	case format.Snappy:
		err = snappy.Decode(out, packed)
	case format.Lz4Raw: // the library's own codec takes damage for a lack of room, and tries again for ever
		size, err = lz4.UncompressBlock(packed, out)
	case format.Lz4: // is in Hadoop's blocks, but for what older versions of Arrow wrote
		if !codec.FillFromHadoopLZ4(out, packed) {
			size, err = lz4.UncompressBlock(packed, out)
		}
	case format.LZO:
		return errors.New("the Parquet file is compressed with LZO, which mrspec does not read; write it again with Snappy or zstd")
	default:
		var unpacked []byte
		unpacked, err = pq.LookupCompressionCodec(kind).Decode(out[:0], packed)
		size = len(unpacked)
		if size > 0 && &unpacked[0] != &out[0] {
			copy(out, unpacked)
		}
	}
	if err == nil && size != len(out) {
		err = fmt.Errorf("a page has %d bytes, and its header says %d", size, len(out))
	}
	if err != nil {
		return damaged(err)
	}
	return nil
}
