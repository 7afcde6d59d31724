package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// List returns the files that paths lead to: path by path, and for each in byte order.
// A file that is reached in several ways comes once.
func List(ctx context.Context, paths []plan.Path) ([]File, error) {
	files, err := ListWhere(ctx, paths, func([]Partition) bool { return true })
	return slices.Collect(files.All()), err
}

// ListWhere is List without the column=value folders that keep rules out, which are never opened.
// Keep is given the partitions on the way to a folder, outermost first; deeper ones may follow.
// A path that leads to no file because of keep is no error.
func ListWhere(ctx context.Context, paths []plan.Path, keep func([]Partition) bool) (*Listing, error) {
	files, err := list(ctx, paths, func(_ string, partitions []Partition) bool { return keep(partitions) })
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(dropRepeats(files), refuseUnpackedCopies(files)); err != nil {
		return nil, err
	}
	return files, nil
}

func list(ctx context.Context, paths []plan.Path, keep func(folder string, partitions []Partition) bool) (*Listing, error) {
	files := &Listing{}
	for _, p := range paths {
		if IsOffline(ctx) && (p.Text == Standard || !IsLocal(p.Text)) {
			return nil, ErrOffline
		}
		if p.Text == Standard {
			files.add(File{Path: Standard, Name: Standard, Location: Standard, Stream: true})
			continue
		}
		s, before := search{ctx: ctx, files: files, keep: keep, backend: backendOf(p.Text)}, files.Len()
		if err := s.run(p); err != nil {
			return nil, err
		}
		if files.Len() == before && !s.ruledOut {
			return nil, noMatch(p)
		}
		files.sortFrom(before)
		files.Partial = files.Partial || s.ruledOut
	}
	if IsOffline(ctx) && files.HasStream() {
		return nil, ErrOffline
	}
	return files, nil
}

func noMatch(p plan.Path) error {
	err := fmt.Errorf("%w %s", ErrNoMatch, diag.Escape(p.Text))
	if location, _ := Locate(p); location != p.Text && p.Dir != "" && p.Dir != "." {
		return fmt.Errorf("%w in %s", err, diag.Escape(p.Dir))
	}
	return err
}

// A search finds the files of one path.
type search struct {
	ctx         context.Context
	backend     backend
	keep        func(folder string, partitions []Partition) bool
	glob        glob
	foldersOnly bool          // the path ends in a slash
	above       []fs.FileInfo // the folders being walked
	files       *Listing
	ruledOut    bool
}

func (s *search) run(p plan.Path) error {
	if p.Text == "" {
		return diag.Errorf(p.Pos, "the path is empty")
	}
	location, err := Locate(p)
	if err != nil {
		return err
	}
	text := filepath.ToSlash(p.Text)
	base := strings.TrimSuffix(location, p.Text)
	literal, pattern := s.split(base, text)
	s.glob = strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' })
	s.foldersOnly = strings.HasSuffix(pattern, "/")
	if !s.glob.valid() {
		return diag.Errorf(p.Pos, `%s is neither a file nor a valid glob: close each [ and { within one name, or write \[ and \{`, diag.Quote(p.Text))
	}

	root := File{Path: literal, Name: path.Base(literal), Location: base + literal}
	n, err := s.backend.stat(s.ctx, root.Location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return Failure("read", p.Text, err)
	case n.folder:
		return s.walk(root, n, s.glob.start())
	}
	if isArchiveName(literal) && !n.stream {
		return s.walkArchive(root, n, s.glob.start())
	}
	root.Partitions = PartitionsOf(path.Dir(literal))
	if s.wanted(root.Location, root.Partitions) {
		s.add(root, n)
	}
	return nil
}

// split cuts text before its first name that has glob characters and does not exist as it stands, or else after an archive.
func (s *search) split(base, text string) (literal, pattern string) {
	for name := range strings.SplitAfterSeq(text, "/") {
		if strings.ContainsAny(name, globCharacters) {
			if _, err := s.backend.stat(s.ctx, base+literal+name); err != nil {
				break
			}
		}
		literal += name
		if archive := strings.TrimSuffix(literal, "/"); isArchiveName(archive) {
			if n, err := s.backend.stat(s.ctx, base+archive); err == nil && !n.folder {
				return archive, text[len(literal):]
			}
		}
	}
	return literal, text[len(literal):]
}

func (s *search) walk(dir File, n node, positions []int) error {
	if slices.ContainsFunc(s.above, func(info fs.FileInfo) bool { return os.SameFile(info, n.info) }) {
		return nil // a link back to a folder that is being read already
	}
	s.above = append(s.above, n.info)
	defer func() { s.above = s.above[:len(s.above)-1] }()

	partitions := PartitionsOf(dir.Path)
	if !s.wanted(dir.Location, partitions) {
		return nil
	}
	if dir.Folder == "" && s.glob.matched(positions) {
		dir.Folder = dir.Location
	}
	children, err := s.backend.children(s.ctx, dir.Location, s.glob.prefix(positions))
	if err != nil {
		return Failure("list", cmp.Or(dir.Path, "."), err)
	}
	if slices.ContainsFunc(children, func(c child) bool { return c.name == UnfinishedFile }) {
		return Failure("read", cmp.Or(dir.Path, "."), errUnfinished)
	}
	s.files.entries = slices.Grow(s.files.entries, len(children))
	for _, c := range children {
		next := s.glob.step(positions, c.name)
		if len(next) == 0 {
			continue
		}
		f := File{Path: join(dir.Path, c.name), Name: c.name, Location: join(dir.Location, c.name), Folder: dir.Folder, Partitions: partitions}
		if err := s.visit(f, c, next); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) visit(f File, c child, positions []int) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	matched, inFolder := s.glob.matched(positions), f.Folder != ""
	n, err := s.nodeOf(c, f.Location)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !matched:
		// A broken link that would not have been read anyway.
	case err != nil:
		return Failure("read", f.Path, err)
	case n.folder:
		return s.walk(f, n, positions)
	case n.stream && inFolder:
		// A stray pipe or socket would make the job wait for ever.
	case !n.stream && isArchiveName(f.Name) && (matched || s.glob.namesArchive(positions)):
		return s.walkArchive(f, n, positions)
	case matched && (inFolder || !s.foldersOnly):
		s.add(f, n)
	}
	return nil
}

func (s *search) nodeOf(c child, location string) (node, error) {
	if c.known != nil {
		return *c.known, nil
	}
	return s.backend.stat(s.ctx, location)
}

func (s *search) wanted(folder string, partitions []Partition) bool {
	wanted := len(partitions) == 0 || s.keep(folder, partitions)
	s.ruledOut = s.ruledOut || !wanted
	return wanted
}

func (s *search) add(f File, n node) {
	f.Size, f.Stream, f.ID, f.Version = n.size, n.stream, n.id, n.version
	s.files.add(f)
}
