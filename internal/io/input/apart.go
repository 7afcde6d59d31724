package input

import (
	"slices"

	"mrspec/internal/io/read/decode"
)

// A cache keeps the work of each file by itself, so it reads files apart, and only some of them.

// NextOf is Next for one file alone, and says whether the split is its last. Files must be asked for
// in ascending order, each until its last split.
func (r *Reader) NextOf(file int) (split *Split, last bool, err error) {
	if r.current == nil {
		r.begun = file
		if brief := r.files.Brief(file); r.readsWhole(brief) {
			return &Split{Size: brief.Size, Read: func(d *decode.Decoder) error { return r.readFiles(d, file, file+1) }}, true, nil
		}
	}
	split, err = r.Next()
	return split, r.current == nil, err
}

// ExpectOnly sizes the splits for reading just so many of the files' bytes. It must come before NextOf.
func (r *Reader) ExpectOnly(bytes int64) {
	r.splitSize = r.options.splitSize(bytes, false)
	for _, like := range r.alike {
		like.SplitSize = r.splitSize
	}
}

// NeedsOwnDecoder reports whether the checks of this file would go by what a Decoder has met in other files.
func (r *Reader) NeedsOwnDecoder(file int) bool { return r.alike[r.shapes[file]].reader.Remembers }

// LookedAround returns how many files passed their checks only because of what other files hold, and whether this one did.
// A JSON file does if it lacks a field that another has.
func (r *Reader) LookedAround(file int) (files int, thisOne bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.lookedAround), r.lookedAround[file]
}

func (r *Reader) noteLookedAround(file int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.lookedAround == nil {
		r.lookedAround = map[int]bool{}
	}
	r.lookedAround[file] = true
}

// StoresTypes reports whether some files hold typed values, which are about as quick to read as kept rows are.
func (r *Reader) StoresTypes() bool {
	return slices.ContainsFunc(r.alike, func(s formatted) bool { return s.reader.Typed })
}
