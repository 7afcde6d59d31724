package output

import (
	"mrspec/internal/base/column"
	"mrspec/internal/io/storage/commit"
)

// Sink takes the rows of one output, in two halves: every worker encodes batches, and one caller at a time
// writes their bytes in row order. Unless the sink Streams, nothing shows before Set.Commit.
type Sink interface {
	// NewEncoder returns an encoder for one worker.
	NewEncoder() Encoder
	// Write takes any number of whole results of Encoder.Append. It does not keep chunk.
	Write(chunk []byte) error
	// Close ends the rows. It must be called even if there were none.
	Close() error
	// Streams reports whether what is written cannot be taken back, as on standard output.
	Streams() bool
	// Remote describes the sink to other processes, which encode its rows. At most this many write them.
	Remote(writers int) *Remote
}

// Encoder turns batches into the bytes that its Sink takes. It is for one goroutine.
type Encoder interface {
	// Append appends the rows of b, which has the output's Layout.
	// If a row cannot be written, it appends those before it and returns the error.
	Append(dst []byte, b *column.Batch) ([]byte, error)
}

// Adopter is a Sink that other processes can write too, through Remote.Write, unless it Streams.
// The encoded rows of any other sink must come back to its own Write.
type Adopter interface {
	// Adopt takes the files of one attempt at each share, in place of Write and Close.
	Adopt(shares []commit.Written) error
}
