// Package parquet moves columns between Parquet files and vectors.
package parquet

import (
	"errors"
	"fmt"
	"io"

	pq "github.com/parquet-go/parquet-go"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

const magic = "PAR1"

// File is an open Parquet file. Its row groups may be read at the same time.
type File struct {
	Columns []Column
	Groups  []Group

	content io.ReaderAt
	footer  *pq.File
}

// Group is a run of rows that is stored together.
type Group struct {
	Rows, Bytes int64
}

// Column is a column at the top of a file's schema.
type Column struct {
	Name string
	Type column.Type
	// Unsupported, if not empty, says what the column is, such as "a map". It cannot be read.
	Unsupported string
	// Zoneless timestamps are what some clock showed, and are read as if it were in UTC.
	Zoneless bool
	// Untyped columns hold only nulls, so their writer knew no type. They are read as strings.
	Untyped bool

	leaf       *pq.Column
	decode     decoder
	isText     bool // its values are strings as they are stored
	alwaysFits bool // its type holds whatever can be stored
	// lists holds, for each level of list from the outermost, the definition level at which it has an element.
	lists []byte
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
		return nil, errors.New("the Parquet file is encrypted; write a copy without encryption")
	default:
		return nil, errors.New("the file is not a Parquet file; rename it or set the input's format")
	}
	file, err := openFooter(r, size)
	if err != nil {
		return nil, err
	}
	f := &File{content: r, footer: file}
	for _, node := range file.Root().Columns() {
		f.Columns = append(f.Columns, describe(node))
	}
	for _, group := range file.Metadata().RowGroups {
		g := Group{Rows: group.NumRows}
		for _, chunk := range group.Columns {
			g.Bytes += chunk.MetaData.TotalCompressedSize
		}
		f.Groups = append(f.Groups, g)
	}
	return f, nil
}

func openFooter(r io.ReaderAt, size int64) (*pq.File, error) {
	file, err := pq.OpenFile(r, size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	return file, nil
}

func damaged(err error) error {
	return fmt.Errorf("the Parquet file is damaged or cut off: %s", diag.Escape(err.Error()))
}

// describe walks down to a column's values, through lists in their current and their older layouts.
func describe(node *pq.Column) Column {
	c := Column{Name: node.Name(), Type: column.StringType}
	for inList := false; ; node = node.Columns()[0] {
		if node.Repeated() {
			c.lists = append(c.lists, byte(node.MaxDefinitionLevel()))
		}
		if node.Leaf() {
			break
		}
		kind := node.Type().String()
		isList := kind == "LIST" && len(node.Columns()) == 1 && node.Columns()[0].Repeated()
		isEntry := inList && node.Repeated() && len(node.Columns()) == 1
		inList = isList
		if isList || isEntry {
			continue
		}
		switch {
		case kind == "MAP":
			c.Unsupported = "a map"
		case len(c.lists) > 0:
			c.Unsupported = "a list of structs"
		default:
			c.Unsupported = "a struct"
		}
		return c
	}
	c.leaf = node
	c.chooseDecoder()
	if c.decode == nil {
		c.Unsupported = "of type " + node.Type().String()
		return c
	}
	for range c.lists {
		c.Type = column.ListOf(c.Type)
	}
	return c
}
