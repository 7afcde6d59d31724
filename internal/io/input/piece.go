package input

import (
	"cmp"
	"context"
	"math"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/unpack"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// Piece is a stretch of an input as plain data, which any process can read on its own: some files, or a part of one.
//
// Unlike a Split, it cannot ask its neighbour where a record starts or on which line. So each part that Draft
// proposes is first given to OutlinePart, and Settle then moves the cuts to where records start.
type Piece struct {
	Files []storage.File
	Part  *decode.Part // nil for whole files
}

// Draft cuts files, none a stream, into pieces of about size bytes.
func Draft(in *plan.Input, files []storage.File, size int64) []Piece {
	var pieces []Piece
	room := int64(0) // in the last piece
	for _, file := range files {
		f, err := formatOf(in, file.TypedName())
		if err != nil || file.Size <= size || f.Reader.Costly || unpack.IsPacked(file) {
			work := fileCost + file.Size
			if work > room {
				pieces, room = append(pieces, Piece{}), size
			}
			last := &pieces[len(pieces)-1]
			last.Files, room = append(last.Files, file), room-work
			continue
		}
		step := file.Size/((file.Size+size-1)/size) + 1
		for from := int64(0); from < file.Size; from += step {
			pieces = append(pieces, Piece{[]storage.File{file}, &decode.Part{From: from, To: from + step}})
		}
		pieces[len(pieces)-1].Part.To, room = math.MaxInt64, 0
	}
	return pieces
}

// Bytes returns how much of the stored files the piece covers.
func (p Piece) Bytes() (size int64) {
	for _, file := range p.Files {
		size += file.Size
	}
	if p.Part != nil {
		return max(min(p.Part.To, size)-p.Part.From, 0)
	}
	return size
}

// OutlinePart reads a drafted part once. A failure gives the zero Outline: reading the file meets it again, in its turn.
func OutlinePart(ctx context.Context, in *plan.Input, want plan.Columns, piece Piece) decode.Outline {
	r, err := openFiles(ctx, in, want, storage.ListingOf(piece.Files...), Options{})
	if err != nil {
		return decode.Outline{}
	}
	s, err := r.source(0).open()
	if err != nil {
		return decode.Outline{}
	}
	var outline decode.Outline
	if d, ok := s.(decode.Divisible); ok {
		outline = d.Outline(*piece.Part)
	}
	if s.Close() != nil {
		return decode.Outline{}
	}
	return outline
}

// Settle returns pieces that can be read, given a draft and the outlines of its parts in order.
func Settle(draft []Piece, outlines []decode.Outline) []Piece {
	var pieces []Piece
	for len(draft) > 0 {
		if draft[0].Part == nil {
			pieces, draft = append(pieces, draft[0]), draft[1:]
			continue
		}
		count := 1
		for draft[count-1].Part.To != math.MaxInt64 {
			count++
		}
		pieces = append(pieces, settleFile(draft[0].Files, outlines[:count])...)
		draft, outlines = draft[count:], outlines[count:]
	}
	return pieces
}

func settleFile(file []storage.File, outlines []decode.Outline) []Piece {
	last := &decode.Part{To: math.MaxInt64}
	pieces := []Piece{{file, last}}
	quoted, line := false, int64(1)
	for i, outline := range outlines {
		if !outline.Cuttable {
			return []Piece{{Files: file}}
		}
		entry := outline.Entries[column.BoolInt(quoted)]
		if i > 0 && entry.Found && entry.Start > last.From {
			last.To = entry.Start
			last = &decode.Part{From: entry.Start, To: math.MaxInt64, Line: line + entry.Lines}
			pieces = append(pieces, Piece{file, last})
		}
		quoted, line = entry.EndsQuoted, line+outline.Lines
	}
	return pieces
}

// ReadPiece is Decoder.Read for a piece that has been settled.
func ReadPiece(ctx context.Context, in *plan.Input, want plan.Columns, piece Piece, options Options, emit column.Emit, reject func(decode.BadRow) error) error {
	if in.ReadsDatabase() {
		return readDatabase(ctx, in, want, options, emit, reject)
	}
	r, err := openFiles(ctx, in, want, storage.ListingOf(piece.Files...), options)
	if err != nil {
		return err
	}
	whole := &decode.Split{Read: func(d *decode.Decoder) error { return r.readPiece(d, piece.Part) }}
	return r.NewDecoder().Read(whole, emit, reject)
}

// readPiece reads a part of the reader's one file, or with nil all its files.
func (r *Reader) readPiece(d *decode.Decoder, part *decode.Part) error {
	if part == nil {
		return r.readFiles(d, 0, r.files.Len())
	}
	src := r.source(0)
	s, err := src.open()
	if err != nil {
		return err
	}
	divided, ok := s.(decode.Divisible)
	if !ok {
		return cmp.Or(s.Close(), src.Changed())
	}
	divided.Narrow(*part)
	return d.ReadAll(s)
}
