package decode

// Splitter cuts one file into splits.
type Splitter interface {
	// Next returns the file's next split, or nil. It has one caller at a time and should be quick:
	// failures, and work that takes time, belong in the split's Read.
	Next() *Split
	// Close is called once: when Next has returned nil and all splits have been read, or when reading is given up.
	Close() error
}

// Split is a stretch of an input that one worker reads: a part of a file, or several small files.
type Split struct {
	// Size is how much of the stored files the split covers. Over all splits it adds up to their sizes.
	Size int64
	// Read delivers the split's rows to a worker's decoder.
	Read func(*Decoder) error
}

// Divisible is a splitter that can be entered in the middle. Both methods come before the first Next.
type Divisible interface {
	Outline(Part) Outline
	Narrow(Part)
}

// Part is the bytes of a file from From up to To. From is on line Line, or is 0.
type Part struct{ From, To, Line int64 }

// Outline is what a part looks like without those before it. The zero Outline says that the file cannot be cut.
type Outline struct {
	Cuttable bool
	Lines    int64    // that end in the part; for the first, counted from the top of the file
	Entries  [2]Entry // if the part starts outside quotes, and inside
}

// Entry is one way to enter a part.
type Entry struct {
	Found        bool  // a record starts in the part
	Start, Lines int64 // the first one's offset in the file, and how many of the part's lines are above it
	EndsQuoted   bool
}
