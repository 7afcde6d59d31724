package textfile

import (
	"bytes"

	"golang.org/x/text/transform"
)

// endsLinesInCR reports whether the lines end in a carriage return alone, as Excel for Mac saves them.
// Line feeds may still stand in quoted cells, and an editor may have added one at the very end.
func (t *Text) endsLinesInCR() bool {
	const enough = 256 << 10 // for a long line with a stray CR in it to end
	if first, _, _ := bytes.Cut(t.Head, []byte{'\n'}); bytes.IndexByte(first, '\r') == len(first)-1 && len(first) < len(t.Head) {
		return false
	}
	for {
		returns, feed := t.firstBareFeed()
		switch {
		case feed >= 0 && (feed < len(t.Head)-1 || t.Src.KeepsBlank || t.Head[feed-min(feed, 1)] == '\r'):
			return false
		case len(t.Head) >= enough || !t.fill():
			return returns
		}
	}
}

// firstBareFeed returns where Head has its first line feed outside quotes, or -1, and whether a CR with text after it comes before.
func (t *Text) firstBareFeed() (returns bool, feed int) {
	quoted, hasQuotes := false, t.Src.Takes("quote")
	for i, c := range t.Head {
		switch {
		case c == '\n' && !quoted:
			return returns, i
		case c == '\r' && !quoted && i+1 < len(t.Head) && t.Head[i+1] != '\r' && t.Head[i+1] != '\n':
			returns = true
		case c == '"' && hasQuotes:
			quoted = !quoted
		}
	}
	return returns, -1
}

// returnsToFeeds turns each CR, and each CRLF, into a line feed.
type returnsToFeeds struct{ afterCR bool }

func (r *returnsToFeeds) Reset() { r.afterCR = false }

func (r *returnsToFeeds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		if c == '\r' {
			dst[written] = '\n'
			written++
		} else if c != '\n' || !r.afterCR {
			dst[written] = c
			written++
		}
		r.afterCR = c == '\r'
	}
	return written, read, nil
}

// CarriageReturns returns the failure of a file in which only some lines end in CR alone.
func (t *Text) CarriageReturns() error {
	return t.Src.Errorf(`some of its lines end in a carriage return (CR) alone, and others do not; save it with one kind of line end, or convert it with tr '\r' '\n'`)
}
