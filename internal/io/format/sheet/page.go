package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"mrspec/internal/io/read/textfile"
)

// pageReader reads the tables of a web page as Excel does: one under another, in one sheet.
type pageReader struct {
	file   *textfile.Text
	tokens *html.Tokenizer
	notes  *sheetNotes

	tables    []pageTable // that are open
	hasTable  bool
	row, done markupRow
	isDone    bool
	inRow     bool
	cell      []byte
	column    int   // of the open cell, or -1
	free      int   // the first column that the row has not used
	covered   []int // for each column, the last row that a cell above reaches down to
	inScript  bool
}

// pageTable is an open table. One may lie in a cell of another only to lay out the page, with nothing beside it.
type pageTable struct{ holdsTable bool }

func newPageReader(file *textfile.Text, notes *[]*sheetNotes) markupReader {
	p := &pageReader{file: file, tokens: html.NewTokenizer(file), notes: &sheetNotes{name: "Sheet1"}, column: -1}
	p.tokens.SetMaxBuf(maxMarkupToken)
	*notes = append(*notes, p.notes)
	return p
}

func (p *pageReader) next() (int, Row, error) {
	for p.isDone = false; !p.isDone; {
		var err error
		switch kind := p.tokens.Next(); kind {
		case html.ErrorToken:
			err = p.end(p.tokens.Err())
		case html.TextToken:
			err = p.addText(p.tokens.Text())
		case html.StartTagToken, html.SelfClosingTagToken:
			err = p.startTag(kind == html.SelfClosingTagToken)
		case html.EndTagToken:
			err = p.endTag()
		default:
		}
		if err != nil {
			return 0, Row{}, err
		}
	}
	return 0, p.done.Row, nil
}

func (p *pageReader) end(err error) error {
	switch {
	case errors.Is(err, html.ErrBufferExceeded):
		return fmt.Errorf("the web page has a tag or a text of more than the limit of %d MiB", maxMarkupToken>>20)
	case !errors.Is(err, io.EOF):
		return err
	case !p.hasTable:
		return errors.New("the file is a web page without a table, as a login page or the frame of a workbook is; download it again, or save it as xlsx")
	case len(p.tables) > 0:
		return Damaged("it is a web page that ends inside a table")
	default:
		return io.EOF
	}
}

// addText makes one space of any white space, as a browser does.
func (p *pageReader) addText(text []byte) error {
	if p.column < 0 || p.inScript {
		return nil
	}
	for _, c := range text {
		if strings.IndexByte(" \t\r\n\f", c) < 0 {
			p.cell = append(p.cell, c)
		} else if n := len(p.cell); n > 0 && p.cell[n-1] != ' ' && p.cell[n-1] != '\n' {
			p.cell = append(p.cell, ' ')
		}
	}
	return p.row.checkSize(len(p.cell))
}

func (p *pageReader) startTag(closesItself bool) error {
	name, _ := p.tokens.TagName()
	switch string(name) {
	case "script", "style":
		p.inScript = !closesItself
	case "br":
		p.cell = append(bytes.TrimRight(p.cell, " "), '\n')
		return p.row.checkSize(len(p.cell))
	case "p", "div", "li":
		p.breakLine()
	case "table":
		return p.startTable()
	case "tr":
		err := p.endRow()
		if n := len(p.tables); n > 0 {
			p.tables[n-1].holdsTable = false
			p.startRow()
		}
		return err
	case "td", "th":
		return p.startCell()
	}
	return nil
}

func (p *pageReader) breakLine() {
	if !bytes.HasSuffix(p.cell, []byte{'\n'}) {
		p.cell = append(bytes.TrimRight(p.cell, " "), '\n')
	}
}

func (p *pageReader) endTag() error {
	name, _ := p.tokens.TagName()
	switch string(name) {
	case "script", "style":
		p.inScript = false
	case "p", "div", "li":
		p.breakLine()
	case "td", "th":
		return p.endCell()
	case "tr":
		return p.endRow()
	case "thead", "tbody", "tfoot":
		p.covered = p.covered[:0]
		return p.endRow()
	case "table":
		err := p.endRow()
		p.tables, p.covered = p.tables[:max(len(p.tables)-1, 0)], p.covered[:0]
		return err
	}
	return nil
}

var errTableInRow = errors.New("the web page has a table beside other cells of a row, so its columns are not clear; open it in a spreadsheet program and save it as xlsx")

func (p *pageReader) startTable() error {
	switch {
	case len(p.tables) == maxMarkupDepth:
		return fmt.Errorf("the web page nests more than the limit of %d tables", maxMarkupDepth)
	case p.column >= 0 && len(p.row.Cells) > 0:
		return errTableInRow
	}
	inCell := p.column >= 0
	err := p.endRow()
	if inCell {
		p.tables[len(p.tables)-1].holdsTable = true
	}
	p.tables, p.hasTable, p.covered = append(p.tables, pageTable{}), true, p.covered[:0]
	return err
}

func (p *pageReader) startRow() {
	p.row.reset(p.row.Number + 1)
	p.inRow, p.free = true, 0
}

func (p *pageReader) startCell() error {
	if err := p.endCell(); err != nil || len(p.tables) == 0 {
		return err
	}
	if !p.inRow {
		p.startRow()
	}
	across, down := 1, 1
	for more := true; more; {
		var key, value []byte
		key, value, more = p.tokens.TagAttr()
		if n, err := strconv.Atoi(string(bytes.TrimSpace(value))); err == nil && n > 0 && string(key) == "colspan" {
			across = min(n, maxColumns)
		} else if err == nil && n >= 0 && string(key) == "rowspan" {
			down = min(cmp.Or(n, maxRows), maxRows) // 0 reaches to the end
		}
	}
	for p.free < len(p.covered) && p.covered[p.free] >= p.row.Number {
		p.free++
	}
	p.column, p.free, p.cell = p.free, p.free+across, p.cell[:0]
	if p.column >= maxColumns {
		return fmt.Errorf("row %d has more than the limit of %d columns", p.row.Number, maxColumns)
	}
	bottom := p.row.Number + down - 1
	for i := p.column; down > 1 && i < p.free; i++ {
		p.covered = append(p.covered, make([]int, max(i+1-len(p.covered), 0))...)
		p.covered[i] = bottom
	}
	return p.notes.merges.Add(p.column, p.row.Number, bottom, HeldLimit())
}

func (p *pageReader) endCell() error {
	column := p.column
	if column < 0 {
		return nil
	}
	p.column = -1
	text := bytes.TrimSpace(bytes.ReplaceAll(p.cell, []byte("\u00a0"), []byte(" ")))
	// Exports write ="0123" to keep Excel from dropping the zero.
	if inside, found := bytes.CutPrefix(text, []byte(`="`)); found && bytes.IndexByte(inside, '"') == len(inside)-1 && len(inside) > 0 {
		text = inside[:len(inside)-1]
	}
	if len(text) > 0 && p.tables[len(p.tables)-1].holdsTable {
		return errTableInRow
	}
	text, err := p.row.keep(p.file, text)
	p.row.Set(column, Cell{Kind: Text, Text: text})
	return err
}

func (p *pageReader) endRow() error {
	err := p.endCell()
	if p.inRow && len(p.row.Cells) > 0 {
		number := p.row.Number
		p.row, p.done, p.isDone = p.done, p.row, true
		p.row.reset(number)
	}
	p.inRow = false
	return err
}
