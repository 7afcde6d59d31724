package unpack

import (
	"bytes"
	"cmp"
	"io"

	"mrspec/internal/base/memory"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
)

// maxHeldFile limits a binary file that arrives as a stream or compressed, and so is kept in memory.
const maxHeldFile = 1 << 30

// OpenBinary gives a file's content to open, unless it is empty. On success the caller closes the content.
func OpenBinary(src *source.File, open func(file io.ReaderAt, size int64) error) (*Content, error) {
	c, err := Open(src)
	if err != nil {
		return nil, err
	}
	file, size := c.At, src.Info.Size
	if file != nil {
		storage.FetchEnds(src.Ctx, src.Info)
	} else {
		file, size, err = hold(src, c, min(maxHeldFile, memory.Limit(src.Ctx)))
	}
	if err == nil && size > 0 {
		err = src.Guard(func() error { return open(file, size) })
	}
	if err != nil {
		return nil, cmp.Or(c.Close(), err) // a file that changed meanwhile only seems damaged
	}
	return c, nil
}

func hold(src *source.File, r io.Reader, limit int64) (io.ReaderAt, int64, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		err = src.Errorf("%s that is compressed or piped in must fit in %d MiB; store it as a plain file first", src.FormatName, limit>>20)
	}
	return bytes.NewReader(data), int64(len(data)), err
}
