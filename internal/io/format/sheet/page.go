package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"mrspec/internal/expr/cell"
	"mrspec/internal/io/read/textfile"
)

// pageReader reads the tables of a web page as Excel does: one under another, in one sheet.
// It goes by tokens, since html.Parse would hold the whole page.
type pageReader struct {
	file   *textfile.Text
	tokens *html.Tokenizer
	page   *html.Tokenizer // set while tokens goes over a table's foot
	notes  *sheetNotes

	tables    []pageTable // that are open
	hasCell   bool
	row, done markupRow
	isDone    bool
	inRow     bool
	cell      []byte
	stored    string // the open cell's number, where a spreadsheet program has left it beside the rounded one
	column    int    // of the open cell, or -1
	free      int    // the first column that the row has not used
	covered   []int  // for each column, the last row that a cell above reaches down to
	inScript  bool
	setApart  bool // the next text is in another style, as a footnote's mark is
}

// pageTable is an open table. One may lie in a cell of another only to lay out the page, with nothing beside it.
type pageTable struct {
	holdsTable bool
	foot       []byte // the markup of its tfoot
}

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
	case p.page != nil:
		p.tokens, p.page = p.page, nil
		return nil
	case errors.Is(err, html.ErrBufferExceeded):
		return fmt.Errorf("the web page has a tag or a text of more than the limit of %d MiB", maxMarkupToken>>20)
	case !errors.Is(err, io.EOF):
		return err
	case len(p.tables) > 0:
		return Damaged("it is a web page that ends inside a table")
	case !p.hasCell:
		return errors.New("the file is a web page without a table of cells, as a login page or the frame of a workbook is; " +
			"download it again, or save it as xlsx; if it is other XML, set format: xml")
	default:
		return io.EOF
	}
}

// addText makes one space of any white space, as a browser does.
func (p *pageReader) addText(text []byte) error {
	if p.column < 0 || p.inScript {
		return nil
	}
	const digits = "0123456789"
	if p.setApart && bytes.IndexAny(text, digits) == 0 && len(bytes.TrimRight(p.cell, digits)) < len(p.cell) {
		p.cell = append(p.cell, '^') // or 2.50 with the footnote 1 would be 2.501
	}
	p.setApart = false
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
	case "tfoot":
		return p.holdFoot()
	case "br":
		p.cell = append(bytes.TrimRight(p.cell, " "), '\n')
		return p.row.checkSize(len(p.cell))
	case "p", "div", "li":
		p.breakLine()
	case "sup", "sub", "del", "s", "strike":
		p.setApart = true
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
	case "sup", "sub", "del", "s", "strike":
		p.setApart = true
	case "td", "th":
		return p.endCell()
	case "tr":
		return p.endRow()
	case "thead", "tbody", "tfoot":
		p.covered = p.covered[:0]
		return p.endRow()
	case "table":
		return p.endTable()
	}
	return nil
}

func (p *pageReader) endTable() error {
	err := p.endRow()
	p.covered = p.covered[:0]
	if n := len(p.tables); n > 0 && len(p.tables[n-1].foot) > 0 {
		foot := string(p.tables[n-1].foot) + "</table>"
		p.page, p.tokens, p.tables[n-1].foot = p.tokens, html.NewTokenizer(strings.NewReader(foot)), nil
	} else if n > 0 {
		p.tables = p.tables[:n-1]
	}
	return err
}

// holdFoot keeps a tfoot for the end of its table. HTML 4 puts it before the body, where its total would pass for data.
func (p *pageReader) holdFoot() error {
	if err := p.endRow(); err != nil || len(p.tables) == 0 || p.page != nil {
		return err
	}
	p.covered = p.covered[:0]
	held, table := 0, &p.tables[len(p.tables)-1]
	for _, t := range p.tables[:len(p.tables)-1] {
		held += len(t.foot)
	}
	for inner := 0; held+len(table.foot) <= maxMarkupRow; {
		kind := p.tokens.Next()
		raw := p.tokens.Raw()
		name, _ := p.tokens.TagName()
		switch {
		case kind == html.ErrorToken:
			return p.end(p.tokens.Err())
		case string(name) == "table" && kind == html.StartTagToken:
			inner++
		case string(name) == "table" && inner > 0:
			inner--
		case string(name) == "table":
			return p.endTable()
		case inner == 0 && (string(name) == "tfoot" || string(name) == "tbody" || string(name) == "thead"):
			return nil
		}
		table.foot = append(table.foot, raw...)
	}
	return fmt.Errorf("the foot of a table takes more than the limit of %d MiB", maxMarkupRow>>20)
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
	p.tables, p.covered = append(p.tables, pageTable{}), p.covered[:0]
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
	p.stored, p.hasCell = "", true
	for more := true; more; {
		var key, value []byte
		key, value, more = p.tokens.TagAttr()
		if n, err := strconv.Atoi(string(bytes.TrimSpace(value))); err == nil && n > 0 && string(key) == "colspan" {
			across = min(n, maxColumns)
		} else if err == nil && n >= 0 && string(key) == "rowspan" {
			down = min(cmp.Or(n, maxRows), maxRows) // 0 reaches to the end
		} else if string(key) == "x:num" || string(key) == "sdval" { // of Excel and of LibreOffice
			p.stored = string(value)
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
	dataType := "String"
	if p.stored != "" && showsNumber(text, p.stored) {
		dataType, text = "Number", []byte(p.stored)
	}
	text, err := p.row.keep(p.file, text)
	p.row.Set(column, typedCell(dataType, text))
	return err
}

// showsNumber reports whether a cell's text is its stored number, perhaps rounded or as a percentage. A date, which is stored as one too, is not.
func showsNumber(text []byte, stored string) bool {
	x, err := strconv.ParseFloat(stored, 64)
	dress, isNumber := cell.DressOf(text)
	if err != nil || !isNumber {
		return false
	}
	if dress.Unit == "%" {
		x *= 100
	}
	digits := strings.NewReplacer(" ", "", "\u202f", "", "'", "").Replace(string(dress.Bare(text)))
	for _, plain := range []string{strings.ReplaceAll(digits, ",", ""), strings.ReplaceAll(strings.ReplaceAll(digits, ".", ""), ",", ".")} {
		if shown, err := strconv.ParseFloat(plain, 64); err == nil && math.Abs(shown-math.Abs(x)) <= max(0.5, shown/200) { // as in 1.23E+11
			return true
		}
	}
	return false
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
