package storage

import (
	"iter"
	"slices"
	"strings"
)

// Listing is files in order. It takes about 100 bytes for each, a third of what a File does, since an input may have very many.
type Listing struct {
	folders []File // what the files of a folder share, with the Path and the Location that their names follow
	entries []entry

	// Partial says that the paths lead to further files or folders, which were ruled out.
	Partial bool
}

type entry struct {
	text           string // the name, the ID and the version
	size           int64
	folder         int32
	nameEnd, idEnd uint16
}

// ListingOf returns a listing of these files.
func ListingOf(files ...File) *Listing {
	l := &Listing{}
	for _, f := range files {
		l.add(f)
	}
	return l
}

func (l *Listing) add(f File) {
	const longest = 1 << 15
	path, hasName := strings.CutSuffix(f.Path, f.Name)
	location, isAtName := strings.CutSuffix(f.Location, f.Name)
	e, shared := entry{size: f.Size}, f
	if hasName && isAtName && !f.IsMember() && len(f.Name)+len(f.ID) < longest {
		e.text, e.nameEnd, e.idEnd = f.Name+f.ID+f.Version, uint16(len(f.Name)), uint16(len(f.Name)+len(f.ID))
		shared = File{Path: path, Location: location, Folder: f.Folder, Partitions: f.Partitions, Stream: f.Stream, Implied: f.Implied}
	}
	if len(l.folders) == 0 || !sharesAll(l.folders[len(l.folders)-1], shared) {
		l.folders = append(l.folders, shared)
	}
	e.folder = int32(len(l.folders) - 1)
	l.entries = append(l.entries, e)
}

func sharesAll(a, b File) bool {
	return a.Path == b.Path && a.Location == b.Location && a.Folder == b.Folder && a.Stream == b.Stream && a.Member == b.Member && a.Implied == b.Implied &&
		a.Name == b.Name && a.ID == b.ID && a.Version == b.Version && slices.Equal(a.Partitions, b.Partitions)
}

// Len returns the number of files. A nil listing has none.
func (l *Listing) Len() int {
	if l == nil {
		return 0
	}
	return len(l.entries)
}

// At returns a file.
func (l *Listing) At(i int) File {
	f, e := l.Brief(i), l.entries[i]
	f.Path, f.Location = l.path(e), l.folders[e.folder].Location+e.name()
	return f
}

// Brief is At without the Path and the Location, which take time to spell.
func (l *Listing) Brief(i int) File {
	e := l.entries[i]
	f := l.folders[e.folder]
	f.Path, f.Location, f.Size = "", "", e.size
	if e.text != "" {
		f.Name, f.ID, f.Version = e.name(), e.text[e.nameEnd:e.idEnd], e.text[e.idEnd:]
	}
	return f
}

func (e entry) name() string { return e.text[:e.nameEnd] }

func (l *Listing) path(e entry) string { return l.folders[e.folder].Path + e.name() }

// All gives each file.
func (l *Listing) All() iter.Seq[File] { return l.each(l.At) }

// Briefs gives each file as Brief does.
func (l *Listing) Briefs() iter.Seq[File] { return l.each(l.Brief) }

func (l *Listing) each(get func(int) File) iter.Seq[File] {
	return func(yield func(File) bool) {
		for i := range l.Len() {
			if !yield(get(i)) {
				return
			}
		}
	}
}

// From returns the files from the i-th on.
func (l *Listing) From(i int) *Listing { return &Listing{folders: l.folders, entries: l.entries[i:]} }

// Size returns the bytes of all files.
func (l *Listing) Size() (size int64) {
	for f := range l.Briefs() {
		size += f.Size
	}
	return size
}

// HasStream reports whether any file is a stream.
func (l *Listing) HasStream() bool {
	return l != nil && slices.ContainsFunc(l.entries, func(e entry) bool { return l.folders[e.folder].Stream })
}

// IsSame reports whether two listings have the same versions of the same files.
func (l *Listing) IsSame(other *Listing) bool {
	same := l.Len() == other.Len()
	for i := 0; same && i < l.Len(); i++ {
		a, b := l.At(i), other.At(i)
		same = a.Location == b.Location && a.Version == b.Version
	}
	return same
}

// Drop takes out the files for which unwanted is true.
func (l *Listing) Drop(unwanted func(i int) bool) {
	kept := 0
	for i := range l.Len() {
		if !unwanted(i) {
			l.entries[kept] = l.entries[i]
			kept++
		}
	}
	l.entries = l.entries[:kept]
}

// Imply sets the Implied extension of every file.
func (l *Listing) Imply(extension string) {
	for i := range l.folders {
		l.folders[i].Implied = extension
	}
}

// sortFrom puts the files from the i-th on in the byte order of their paths.
func (l *Listing) sortFrom(i int) {
	slices.SortFunc(l.entries[i:], func(a, b entry) int {
		if a.folder == b.folder {
			return strings.Compare(a.name(), b.name())
		}
		return strings.Compare(l.path(a), l.path(b))
	})
}

// setFolder changes the Folder of one file.
func (l *Listing) setFolder(i int, folder string) {
	if shared := l.folders[l.entries[i].folder]; shared.Folder != folder {
		shared.Folder = folder
		l.folders, l.entries[i].folder = append(l.folders, shared), int32(len(l.folders))
	}
}
