package textfile

import (
	"bytes"
	"math/bits"
	"slices"

	"mrspec/internal/io/read/source"
)

// foreign lists how the files start that are no text, and that no format reads as they are.
var foreign = []source.Signature{
	{Magic: "\x1f\x8b\x08", What: "gzip data; give it a name that ends in .gz, or unpack it"},
	{Magic: "\x28\xb5\x2f\xfd", What: "zstd data; give it a name that ends in .zst, or unpack it"},
	{Magic: "BZh91AY&SY", What: "bzip2 data; give it a name that ends in .bz2, or unpack it"},
	{Magic: "\xfd7zXZ", What: "xz data; give it a name that ends in .xz, or unpack it"},
	{Magic: "\x04\x22\x4d\x18", What: "LZ4 data; give it a name that ends in .lz4, or unpack it"},
	{Magic: "\xff\x06\x00\x00sNaPpY", What: "Snappy data; give it a name that ends in .snappy, or unpack it"},
	{Magic: "\x78\x9c", What: "zlib data; give it a name that ends in .deflate, or unpack it"},
	{Magic: "\x89LZO\x00", What: "LZO data; unpack it with lzop"},
	{Magic: "7z\xbc\xaf\x27\x1c", What: "a 7-Zip archive; unpack it"},
	{Magic: "Rar!\x1a\x07", What: "a RAR archive; unpack it"},
	{Magic: "SQLite format 3\x00", What: "a SQLite database; name it under database, with a table or a query"},
	{Magic: "\x00\x01\x00\x00Standard ", What: "an Access database; export its tables as CSV"},
	{Magic: "PGDMP\x01", What: "a dump in PostgreSQL's custom format; restore it, and read the database"},
	{Magic: "PGCOPY\n\xff", What: "PostgreSQL's binary COPY; copy the table as text or CSV"},
	{Magic: "RCF\x01", What: "an RCFile, which mrspec does not read; have Hive write Parquet or Avro"},
	{Magic: "ARROW1\x00", What: "an Arrow file, which mrspec does not read; save it as Parquet"},
	{Magic: "\x89HDF\r\n", What: "an HDF5 file, which mrspec does not read; save it as Parquet or CSV"},
	{Magic: "$FL2@(#)", What: "an SPSS file; save it as CSV"},
	{Magic: "<stata_dta>", What: "a Stata file; save it as CSV"},
	{Magic: "%PDF-", What: "a PDF document"},
	{Magic: "\x89PNG", What: "a PNG picture"},
	{Magic: "\xff\xd8\xff", What: "a JPEG picture"},
	{Magic: "\x7fELF", What: "a program"},
}

// ORC says why such a file is refused.
const ORC = "an ORC file, which mrspec does not read; have Hive or Spark write Parquet or Avro"

// WhatIs says what a file is that starts like a well-known binary one, or returns "".
func WhatIs(head []byte, formats []source.Signature) string {
	const tarMagicAt, duckMagicAt = 257, 8
	has := func(at int, magic string) bool { return bytes.HasPrefix(head[min(at, len(head)):], []byte(magic)) }
	for _, kind := range slices.Concat(formats, foreign) {
		if has(0, kind.Magic) {
			return kind.What
		}
	}
	switch {
	case has(0, "ORC") && oddControls(head) > 0: // a header may start with ORCID
		return ORC
	case has(tarMagicAt, "ustar\x00") || has(tarMagicAt, "ustar  \x00"):
		return "a tar archive; unpack it, or pack its files with zip"
	case has(duckMagicAt, "DUCK") && oddControls(head) > 0:
		return "a DuckDB database; export its tables as Parquet"
	default:
		return ""
	}
}

// oddControls returns a bit for each control character in head that neither lays out text nor colours a log.
func oddControls(head []byte) (seen uint32) {
	const usual = 1<<'\a' | 1<<'\b' | 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<0x1a | 1<<0x1b
	for _, c := range head {
		seen |= 1 << c // which is 0 from the space on
	}
	return seen &^ usual
}

// looksBinary allows for the zeros that a crash leaves in a log, and for the few controls that Hive and others delimit with.
func looksBinary(head []byte) bool {
	const delimiters = 1<<1 | 1<<2 | 1<<3 | 0xf<<0x1c
	seen := oddControls(head)
	if seen&1 == 1 {
		return bits.OnesCount32(seen&^delimiters) > 2
	}
	return bits.OnesCount32(seen&^delimiters) > 8
}
