package storage

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"mrspec/internal/base/diag"
)

// The limits of a zip archive.
const (
	maxMembers     = 100_000
	maxMemberDepth = 100      // of its folders
	maxIndexSize   = 32 << 20 // of the list of its files, which is held
)

// Member is where a file is in a zip archive. The file's Location is the archive's, and its Size is what it takes there.
type Member struct {
	Name     string // with its folders; empty for a file that is in no archive
	Offset   int64
	Deflated bool
	Unpacked int64
	CRC      uint32

	ArchiveSize int64
}

// IsMember reports whether the file is in an archive.
func (f File) IsMember() bool { return f.Member.Name != "" }

func isArchiveName(name string) bool {
	return strings.EqualFold(path.Ext(strings.TrimSuffix(name, "/")), ".zip")
}

// walkArchive adds the members that match, as if the archive were a folder.
func (s *search) walkArchive(archive File, n node, positions []int) error {
	archive.Size, archive.ID, archive.Version = n.size, n.id, n.version
	content, err := s.backend.open(s.ctx, archive)
	if err != nil {
		return Failure("read", archive.Path, err)
	}
	defer content.Close()
	index := &boundedIndex{content, maxIndexSize}
	zipped, err := zip.NewReader(index, archive.Size)
	index.left = math.MaxInt64 // what follows are the short reads that find each member
	switch {
	case errors.Is(err, zip.ErrFormat) || errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("it is cut off, or is not the zip archive that its name says; fetch it again")
	case err == nil || errors.Is(err, zip.ErrInsecurePath): // nothing is written under a member's name
		err = s.addMembers(archive, zipped.File, positions)
	}
	if err != nil {
		return Failure("read", archive.Path, err)
	}
	return nil
}

// boundedIndex ends the reading of an index that would not fit in memory.
type boundedIndex struct {
	io.ReaderAt
	left int64
}

var errManyMembers = fmt.Errorf("it holds more than the limit of %d files, or of %d MiB of names; unpack it", maxMembers, maxIndexSize>>20)

func (b *boundedIndex) ReadAt(p []byte, offset int64) (int, error) {
	b.left -= int64(len(p))
	if b.left < 0 {
		return 0, errManyMembers
	}
	return b.ReaderAt.ReadAt(p, offset)
}

func (s *search) addMembers(archive File, members []*zip.File, positions []int) error {
	if len(members) > maxMembers {
		return errManyMembers
	}
	seen, room := map[string]bool{}, uint64(archive.Size)
	for _, m := range members {
		names := strings.FieldsFunc(memberName(m), func(r rune) bool { return r == '/' || r == '\\' }) // some tools on Windows write backslashes
		names = slices.DeleteFunc(names, func(name string) bool { return name == "." || name == ".." })
		if len(names) > maxMemberDepth {
			return fmt.Errorf("its folders nest deeper than the limit of %d", maxMemberDepth)
		}
		reached := positions
		for _, name := range names {
			reached = s.glob.step(reached, name)
		}
		// What was piped into zip has a pipe's mode.
		if len(names) == 0 || m.Mode()&(fs.ModeDir|fs.ModeSymlink) != 0 || strings.HasSuffix(m.Name, `\`) || !s.glob.matched(reached) {
			continue
		}
		name := strings.Join(names, "/")
		f := archive
		f.Path, f.Name, f.ID = join(archive.Path, name), path.Base(name), archive.ID+"/"+name
		f.Partitions = PartitionsOf(path.Dir(f.Path))
		if !s.wanted(archive.Location, f.Partitions) {
			continue
		}
		offset, err := m.DataOffset()
		switch {
		case err != nil || m.CompressedSize64 > room: // members that overlap could unpack to any size
			return fmt.Errorf("it is damaged at %s; fetch it again", diag.Quote(name))
		case seen[name]:
			return fmt.Errorf("it holds two files named %s; unpack it, and keep the one that counts", diag.Quote(name))
		}
		if err := checkMember(m, name); err != nil {
			return err
		}
		seen[name], room = true, room-m.CompressedSize64
		f.Size, f.Member = int64(m.CompressedSize64), Member{name, offset, m.Method == zip.Deflate, int64(m.UncompressedSize64), m.CRC32, archive.Size}
		s.files.add(f)
	}
	return s.ctx.Err()
}

// memberName reads a name that is not UTF-8 in the format's own code page, which keeps different names apart.
func memberName(m *zip.File) string {
	if utf8.ValidString(m.Name) {
		return m.Name
	}
	name, _ := charmap.CodePage437.NewDecoder().String(m.Name) // every byte is valid
	return name
}

func checkMember(m *zip.File, name string) error {
	const encrypted = 1
	switch {
	case m.Flags&encrypted != 0:
		return fmt.Errorf("%s has a password; unpack the archive first", diag.Quote(name))
	case m.Method != zip.Store && m.Method != zip.Deflate:
		return fmt.Errorf("%s is packed by method %d, and only Deflate is read; unpack the archive first", diag.Quote(name), m.Method)
	case isArchiveName(name):
		return fmt.Errorf("it holds another archive, %s; unpack the outer one, or name the files to read, as in a.zip/*.csv", diag.Quote(name))
	default:
		return nil
	}
}

// refuseUnpackedCopies keeps a folder that holds both an archive and what came out of it from counting rows twice.
func refuseUnpackedCopies(files *Listing) error {
	type likeness struct {
		name string
		size int64
	}
	members := map[likeness]int{}
	for i := range files.Len() {
		if f := files.Brief(i); f.IsMember() && f.Member.Unpacked > 0 {
			members[likeness{f.Name, f.Member.Unpacked}] = i
		}
	}
	for i := 0; len(members) > 0 && i < files.Len(); i++ {
		f := files.Brief(i)
		if twin, found := members[likeness{f.Name, f.Size}]; found && !f.IsMember() && partitionsAgree(f, files.Brief(twin)) {
			return fmt.Errorf("%s seems to be %s unpacked, so its rows would count twice; give a path that finds only one of them",
				diag.Escape(files.At(i).Path), diag.Escape(files.At(twin).Path))
		}
	}
	return nil
}

// memberContent is the bytes of a member as the archive stores them.
type memberContent struct {
	*io.SectionReader
	io.Closer
}

func openMember(ctx context.Context, f File) (content, error) {
	archive := f
	archive.Size = f.Member.ArchiveSize
	whole, err := backendOf(f.Location).open(ctx, archive)
	if err != nil {
		return nil, err
	}
	return memberContent{io.NewSectionReader(whole, f.Member.Offset, f.Size), whole}, nil
}
