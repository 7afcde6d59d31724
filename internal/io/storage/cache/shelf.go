package cache

import (
	"context"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mrspec/internal/io/storage/disk"
)

// Work says what the entries of a shelf hold. Its digests must cover all that they depend on, but for their own items.
type Work struct {
	Name   string // for people
	Plan   Digest
	Tables Digest   // the files that the work for every item reads
	Reads  []string // the inputs that those belong to
}

// Miss says why an item has no entry, in words for people.
type Miss string

// The reasons.
const (
	FirstRun      Miss = "nothing was kept yet"
	New           Miss = "new"
	Changed       Miss = "changed"
	Damaged       Miss = "the cache was damaged"
	OtherBuild    Miss = "mrspec changed"
	OtherPlan     Miss = "the job or a param changed"
	OtherTables   Miss = "a table that is looked up or joined changed"
	NoSureVersion Miss = "written too recently, or in a place that tells no version"
)

// Shelf holds the entries of one Work.
type Shelf struct {
	cache *Cache
	name  packName // of the pack that this run writes
	index          // of that pack
	reads []string

	packs   []*pack // newest first
	damaged []string
	asked   atomic.Int64

	mu      sync.Mutex
	file    *disk.File // nil until the first write
	size    int64
	partial string // the file's path until it is published
}

// Shelf returns the shelf of some work, or nil if the running program cannot be told from other builds.
func (c *Cache) Shelf(work Work) *Shelf {
	if c.build == (Digest{}) {
		c.build = c.identifyBuild()
	}
	if c.build == (Digest{}) {
		return nil
	}
	return c.shelf(c.build, work)
}

func (c *Cache) shelf(build Digest, work Work) *Shelf {
	s := &Shelf{
		cache: c, reads: work.Reads,
		name:  packName{label: short(Sum(c.options.Job, work.Name)), key: shelfName{short(build), short(work.Plan), short(work.Tables)}, serial: newSerial()},
		index: index{key: Sum(build.Text(), work.Plan.Text(), work.Tables.Text()), job: c.options.Job, work: work.Name},
	}
	c.shelves = append(c.shelves, s)
	return s
}

// Found is an entry whose blocks have been checked, or else why there is none.
type Found struct {
	*Entry
	Miss Miss
}

// Find looks items up, once for a shelf.
func (s *Shelf) Find(items []Item, workers int) []Found {
	entries, names := s.load()
	found, absent := make([]Found, len(items)), s.whyAbsent()
	for i, item := range items {
		switch {
		case item.Version == Digest{}:
			found[i].Miss = NoSureVersion
		case entries[item] != nil:
			found[i].Entry = entries[item]
		case names[item.Name]:
			found[i].Miss = Changed
		default:
			found[i].Miss = absent
		}
	}
	check(found, workers)
	for _, f := range found {
		if f.Entry != nil {
			f.pack.used = append(f.pack.used, f.Entry)
		}
	}
	for _, p := range s.packs {
		if len(p.used) == 0 {
			p.close()
		}
	}
	return found
}

// load opens the shelf's packs, and returns the newest entry of each item, and the items' names.
func (s *Shelf) load() (map[Item]*Entry, map[Digest]bool) {
	entries, names := map[Item]*Entry{}, map[Digest]bool{}
	for _, stored := range s.cache.stored {
		if stored.key != s.name.key {
			continue
		}
		p, err := openPack(stored.path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // another run has merged it
			continue
		case err != nil:
			s.damaged = append(s.damaged, stored.path)
			continue
		case p.key != s.key:
			p.close()
			s.damaged = append(s.damaged, stored.path)
			continue
		}
		s.packs = append(s.packs, p)
		for _, e := range p.entries {
			if entries[e.Item] == nil {
				entries[e.Item], names[e.Name] = e, true
			}
		}
	}
	return entries, names
}

// whyAbsent goes by the newest pack of the same step, if this shelf has none.
func (s *Shelf) whyAbsent() Miss {
	newest := slices.IndexFunc(s.cache.stored, func(p packName) bool { return p.label == s.name.label })
	switch {
	case len(s.damaged) > 0:
		return Damaged
	case len(s.packs) > 0:
		return New
	case newest < 0:
		return FirstRun
	case s.cache.stored[newest].key.build != s.name.key.build:
		return OtherBuild
	case s.cache.stored[newest].key.plan != s.name.key.plan:
		return OtherPlan
	default:
		return OtherTables
	}
}

// check reads every block now, because once some rows of an entry have been handed on, its work cannot be done afresh.
func check(found []Found, workers int) {
	var group sync.WaitGroup
	var next atomic.Int64
	for range min(max(workers, 1), len(found)) {
		group.Go(func() {
			var buffer []byte
			for i := next.Add(1) - 1; i < int64(len(found)); i = next.Add(1) - 1 {
				if e := found[i].Entry; e != nil && !e.isWhole(&buffer) {
					found[i] = Found{Miss: Damaged}
				}
			}
		})
	}
	group.Wait()
}

func (e *Entry) isWhole(buffer *[]byte) bool {
	return !slices.ContainsFunc(e.Blocks, func(b Block) bool {
		_, err := e.Read(b, buffer)
		return err != nil
	})
}

// Touch marks all of a shelf as used, for a run that needs none of it today but may tomorrow.
func (s *Shelf) Touch() {
	for _, stored := range s.cache.stored {
		if stored.key == s.name.key {
			touch(stored.path)
		}
	}
}

func touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) } // or else it only expires sooner

// Write stores a block for an entry that is yet to be added, and reports whether it could. Workers may call it at once.
func (s *Shelf) Write(data []byte) (Block, bool) {
	s.asked.Add(int64(len(data)))
	if !s.cache.reserve(len(data)) {
		return Block{}, false
	}
	offset, err := s.extend(len(data))
	if err == nil {
		_, err = s.file.WriteAt(data, offset)
	}
	if err != nil {
		s.cache.fail(err)
	}
	return Block{offset, uint32(len(data)), crc32.Checksum(data, checksums())}, err == nil
}

// extend returns the place for so many more bytes.
func (s *Shelf) extend(size int) (offset int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		s.partial = s.name.in(s.cache.options.Folder) + partialSuffix
		s.file, err = disk.CreatePrivate(s.partial)
		if err != nil {
			return 0, err
		}
		_, _ = s.file.TryLock() // without it, another run may take the file for a killed run's, which loses only this work
	}
	s.size += int64(size)
	return s.size - int64(size), nil
}

// Add makes an entry of blocks that have been written. Workers may call it at once.
func (s *Shelf) Add(item Item, note []byte, blocks []Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries = append(s.entries, &Entry{Item: item, Note: note, Blocks: blocks})
}

// save puts this run's pack in place, and deletes those that it makes needless.
func (s *Shelf) save(ctx context.Context) {
	for _, p := range s.packs {
		if len(p.used) > 0 {
			touch(p.path)
		}
	}
	needless := s.damaged
	if len(s.entries) > 0 {
		merged := s.merge(ctx)
		if s.publish() {
			needless = slices.Concat(needless, merged, s.superseded())
		}
	}
	s.close()
	for _, path := range needless {
		_ = disk.Remove(path) // or else it expires
	}
}

// publish has no need to sync: a pack that a power cut leaves in part fails its checksums.
func (s *Shelf) publish() bool {
	data := s.encode()
	s.asked.Add(int64(len(data)))
	// Blocks that are written get their index even if that is past the room.
	if !s.cache.reserve(len(data)) && s.file == nil {
		return false
	}
	offset, err := s.extend(len(data))
	if err == nil {
		_, err = s.file.WriteAt(data, offset)
		err = errors.Join(err, s.file.Close())
		s.file = nil
	}
	if err == nil {
		s.name.serial = newSerial()
		err = disk.Rename(s.partial, s.name.in(s.cache.options.Folder))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // another run may have tidied or cleared the folder
		s.cache.fail(err)
	}
	return err == nil
}

// merge copies the used entries of the newest packs into this run's, once there are many, and returns their paths.
// It stops at a pack that is much larger than those after it, so that a byte is copied only a few times in its life.
func (s *Shelf) merge(ctx context.Context) (merged []string) {
	const many = 8
	used := slices.DeleteFunc(slices.Clone(s.packs), func(p *pack) bool { return len(p.used) == 0 })
	if len(used) < many {
		return nil
	}
	var buffer []byte
	var size int64
	for i, p := range used {
		if i >= many/2 && p.size > 2*size {
			break
		}
		for _, e := range p.used {
			if ctx.Err() != nil || !s.copyIn(e, &buffer) {
				return merged
			}
		}
		merged, size = append(merged, p.path), size+p.size
	}
	return merged
}

func (s *Shelf) copyIn(e *Entry, buffer *[]byte) bool {
	blocks := make([]Block, len(e.Blocks))
	for i, b := range e.Blocks {
		data, err := e.Read(b, buffer)
		if err != nil {
			return false
		}
		var written bool
		blocks[i], written = s.Write(data)
		if !written {
			return false
		}
	}
	s.Add(e.Item, e.Note, blocks)
	return true
}

// superseded returns the unused packs that hold only older entries for the names that others have.
func (s *Shelf) superseded() (paths []string) {
	newer := map[Digest]bool{}
	note := func(entries []*Entry) {
		for _, e := range entries {
			newer[e.Name] = true
		}
	}
	note(s.entries)
	for _, p := range s.packs {
		if len(p.used) == 0 && !slices.ContainsFunc(p.entries, func(e *Entry) bool { return !newer[e.Name] }) {
			paths = append(paths, p.path)
		}
		note(p.entries)
	}
	return paths
}

func (p *pack) close() {
	if p.file != nil {
		p.file.Close()
		p.file = nil
	}
}

func (s *Shelf) close() {
	for _, p := range s.packs {
		p.close()
	}
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
	if s.partial != "" {
		_ = disk.Remove(s.partial) // if it was not published
		s.partial = ""
	}
}
