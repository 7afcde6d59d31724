package input

import (
	"bytes"
	"cmp"
	"io"

	"mrspec/internal/base/memory"
)

// maxHeldFile limits a binary file that arrives as a stream or compressed, and so is kept in memory.
const maxHeldFile = 1 << 30

// openBinary gives a file's content to open, unless it is empty. On success the caller closes the content.
func openBinary(src *source, open func(file io.ReaderAt, size int64) error) (*content, error) {
	c, err := openContent(src)
	if err != nil {
		return nil, err
	}
	file, size := c.at, src.file.Size
	if file == nil {
		file, size, err = hold(src, c, min(maxHeldFile, memory.Process()))
	}
	if err == nil && size > 0 {
		err = src.guard(func() error { return open(file, size) })
	}
	if err != nil {
		return nil, cmp.Or(c.close(), err) // a file that changed meanwhile only seems damaged
	}
	return c, nil
}

func hold(src *source, r io.Reader, limit int64) (io.ReaderAt, int64, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		err = src.errorf("%s that is compressed or piped in must fit in %d MiB; store it as a plain file first", src.formatName, limit>>20)
	}
	return bytes.NewReader(data), int64(len(data)), err
}
