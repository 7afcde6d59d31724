// Package cache keeps work between runs, in a folder that the user names.
//
// A shelf holds the entries of one piece of work, such as a step's map, with an entry for each file. It is stored
// as packs: files that one run writes, and that never change. So runs need no lock to read or to write, and
// whatever is missing or damaged is only work to do again.
package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/workspace"
	"mrspec/internal/plan"
)

// DefaultSize is the most that a cache holds unless the user says otherwise.
const DefaultSize = 10 << 30

// Digest stands for some bytes: it is the start of their SHA-256. The zero Digest stands for what is not known.
type Digest [16]byte

// Sum returns the digest of some texts.
func Sum(texts ...string) Digest {
	all := make([]byte, 0, 256)
	for _, text := range texts {
		all = appendText(all, text)
	}
	sum := sha256.Sum256(all)
	return Digest(sum[:])
}

// Text returns the digest's bytes, as a part of another Sum.
func (d Digest) Text() string { return string(d[:]) }

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// Options says where a cache is, and for whom it is opened.
type Options struct {
	Folder string
	Size   int64  // 0 for DefaultSize
	Job    string // the job's file, by which work is listed
}

// CheckFolder refuses a place that cannot hold a cache.
func CheckFolder(folder plan.Path) error {
	if folder.Text == storage.Standard || strings.Contains(folder.Text, "://") {
		return diag.Errorf(folder.Pos, "a cache is a folder on this machine, so it cannot be %s", diag.Quote(folder.Text))
	}
	return nil
}

// Cache is one run's use of a folder.
type Cache struct {
	options Options
	stored  []packName // what the folder held when it was opened, newest first
	build   Digest     // zero until it is needed
	shelves []*Shelf
	read    []readFile

	mu       sync.Mutex
	prepared bool  // the folder has been made ready for writing, unless there is a problem
	room     int64 // what the run may still write
	problem  error // why nothing more is written
}

// Open returns the cache in a folder, which need not exist. Nothing there changes before the first write.
func Open(options Options) *Cache {
	options.Size = cmp.Or(options.Size, DefaultSize)
	if absolute, err := filepath.Abs(options.Folder); err == nil {
		options.Folder = absolute
	}
	if absolute, err := filepath.Abs(options.Job); err == nil {
		options.Job = absolute
	}
	c := &Cache{options: options, stored: packsIn(options.Folder)}
	c.stored = slices.DeleteFunc(c.stored, func(p packName) bool { return p.partial })
	return c
}

var (
	errTooSmall = errors.New("one run's work would fill it; raise --cache-size")
	errDiskFull = errors.New("its disk is nearly full")
)

// reserve reports whether the run may write so many more bytes.
func (c *Cache) reserve(size int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.prepared {
		c.prepared, c.problem = true, c.prepare()
	}
	c.room -= int64(size)
	return c.problem == nil && c.room >= 0
}

// prepare makes the private folder, and settles the run's room. It leaves half of a disk's free space to the outputs.
func (c *Cache) prepare() error {
	folder := c.options.Folder
	if _, err := disk.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if err := workspace.Settle(folder, markerName); err != nil {
		return err
	}
	register(folder)
	c.room = c.mostOfOneRun()
	if free, err := disk.Free(folder); err == nil {
		c.room = min(c.room, free/2)
	}
	return nil
}

// mostOfOneRun leaves space for the indexes, which are written last. A pack past the cache's size would be deleted whole.
func (c *Cache) mostOfOneRun() int64 { return c.options.Size - c.options.Size/8 }

func (c *Cache) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.problem = cmp.Or(c.problem, err)
}

// Save stores the entries that were added, and brings the folder back within its bounds. No other method may be
// running. An error says why some work was not kept, and is no reason for a run to fail.
func (c *Cache) Save(ctx context.Context) error {
	c.dropChanged()
	for _, s := range c.shelves {
		s.save(ctx)
	}
	if c.prepared || len(c.stored) > 0 {
		c.trim()
	}
	switch {
	case c.problem != nil || c.room >= 0:
		return c.problem
	case c.writtenInAll() < c.mostOfOneRun():
		return errDiskFull
	default:
		return errTooSmall
	}
}

// writtenInAll returns the bytes that the run has asked room for.
func (c *Cache) writtenInAll() (size int64) {
	for _, s := range c.shelves {
		size += s.asked.Load()
	}
	return size
}

// Close gives up what has not been saved.
func (c *Cache) Close() {
	for _, s := range c.shelves {
		s.close()
	}
	c.shelves = nil
}
