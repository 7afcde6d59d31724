// Package spill keeps blocks of bytes in memory while the budget lasts, and in checksummed files after that.
package spill

import (
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"

	"mrspec/internal/base/memory"
	"mrspec/internal/exec/key"
	"mrspec/internal/io/storage/disk"
)

// Space is the memory and the folder that all the stores of a run share.
type Space struct {
	Budget  *memory.Budget
	Dir     string // empty for the system's
	Spilled atomic.Int64
}

// Store holds blocks until it is closed. It has at most one open file, and is safe for concurrent use.
type Store struct {
	space *Space

	mu       sync.Mutex
	arena    []byte // the unused end of the newest allocation
	held     int64
	file     *disk.File
	fileSize int64
}

// NewStore returns an empty store.
func (s *Space) NewStore() *Store { return &Store{space: s} }

// Block is some bytes in a store.
type Block struct {
	data     []byte // nil if the block is in the file
	offset   int64
	size     uint32
	checksum uint32
}

// Size returns the block's length in bytes.
func (b Block) Size() int { return int(b.size) }

// Put stores a copy of data.
func (s *Store) Put(data []byte) (Block, error) {
	blocks, err := s.PutAll(nil, data, []int{len(data)})
	if err != nil {
		return Block{}, err
	}
	return blocks[0], nil
}

// PutAll stores a copy of data in one write, cut into blocks at ends, and appends those to blocks.
func (s *Store) PutAll(blocks []Block, data []byte, ends []int) ([]Block, error) {
	kept, offset, err := s.reserve(len(data))
	if kept != nil {
		copy(kept, data)
	} else if err == nil {
		_, err = s.file.WriteAt(data, offset)
		s.space.Spilled.Add(int64(len(data)))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot spill to disk: %w; make room, or choose another folder with --temp-dir", err)
	}
	start := 0
	for _, end := range ends {
		block := Block{offset: offset + int64(start), size: uint32(end - start)}
		if kept != nil {
			block.data = kept[start:end]
		} else {
			block.checksum = crc32.ChecksumIEEE(data[start:end])
		}
		blocks, start = append(blocks, block), end
	}
	return blocks, nil
}

// reserve finds room in memory, or else at an offset in the file.
func (s *Store) reserve(size int) (kept []byte, offset int64, err error) {
	const largestArena = 8 << 20
	s.mu.Lock()
	defer s.mu.Unlock()
	need := size + key.Slack
	if len(s.arena) < need {
		if grown := max(min(s.held, largestArena), int64(need)); s.space.Budget.Take(grown) {
			s.arena = memory.Make[byte](int(grown))
			s.held += grown
		}
	}
	if len(s.arena) >= need {
		kept, s.arena = s.arena[:size:need], s.arena[need:]
		return kept, 0, nil
	}
	if s.file == nil {
		s.file, err = disk.CreateNameless(s.space.Dir)
		if err != nil {
			return nil, 0, err
		}
	}
	s.fileSize += int64(size)
	return nil, s.fileSize - int64(size), nil
}

// Get returns a block's bytes, with key.Slack. A block in the file is read into buffer, which grows as needed.
func (s *Store) Get(b Block, buffer *[]byte) ([]byte, error) {
	if b.data != nil {
		return b.data, nil
	}
	*buffer = memory.Grow((*buffer)[:0], b.Size()+key.Slack)
	data := (*buffer)[:b.size]
	if _, err := s.file.ReadAt(data, b.offset); err != nil {
		return nil, fmt.Errorf("cannot read spilled rows back: %w", err)
	}
	if crc32.ChecksumIEEE(data) != b.checksum {
		return nil, errors.New("spilled rows came back damaged; check the disk under --temp-dir")
	}
	return data, nil
}

// Close frees all blocks. The store can then be filled again.
func (s *Store) Close() {
	s.space.Budget.Give(s.held)
	if s.file != nil {
		_ = s.file.Close() // its content is no longer wanted
	}
	s.arena, s.held, s.file, s.fileSize = nil, 0, nil, 0
}

// Spilled reports whether a block is on disk.
func (b Block) Spilled() bool { return b.data == nil }
