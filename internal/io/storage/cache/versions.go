package cache

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
)

// A local file's version is its stamp. But a file can be written twice within one tick of the clock, so a stamp
// that is still fresh proves nothing, and the version is then the hash of the content, as in git. The hash of
// each stamp is remembered, so that the version stays the same once the stamp can be trusted.

const (
	// An input of no more than this goes by its content, so that a table that is exported anew invalidates nothing.
	smallInput, fewFiles = 16 << 20, 16
	// mostHashed is how much of an input is hashed for being fresh. Other fresh files are not kept until a later run.
	mostHashed = 128 << 20
)

// localFile is a file as it was before the run read it.
type localFile struct {
	location string
	stamp    disk.Stamp
	settled  bool
	content  Digest // zero unless it is the file's version
}

// readFile is a local file of an input, and its items: one, or the members of an archive.
type readFile struct {
	localFile
	input string
	items []Digest
}

// Items returns the item of each file of an input, which must not have been read yet.
func (c *Cache) Items(input string, files *storage.Listing) []Item {
	items := make([]Item, files.Len())
	var locals []localFile
	places := map[string]int{} // among locals; the members of an archive share one
	for f := range files.All() {
		if _, met := places[f.Location]; !met && storage.IsLocal(f.Location) && !f.Stream {
			places[f.Location], locals = len(locals), append(locals, localFile{location: f.Location})
		}
	}
	var byContent int64
	if files.Len() <= fewFiles && files.Size() <= smallInput {
		byContent = smallInput
	}
	versions := c.versions("versions of the files of "+input, locals, byContent)
	read := make([]readFile, len(locals))
	for i, f := range locals {
		read[i] = readFile{localFile: f, input: input}
	}
	for i := range items {
		f := files.At(i)
		items[i].Name = Sum(f.Location, f.Path)
		switch place, isLocal := places[f.Location]; {
		case !isLocal && f.Version != "":
			items[i].Version = Sum(f.Version, describe(f))
		case !isLocal || versions[place] == Digest{}:
		// It must still be the file that was listed, since reading goes by the listed size.
		case f.Version == storage.LocalVersion(locals[place].stamp.Size, locals[place].stamp.Modified):
			items[i].Version = Sum(versions[place].Text(), describe(f))
			read[place].items = append(read[place].items, items[i].Name)
		}
	}
	c.read = append(c.read, read...)
	return items
}

// VersionOfAll returns the version of some items together and in order, or the zero Digest if one has none.
func VersionOfAll(items []Item) Digest {
	hash := sha256.New()
	for _, item := range items {
		if item.Version == (Digest{}) {
			return Digest{}
		}
		hash.Write(item.Name[:])
		hash.Write(item.Version[:])
	}
	return Digest(hash.Sum(nil))
}

// describe spells all that a listing tells a reader of a file, by reflection, so that no new field is missed.
func describe(f storage.File) string {
	f.Folder, f.ID, f.Version = "", "", ""
	return fmt.Sprintf("%#v", f)
}

// versions stamps local files, and returns the version of each. For one of up to byContent bytes, that is its hash in any case.
func (c *Cache) versions(work string, files []localFile, byContent int64) []Digest {
	now, items := time.Now(), make([]Item, len(files))
	for i := range files {
		f := &files[i]
		if stamp, err := disk.StampOf(f.location); err == nil {
			f.stamp, f.settled = stamp, stamp.Settled(now)
			items[i] = Item{Sum(f.location), digestOf(stamp)}
		}
	}
	hashes := c.shelf(Digest{}, Work{Name: work, Plan: Sum(work)})
	versions, room := make([]Digest, len(files)), int64(mostHashed)
	for i, known := range hashes.Find(items, 1) {
		f := &files[i]
		switch {
		case known.Miss == NoSureVersion:
			continue
		case known.Entry != nil && len(known.Note) > 0:
			f.content = Digest(known.Note)
		case known.Entry != nil || f.stamp.Size <= byContent || !f.settled && f.stamp.Size <= room:
			room -= f.stamp.Size
			f.content = hashFile(f.location)
			if f.settled && f.content != (Digest{}) {
				hashes.Add(items[i], f.content[:], nil)
			} else if known.Entry == nil {
				hashes.Add(items[i], nil, nil) // to be hashed again
			}
		case f.settled:
			versions[i] = items[i].Version
			continue
		default:
			continue
		}
		versions[i] = f.content
	}
	return versions
}

func digestOf(s disk.Stamp) Digest {
	var text []byte
	for _, n := range [...]int64{int64(s.Number), s.Size, s.Modified, s.Changed} {
		text = append(strconv.AppendInt(text, n, 16), ' ')
	}
	return Sum(string(text))
}

// hashFile returns the zero Digest for a file that cannot be read, which the run then reports.
func hashFile(location string) Digest {
	file, err := disk.Open(location, os.O_RDONLY)
	if err != nil {
		return Digest{}
	}
	defer file.Close()
	hash := xxh3.New() // SHA-256 would take longer than most jobs on the file
	if _, err := io.Copy(hash, file); err != nil {
		return Digest{}
	}
	return hash.Sum128().Bytes()
}

// dropChanged gives up the new entries that depend on a file which the run may have read in another version than it noted.
func (c *Cache) dropChanged() {
	if !slices.ContainsFunc(c.shelves, func(s *Shelf) bool { return len(s.entries) > 0 }) {
		return
	}
	inputs, items := map[string]bool{}, map[Digest]bool{}
	for _, f := range c.read {
		if len(f.items) > 0 && f.hasChanged() {
			inputs[f.input] = true
			for _, name := range f.items {
				items[name] = true
			}
		}
	}
	for _, s := range c.shelves {
		all := slices.ContainsFunc(s.reads, func(input string) bool { return inputs[input] })
		s.entries = slices.DeleteFunc(s.entries, func(e *Entry) bool { return all || items[e.Name] })
	}
}

func (f localFile) hasChanged() bool {
	stamp, _ := disk.StampOf(f.location)
	return stamp != f.stamp || !f.settled && hashFile(f.location) != f.content
}

// running is the hash of the program, which is found once, since its file may be replaced while it runs.
var running struct {
	sync.Mutex
	build Digest
}

func (c *Cache) identifyBuild() Digest {
	running.Lock()
	defer running.Unlock()
	if running.build == (Digest{}) {
		program := "/proc/self/exe" // which leads to the file that was started, whatever has become of its name
		if runtime.GOOS != "linux" {
			program, _ = os.Executable()
		}
		running.build = c.versions("version of mrspec", []localFile{{location: program}}, math.MaxInt64)[0]
	}
	return running.build
}
