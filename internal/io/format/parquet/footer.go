package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"mrspec/internal/base/diag"
)

// footer holds the parts of a file's metadata that are used. The library's own type refuses a key without a value, which the format allows.
type footer struct {
	Schema       thrift.Slice[schemaElement]      `thrift:"2,required"`
	NumRows      int64                            `thrift:"3,required"`
	RowGroups    thrift.Slice[rowGroup]           `thrift:"4,required"`
	Metadata     thrift.Slice[keyValue]           `thrift:"5,optional"`
	ColumnOrders thrift.Slice[format.ColumnOrder] `thrift:"7,optional"`
	Encryption   format.EncryptionAlgorithm       `thrift:"8,optional"`
}

type schemaElement struct {
	Type           thrift.Null[format.Type]                `thrift:"1,optional"`
	TypeLength     thrift.Null[int32]                      `thrift:"2,optional"`
	RepetitionType thrift.Null[format.FieldRepetitionType] `thrift:"3,optional"`
	Name           string                                  `thrift:"4,required"`
	NumChildren    thrift.Null[int32]                      `thrift:"5,optional"`
	ConvertedType  thrift.Null[deprecated.ConvertedType]   `thrift:"6,optional"`
	Scale          thrift.Null[int32]                      `thrift:"7,optional"`
	Precision      thrift.Null[int32]                      `thrift:"8,optional"`
	FieldID        int32                                   `thrift:"9,optional"`
	LogicalType    *format.LogicalType                     `thrift:"10,optional"`

	// The format has no such fields. A flipped bit moves a type here, where it would be skipped and leave bare ints.
	// Nothing is stored as a double, so strict decoding refuses them.
	Stray11 float64 `thrift:"11,optional"`
	Stray12 float64 `thrift:"12,optional"`
	Stray14 float64 `thrift:"14,optional"`
	Stray18 float64 `thrift:"18,optional"`
}

type keyValue struct {
	Key   string `thrift:"1,required"`
	Value string `thrift:"2,optional"`
}

type rowGroup struct {
	Columns thrift.Slice[columnChunk] `thrift:"1,required"`
	NumRows int64                     `thrift:"3,required"`
}

type columnChunk struct {
	FilePath string `thrift:"1,optional"`
	MetaData chunk  `thrift:"3,optional"`
}

// chunk is one column of one row group.
type chunk struct {
	Type                  format.Type             `thrift:"1,required"`
	PathInSchema          thrift.Slice[string]    `thrift:"3,required"`
	Codec                 format.CompressionCodec `thrift:"4,required"`
	NumValues             int64                   `thrift:"5,required"`
	TotalUncompressedSize int64                   `thrift:"6,required"`
	TotalCompressedSize   int64                   `thrift:"7,required"`
	DataPageOffset        int64                   `thrift:"9,required"`
	DictionaryPageOffset  int64                   `thrift:"11,optional"`
	Statistics            format.Statistics       `thrift:"12,optional"`
	Sizes                 format.SizeStatistics   `thrift:"16,optional"`
}

// start returns where the chunk's first page is.
func (c *chunk) start() int64 {
	if at := c.DictionaryPageOffset; at > 0 && (at < c.DataPageOffset || c.DataPageOffset == 0) {
		return at
	}
	return c.DataPageOffset
}

var errEncrypted = errors.New("the Parquet file is encrypted; write a copy without encryption")

// readFooter also returns where the footer starts.
func readFooter(r io.ReaderAt, size int64) (*footer, int64, error) {
	const trailer = int64(4 + len(magic)) // the footer's length comes first
	if size < int64(len(magic))+trailer {
		return nil, 0, damaged(errors.New("it is too short to have a footer"))
	}
	end := make([]byte, trailer)
	if n, err := r.ReadAt(end, size-trailer); n < len(end) {
		return nil, 0, err
	}
	start := size - trailer - int64(binary.LittleEndian.Uint32(end))
	if string(end[4:]) != magic || start < int64(len(magic)) {
		return nil, 0, damaged(errors.New("it does not end in a footer"))
	}
	stored := make([]byte, size-trailer-start)
	if n, err := r.ReadAt(stored, start); n < len(stored) {
		return nil, 0, err
	}
	f, reader := &footer{}, new(thrift.CompactProtocol).NewReaderFromBytes(stored)
	decoder := thrift.NewDecoder(reader)
	decoder.SetStrict(true)
	switch err := decoder.Decode(f); {
	case f.Encryption.Value != nil:
		return nil, 0, errEncrypted
	case err != nil:
		return nil, 0, damaged(fmt.Errorf("in its footer: %w", err))
	case reader.BytesRead() != len(stored):
		return nil, 0, damaged(errors.New("its footer is shorter than it says"))
	}
	return f, start, nil
}

func (f *footer) metadata() map[string]string {
	values := map[string]string{}
	for _, entry := range f.Metadata {
		values[entry.Key] = entry.Value
	}
	return values
}

// check holds a footer to all that it says twice, since it has no checksum. Pages end where the footer starts.
func (f *footer) check(columns []Column, pagesEnd int64) error {
	var rows int64
	var filled []*chunk
	for i, group := range f.RowGroups {
		if len(group.Columns) != len(columns) || group.NumRows < 0 {
			return fmt.Errorf("row group %d does not fit the schema", i+1)
		}
		rows += group.NumRows
		for j := range group.Columns {
			if err := columns[j].check(&group.Columns[j], group.NumRows); err != nil {
				return fmt.Errorf("in row group %d, column %s %w", i+1, diag.Quote(columns[j].Name), err)
			}
			if group.NumRows > 0 {
				filled = append(filled, &group.Columns[j].MetaData)
			}
		}
	}
	if rows != f.NumRows && f.NumRows != 0 { // which some writers leave it at
		return fmt.Errorf("its row groups have %d rows, and its footer says %d", rows, f.NumRows)
	}
	slices.SortFunc(filled, func(a, b *chunk) int { return cmp.Compare(a.start(), b.start()) })
	free := int64(len(magic))
	for _, c := range filled {
		if c.start() < free || c.TotalCompressedSize <= 0 || c.TotalCompressedSize > pagesEnd-c.start() {
			return fmt.Errorf("column %s overlaps another, or lies outside the file", diag.Quote(c.PathInSchema[0]))
		}
		free = c.start() + c.TotalCompressedSize
	}
	return nil
}

func (c *Column) check(stored *columnChunk, rows int64) error {
	switch chunk := &stored.MetaData; {
	case stored.FilePath != "":
		return errors.New("is in another file")
	case !slices.Equal(chunk.PathInSchema, c.path) || chunk.Type != format.Type(c.physical.Kind()):
		return errors.New("does not fit the schema")
	case !countsLevels(chunk.Sizes.DefinitionLevelHistogram, c.definition) || !countsLevels(chunk.Sizes.RepetitionLevelHistogram, c.repetition):
		return errors.New("is nested in another way than its schema says")
	case chunk.NumValues < rows || chunk.NumValues > rows && c.repetition == 0:
		return fmt.Errorf("has %d values for %d rows", chunk.NumValues, rows)
	case chunk.Statistics.NullCount > 0 && c.definition == 0:
		return errors.New("has nulls, which its schema rules out")
	default:
		return nil
	}
}

// countsLevels reports whether a histogram, if there is one, has an entry for each level up to the highest.
func countsLevels(histogram []int64, highest int32) bool {
	return len(histogram) == 0 || len(histogram) == int(highest)+1
}
