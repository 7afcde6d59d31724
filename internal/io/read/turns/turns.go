// Package turns is the splitter of the formats whose records can only be found in order.
// Splits take turns to cut a stretch off the file, which is quick, and decode their stretches in parallel.
package turns

import (
	"cmp"
	"errors"
	"io"
	"sync/atomic"

	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/unpack"
)

// Splitter cuts a file into stretches of type S, of which each worker keeps one.
type Splitter[S any] struct {
	src     *source.File
	content *unpack.Content
	cut     func(*S) error
	decode  func(*decode.Decoder, *S) error

	turn    chan struct{} // closed when the next split may cut
	drained atomic.Bool
	counted int64
}

// New returns a splitter that closes content. Cut fills a stretch with about a split's worth of records.
// With the last it returns io.EOF, or the failure that follows them.
func New[S any](src *source.File, content *unpack.Content, cut func(*S) error, deliver func(*decode.Decoder, *S) error) *Splitter[S] {
	s := &Splitter[S]{src: src, content: content, cut: cut, decode: deliver, turn: make(chan struct{})}
	close(s.turn)
	return s
}

// Close closes the file.
func (s *Splitter[S]) Close() error { return s.content.Close() }

// Next returns splits until one of them has found the end.
func (s *Splitter[S]) Next() *decode.Split {
	if s.drained.Load() {
		return nil
	}
	turn, done, taken := s.turn, make(chan struct{}), s.content.Taken()
	split := &decode.Split{Size: taken - s.counted, Read: func(d *decode.Decoder) error {
		<-turn
		stretch := decode.Kept(d, s.src, func(*source.File) *S { return new(S) })
		filled, failure := s.fill(stretch, done)
		if !filled {
			return nil
		}
		return cmp.Or(s.decode(d, stretch), failure)
	}}
	s.turn, s.counted = done, taken
	return split
}

func (s *Splitter[S]) fill(stretch *S, done chan<- struct{}) (filled bool, err error) {
	defer close(done)
	if s.drained.Load() {
		return false, nil
	}
	err = cmp.Or(s.cut(stretch), s.src.Ctx.Err())
	s.drained.Store(err != nil)
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return true, err
}
