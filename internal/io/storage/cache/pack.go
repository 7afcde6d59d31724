package cache

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"slices"
	"sync"

	"mrspec/internal/io/storage/disk"
)

// A pack is blocks, an index of the entries that they belong to, and a trailer with the index's checksum and length.
const (
	packFormat  = "mrspec cache version 1"
	trailerSize = 12
	// slack follows the bytes of a block that is read, for the loops that take whole words.
	slack = 64
)

var errDamaged = errors.New("it is damaged")

// checksums is made on first use, to keep it out of every start.
var checksums = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// Block is some bytes in a pack.
type Block struct {
	offset   int64
	size     uint32
	checksum uint32
}

// Item names what an entry is for, such as a file, and which version of it.
type Item struct{ Name, Version Digest }

// Entry is the work for one item.
type Entry struct {
	Item
	Note   []byte // small, and held in memory
	Blocks []Block

	pack *pack
}

// Read returns one of the blocks of an entry that was found. It is valid until the next use of buffer.
func (e *Entry) Read(b Block, buffer *[]byte) ([]byte, error) {
	*buffer = slices.Grow((*buffer)[:0], int(b.size)+slack)
	data := (*buffer)[:b.size]
	if _, err := e.pack.file.ReadAt(data, b.offset); err != nil {
		return nil, err
	}
	if crc32.Checksum(data, checksums()) != b.checksum {
		return nil, errDamaged
	}
	return data, nil
}

// Size returns the bytes in the entry's blocks.
func (e *Entry) Size() (size int64) {
	for _, b := range e.Blocks {
		size += int64(b.size)
	}
	return size
}

// index says what a pack holds.
type index struct {
	key       Digest // of the shelf
	job, work string
	entries   []*Entry
}

func (x *index) encode() []byte {
	data := appendText(appendText(appendText(appendText(nil, packFormat), x.key.Text()), x.job), x.work)
	for _, e := range x.entries {
		data = appendText(appendText(appendText(data, e.Name.Text()), e.Version.Text()), string(e.Note))
		data = binary.AppendUvarint(data, uint64(len(e.Blocks)))
		for _, b := range e.Blocks {
			for _, n := range [...]uint64{uint64(b.offset), uint64(b.size), uint64(b.checksum)} {
				data = binary.AppendUvarint(data, n)
			}
		}
	}
	size := uint64(len(data))
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, checksums())), size)
}

// pack is an open pack. It stays readable if another run deletes it.
type pack struct {
	index
	path string
	file *disk.File
	size int64
	used []*Entry // by this run
}

func openPack(path string) (*pack, error) {
	file, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	p := &pack{path: path, file: file}
	if err := p.readIndex(); err != nil {
		file.Close()
		return nil, err
	}
	return p, nil
}

func (p *pack) readIndex() error {
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	p.size = info.Size()
	end := p.size - trailerSize
	if end < 0 {
		return errDamaged
	}
	var trailer [trailerSize]byte
	if _, err := p.file.ReadAt(trailer[:], end); err != nil {
		return err
	}
	const largestIndex = 1 << 30
	size := binary.LittleEndian.Uint64(trailer[4:])
	if size > uint64(min(end, largestIndex)) {
		return errDamaged
	}
	data := make([]byte, size)
	if _, err := p.file.ReadAt(data, end-int64(size)); err != nil {
		return err
	}
	if crc32.Checksum(data, checksums()) != binary.LittleEndian.Uint32(trailer[:]) {
		return errDamaged
	}
	return p.decode(&Fields{Rest: data})
}

func (p *pack) decode(f *Fields) error {
	if string(f.Bytes()) != packFormat {
		return errDamaged
	}
	copy(p.key[:], f.Bytes())
	p.job, p.work = string(f.Bytes()), string(f.Bytes())
	for len(f.Rest) > 0 {
		e := &Entry{pack: p}
		copy(e.Name[:], f.Bytes())
		copy(e.Version[:], f.Bytes())
		e.Note = f.Bytes()
		for count := f.Number(); count > 0 && !f.short; count-- {
			e.Blocks = append(e.Blocks, Block{f.Number(), uint32(f.Number()), uint32(f.Number())})
		}
		p.entries = append(p.entries, e)
	}
	if f.short {
		return errDamaged
	}
	return nil
}

// Fields reads back what AppendNumber and AppendBytes wrote. Past the end it gives zeros.
type Fields struct {
	Rest  []byte
	short bool
}

// AppendNumber appends a field that is not negative.
func AppendNumber(dst []byte, n int64) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendBytes appends a field of any length.
func AppendBytes(dst, data []byte) []byte {
	return append(AppendNumber(dst, int64(len(data))), data...)
}

// Number returns the next field.
func (f *Fields) Number() int64 {
	n, size := binary.Uvarint(f.Rest)
	if size <= 0 {
		f.Rest, f.short = nil, true
		return 0
	}
	f.Rest = f.Rest[size:]
	return int64(n)
}

// Bytes returns the next field, without a copy.
func (f *Fields) Bytes() []byte {
	size := uint64(f.Number())
	if size > uint64(len(f.Rest)) {
		f.Rest, f.short = nil, true
		return nil
	}
	data := f.Rest[:size]
	f.Rest = f.Rest[size:]
	return data
}
