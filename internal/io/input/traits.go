package input

import (
	"context"

	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// Traits is what the formats of an input's files say of its strings.
type Traits struct {
	EmptyIsNull   bool // no cell is ""
	StoresNumbers bool // a string may be the text of a stored number, to which no decimal_mark applies

	typed   bool
	folders []storage.Partition
}

// TraitsOf goes by an input's files, or by its first path if it has none.
func TraitsOf(ctx context.Context, in *plan.Input) *Traits {
	if in.Database != nil {
		return &Traits{typed: true}
	}
	files, _ := list(ctx, in) // an input with fields need not exist
	if files.Len() == 0 || in.Content != nil {
		files = storage.ListingOf(storage.File{Name: firstPath(in)})
	}
	t := &Traits{EmptyIsNull: true, typed: true}
	for file := range files.Briefs() {
		f, err := storedFormat(in, file.TypedName())
		if err != nil {
			return &Traits{}
		}
		t.EmptyIsNull = t.EmptyIsNull && !f.Reader.KeepsEmpty
		t.StoresNumbers = t.StoresNumbers || f.Reader.StoresNumbers
		t.typed = t.typed && f.Reader.Typed
		t.folders = appendNewColumns(t.folders, file.Partitions)
	}
	return t
}

// Typed reports whether the files themselves declare the type of a field.
func (t *Traits) Typed(f plan.Field) bool {
	_, inFolder := source.FolderValue(t.folders, f)
	return t.typed && !inFolder
}
