package jsonrows

import (
	"io"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/jsonscan"
)

// Fault is a flaw in the structure of a stream, after which no record can be found.
type Fault struct {
	Line   int64
	Reason string
}

func (f *Fault) Error() string { return f.Reason }

// Stream cuts JSON of any size into records. It follows only brackets and strings, so that the costly
// check of each record is left to whoever reads it.
//
// The text is one document or several. A document's records are the elements of the array at a path.
// Without a path, a document that is an object is itself a record.
type Stream struct {
	cursor
	at      jsonscan.Path
	inArray bool
	first   bool // no element of the array has been passed
	count   int  // of documents
	objects int  // of documents that were records
	key     []byte
}

// NewStream returns a stream of the text in r, which starts on the given line. No record may be longer than limit.
func NewStream(r io.Reader, line int64, at jsonscan.Path, limit int) *Stream {
	return &Stream{cursor: cursor{r: r, line: line, limit: limit}, at: at}
}

// Next appends the next record to a string vector, and returns the line on which it starts.
// The error is io.EOF at the end, a *Fault, or the reader's.
func (s *Stream) Next(records *column.Vector) (line int64, err error) {
	if err := s.findRecord(); err != nil {
		return 0, err
	}
	line, start := s.line, len(records.Data)
	if err := s.pass(&records.Data); err != nil {
		return 0, err
	}
	records.AppendSpan(start, len(records.Data))
	return line, nil
}

// LoneObject reports whether the record that Next just gave is an object that makes up the whole text.
func (s *Stream) LoneObject() bool { return s.count == 1 && s.objects == 1 && s.peek() == end }

func (s *Stream) findRecord() error {
	for {
		if s.inArray {
			more, err := s.nextMember(s.first, ']')
			s.first = false
			if more || err != nil {
				return err
			}
			if err := s.leave(); err != nil {
				return err
			}
		}
		switch c := s.peek(); {
		case c == end:
			return s.err
		case c == '{' && len(s.at) == 0:
			s.count, s.objects = s.count+1, s.objects+1
			return nil
		case c != '{' && c != '[':
			return s.expected("an array or an object")
		}
		s.count++
		if err := s.enter(); err != nil {
			return err
		}
	}
}

// enter goes from the start of a document into the array at the path.
func (s *Stream) enter() error {
	for i, step := range s.at {
		var keys []string
		found := false
		if opener, _ := brackets(step); s.peek() == int(opener) {
			s.pos++
			var err error
			found, err = s.seek(step, true, &keys)
			if err != nil {
				return err
			}
		}
		if !found {
			return s.fault("the input's at leads nowhere: there is no %s%s", diag.Quote(s.at[:i+1].String()), diag.Suggest(step.Key, keys))
		}
	}
	if s.peek() == '[' {
		s.pos++
		s.inArray, s.first = true, true
		return nil
	}
	// Programs often write null for an empty array.
	s.key = s.key[:0]
	if s.peek() == 'n' && s.pass(&s.key) == nil && string(s.key) == "null" {
		return s.leave()
	}
	if s.peek() == end {
		return s.expected("an array")
	}
	return s.fault("the input's at must name an array, and %s is none", diag.Quote(s.at.String()))
}

// leave goes from the end of the array to the end of its document.
func (s *Stream) leave() error {
	s.inArray = false
	for i := len(s.at) - 1; i >= 0; i-- {
		step := s.at[i]
		step.Index = -1
		again, err := s.seek(step, false, nil)
		if again {
			return s.fault("the key %s stands twice in one object, so the input's at has two readings", diag.Quote(step.Key))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func brackets(step jsonscan.Step) (opener, closer byte) {
	if step.InArray {
		return '[', ']'
	}
	return '{', '}'
}

// seek passes a container's members up to the value of step, or else past the closer. It notes some of the other keys.
func (s *Stream) seek(step jsonscan.Step, first bool, others *[]string) (found bool, err error) {
	const mostNoted = 100
	_, closer := brackets(step)
	for index := 0; ; index++ {
		if more, err := s.nextMember(first && index == 0, closer); !more {
			return false, err
		}
		found = index == step.Index
		if !step.InArray {
			key, err := s.passKey()
			if err != nil {
				return false, err
			}
			found = key == step.Key
			if others != nil && index < mostNoted {
				*others = append(*others, diag.Shorten(key))
			}
		}
		if found {
			return true, nil
		}
		if err := s.pass(nil); err != nil {
			return false, err
		}
	}
}

func (s *Stream) nextMember(first bool, closer byte) (more bool, err error) {
	switch c := s.peek(); {
	case c == int(closer):
		s.pos++
		return false, nil
	case first:
		return true, nil
	case c == ',':
		s.pos++
		s.peek()
		return true, nil
	default:
		return false, s.expected("a comma or " + string(rune(closer)))
	}
}

func (s *Stream) passKey() (string, error) {
	if s.peek() != '"' {
		return "", s.expected("a key in double quotes")
	}
	s.key = s.key[:0]
	if err := s.pass(&s.key); err != nil {
		return "", err
	}
	key, _, err := jsonscan.At(s.key, nil)
	if err != nil {
		return "", s.fault("%v", err)
	}
	if s.peek() != ':' {
		return "", s.expected("a colon")
	}
	s.pos++
	return string(key), nil
}
