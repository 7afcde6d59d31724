// Package parquet moves columns between Parquet files and vectors.
//
// parquet-go writes. Pages are read here, to keep the codes of dictionaries and to decode only the rows that sieves leave.
package parquet

import (
	"errors"
	"fmt"
	"io"

	pq "github.com/parquet-go/parquet-go"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/typed"
)

const magic = "PAR1"

// File is an open Parquet file. Its row groups may be read at the same time.
type File struct {
	Roots   []*typed.Node // the columns at the top of its schema
	Columns []Column
	Groups  []Group

	nodes   []node // by the Index of a typed.Node
	content io.ReaderAt
	footer  *footer
}

// Group is a run of rows that is stored together.
type Group struct {
	Rows, Bytes int64
}

// Column is a leaf of a file's schema, which is what has pages.
type Column struct {
	Name string      // with those of the structs above it
	Type column.Type // with the lists above it

	place
	physical   pq.Type
	decode     decoder // nil if the column cannot be read
	isText     bool    // its values are strings as they are stored
	alwaysFits bool    // its type holds whatever can be stored
	flaw       error   // in its schema
}

// Open reads a file's footer.
func Open(r io.ReaderAt, size int64) (*File, error) {
	var start [len(magic)]byte
	if _, err := r.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch string(start[:]) {
	case magic:
	case "PARE":
		return nil, errEncrypted
	default:
		return nil, errors.New("the file is not a Parquet file; rename it or set the input's format")
	}
	footer, pagesEnd, err := readFooter(r, size)
	if err != nil {
		return nil, err
	}
	f := &File{content: r, footer: footer}
	if err := f.readSchema(); err != nil {
		return nil, damaged(err)
	}
	if err := footer.check(f.Columns, pagesEnd); err != nil {
		return nil, damaged(err)
	}
	for _, group := range footer.RowGroups {
		g := Group{Rows: group.NumRows}
		for _, chunk := range group.Columns {
			g.Bytes += chunk.MetaData.TotalCompressedSize
		}
		f.Groups = append(f.Groups, g)
	}
	return f, nil
}

func damaged(err error) error {
	return fmt.Errorf("the Parquet file is damaged or cut off: %s", diag.Escape(err.Error()))
}
