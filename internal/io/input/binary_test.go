package input

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/plan"
)

// binaryCase is an input of one file, and what comes of reading it.
type binaryCase struct {
	name    string
	file    string // the file's name
	content []byte
	in      plan.Input
	fields  string // declared ones, as "name:type name:type"
	field   func(fields []plan.Field)
	use     string // the wanted columns, if not all
	want    string // a line of names and then the rows, or else a part of the error
}

func (c binaryCase) run(t *testing.T) {
	for _, splitSize := range []int64{0, 1} {
		got, err := c.read(t, splitSize)
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, split size %d:\n got %.500s, %v\nwant %.500s", c.name, splitSize, got, err, c.want)
		}
	}
}

func (c binaryCase) open(t *testing.T, splitSize int64) (*Reader, error) {
	in := c.in
	in.Paths = []plan.Path{{Text: c.file, Dir: t.TempDir()}}
	if err := os.WriteFile(filepath.Join(in.Paths[0].Dir, c.file), c.content, 0o600); err != nil {
		t.Fatal(err)
	}
	for field := range strings.FieldsSeq(c.fields) {
		name, spelling, _ := strings.Cut(field, ":")
		typ, _ := column.ParseType(spelling)
		in.Declared, in.Fields = true, append(in.Fields, plan.Field{Declared: true, Column: plan.Column{Name: name, Type: typ}})
	}
	if c.field != nil {
		c.field(in.Fields)
	}
	description, err := Describe(t.Context(), &in)
	if err != nil {
		return nil, err
	}
	in.Fields = description.Fields
	in.Fields = append(in.Fields,
		plan.Field{Meta: true, Column: plan.Column{Name: "_sheet", Type: column.StringType}},
		plan.Field{Meta: true, Column: plan.Column{Name: "_line", Type: column.IntType}})
	var want plan.Columns
	for i := range in.Fields {
		f := &in.Fields[i]
		f.Column.ID = plan.ColumnID(i + 1)
		if c.use == "" && !f.Meta || strings.Contains(" "+c.use+" ", " "+f.Column.Name+" ") {
			want = append(want, f.Column)
		}
	}
	return Open(t.Context(), &in, want, Options{SplitSize: splitSize})
}

// read gives a few splits at a time to goroutines, as the engine does.
func (c binaryCase) read(t *testing.T, splitSize int64) (string, error) {
	r, err := c.open(t, splitSize)
	if err != nil {
		return "", err
	}
	defer r.Close()
	text, covered := []byte(strings.Join(r.want.Names(), ",")), int64(0)
	for more := true; more && err == nil; {
		var texts [3][]byte
		var failures [3]error
		var workers sync.WaitGroup
		for i := range texts {
			split, _ := r.Next()
			more = split != nil
			if !more {
				break
			}
			covered += split.Size
			workers.Go(func() { texts[i], failures[i] = splitAsText(r.NewDecoder(), split) })
		}
		workers.Wait()
		text, err = append(text, bytes.Join(texts[:], nil)...), cmp.Or(failures[:]...)
	}
	if err == nil && covered != int64(len(c.content)) {
		t.Errorf("%s: the splits cover %d bytes of %d", c.name, covered, len(c.content))
	}
	return string(text), err
}

func splitAsText(d *decode.Decoder, split *decode.Split) (text []byte, err error) {
	err = d.Read(split, func(b *column.Batch) error {
		for row := range b.Len {
			separator := byte('\n')
			for _, v := range b.Columns {
				text, separator = column.AppendJSON(append(text, separator), v, row), ','
			}
		}
		return nil
	}, func(bad decode.BadRow) error {
		text = append(column.AppendIntText(append(text, "\nbad "...), bad.Line), " "+bad.Text...)
		return nil
	})
	return text, err
}
