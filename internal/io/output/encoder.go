package output

import (
	"encoding/binary"
	"fmt"
	"math"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
)

// maxFolderName is the longest name, in bytes, that common file systems allow.
const maxFolderName = 255

// endOfValue ends each value in a route's key. It does not occur in UTF-8.
const endOfValue byte = 0xff

// fileEncoder formats rows for a fileSink.
type fileEncoder struct {
	*settings
	encoding format.Encoding
	view     column.Batch // the written columns of the batch at hand

	// For an output of several files.
	routes   map[string]*route // by the rows' partition values and part
	used     []*route          // by the batch at hand, in order of appearance
	key      []byte
	text     []byte
	gathered *column.Batch
}

// route is the way of some rows to one file.
type route struct {
	file string
	rows []int32
}

func (w *fileSink) NewEncoder() Encoder {
	return &fileEncoder{settings: w.settings, encoding: w.newEncoding(), routes: map[string]*route{}, gathered: column.NewBatch(w.types)}
}

func (e *fileEncoder) Append(dst []byte, b *column.Batch) ([]byte, error) {
	e.view.Len, e.view.Columns = b.Len, e.view.Columns[:0]
	for _, i := range e.written {
		e.view.Columns = append(e.view.Columns, b.Columns[i])
	}
	if e.encoding.Check != nil {
		if failure := e.encoding.Check(&e.view); failure != nil {
			return e.appendUpTo(dst, b, failure)
		}
	}
	if !e.routed() {
		return e.encoding.Append(dst, &e.view), nil
	}
	if failure := e.sortOut(b); failure != nil {
		return e.appendUpTo(dst, b, failure)
	}
	for _, r := range e.used {
		e.gathered.Len = len(r.rows)
		for i, v := range e.gathered.Columns {
			v.Gather(e.view.Columns[i], r.rows)
		}
		dst = append(binary.LittleEndian.AppendUint64(dst, uint64(len(r.file))), r.file...)
		start := len(dst)
		dst = e.encoding.Append(binary.LittleEndian.AppendUint64(dst, 0), e.gathered)
		binary.LittleEndian.PutUint64(dst[start:], uint64(len(dst)-start-8))
	}
	return dst, nil
}

// cutCounted takes apart what Append gives for several files: names and encoded rows by turns, each after its length.
func cutCounted(chunk []byte) (first, rest []byte) {
	end := 8 + binary.LittleEndian.Uint64(chunk)
	return chunk[8:end], chunk[end:]
}

// appendUpTo reports the first failure in row order, whatever its kind, so that the error does not depend on where batches end.
func (e *fileEncoder) appendUpTo(dst []byte, b *column.Batch, failure *column.RowError) ([]byte, error) {
	dst, err := e.Append(dst, b.Slice(0, failure.Row))
	if err == nil {
		err = e.failure(failure.Err)
	}
	return dst, err
}

// sortOut gives each row of b to its route.
func (e *fileEncoder) sortOut(b *column.Batch) *column.RowError {
	const mostRoutes = 1 << 14 // kept between batches
	for _, r := range e.used {
		r.rows = r.rows[:0]
		if len(e.routes) > fewFiles && cap(r.rows) > 64 {
			r.rows = nil
		}
	}
	e.used = e.used[:0]
	if len(e.routes) > mostRoutes {
		clear(e.routes)
	}
	for row := range b.Len {
		part := e.part(b, row)
		e.key = binary.LittleEndian.AppendUint32(e.key[:0], uint32(part))
		for _, i := range e.partitions {
			e.key = append(column.AppendText(e.key, b.Columns[i], row), endOfValue)
		}
		r := e.routes[string(e.key)]
		if r == nil {
			folders, err := e.folders(b, row)
			if err != nil {
				return &column.RowError{Row: row, Err: err}
			}
			r = &route{file: folders + e.partName(part)}
			e.routes[string(e.key)] = r
		}
		if len(r.rows) == 0 {
			e.used = append(e.used, r)
		}
		r.rows = append(r.rows, int32(row))
	}
	return nil
}

// part places a row as Hadoop's HashPartitioner places a Text of its key.
func (e *fileEncoder) part(b *column.Batch, row int) int {
	if e.Parts <= 1 {
		return 0
	}
	e.text = e.text[:0]
	for _, v := range b.Columns[len(e.Table.Columns):] {
		e.text = append(column.AppendText(e.text, v, row), '\t')
	}
	hash := int32(1)
	for _, c := range e.text[:len(e.text)-1] {
		hash = 31*hash + int32(int8(c)) // Java's bytes are signed
	}
	return int(hash&math.MaxInt32) % e.Parts
}

func (e *fileEncoder) folders(b *column.Batch, row int) (string, error) {
	var folders string
	for _, i := range e.partitions {
		p := partitionOf(e.Table.Columns[i].Name, b.Columns[i], row)
		name := p.Folder()
		if len(name) > maxFolderName {
			return "", fmt.Errorf("column %s holds %s, which is too long for a folder's name of at most %d bytes; partition by a shorter value",
				diag.Quote(p.Column), diag.Quote(p.Value), maxFolderName)
		}
		folders += name + "/"
	}
	return folders, e.checkNamed(folders)
}

// partName names a file of a folder, and is empty for an output that is no folder.
func (s *settings) partName(part int) string {
	if !s.folder {
		return ""
	}
	phase, extension := 'm', "."+s.format.Name
	if s.Table.Reduced {
		phase = 'r'
	}
	switch {
	case s.format.Writer.BareParts:
		extension = ""
	case len(s.format.Extensions) > 0:
		extension = s.format.Extensions[0]
	}
	return fmt.Sprintf("part-%c-%05d%s%s", phase, part, extension, extensions[s.wrapping()])
}
