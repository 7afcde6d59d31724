// Package xlsx reads and writes the workbooks of Excel 2007 and later, a row at a time.
//
// The tests compare with excelize. It is not used here because it puts large sheets in temporary files, and decodes them with encoding/xml.
package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/format/sheet"
	"mrspec/internal/io/storage"
)

// The size of a sheet, and the length of a cell's text in UTF-16 units.
const (
	MaxRows       = 1 << 20
	MaxColumns    = 1 << 14
	MaxCellLength = 1<<15 - 1
)

// book is a workbook's archive, and what its sheets share.
type book struct {
	parts   map[string]*zip.File // by partKey
	styles  sheet.Styles
	strings sheet.Strings
	names   []string
	hidden  []bool
	paths   []string // of the sheets' parts
	stale   bool     // it asks to be computed when it is opened
}

// Open reads a workbook's list of sheets, its styles and its shared strings.
func Open(file io.ReaderAt, size int64) (sheet.Book, error) {
	if err := sheet.CheckContent(file, "xlsx"); err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked to disk
		return nil, sheet.Damaged("%v", err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	b := &book{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		b.parts[partKey(part.Name)] = part
	}
	main, err := b.mainPart()
	if err != nil {
		return nil, err
	}
	if err := b.readWorkbook(main); err != nil {
		return nil, err
	}
	return b, nil
}

// heldSize returns about how much memory an open workbook takes: the size of its shared strings, which go by their usual name.
func heldSize(file io.ReaderAt, size int64) (held int64) {
	archive, _ := zip.NewReader(file, size) // opening the workbook reports a failure
	if archive == nil {
		return 0
	}
	for _, part := range archive.File {
		if strings.Contains(partKey(part.Name), "sharedstrings") {
			held += int64(min(part.UncompressedSize64, sheet.MaxHeldSize))
		}
	}
	return held + held/4
}

func (b *book) Sheets() []string { return b.names }

func (b *book) Hidden(index int) bool { return b.hidden[index] }

// partKey makes the spellings of a part's name equal.
func partKey(name string) string {
	return path.Join("/", strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

// open relies on archive/zip to fail if a part is longer than it claims. A part needs no closing.
func (b *book) open(name string, limit int64) (io.Reader, error) {
	part := b.parts[partKey(name)]
	if part == nil {
		return nil, sheet.Damaged("its part %s is missing", diag.Quote(name))
	}
	if part.UncompressedSize64 > uint64(limit) {
		return nil, sheet.TooLarge("the workbook's part "+diag.Quote(name), limit)
	}
	r, err := part.Open()
	if err != nil {
		return nil, sheet.Damaged("%v", err)
	}
	return r, nil
}

func decodePart[T any](b *book, name string, content *T) error {
	r, err := b.open(name, sheet.HeldLimit())
	if err != nil {
		return err
	}
	if err := xml.NewDecoder(r).Decode(content); err != nil {
		if storage.IsPassing(err) {
			return err
		}
		return sheet.Damaged("%s: %s", diag.Quote(name), diag.Escape(diag.Shorten(err.Error())))
	}
	return nil
}

// link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// links returns a part's links, with the last word of each type and with absolute targets.
func (b *book) links(part string) ([]link, error) {
	var content struct {
		Links []link `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	if err := decodePart(b, folder+"_rels/"+name+".rels", &content); err != nil {
		return nil, err
	}
	for i := range content.Links {
		l := &content.Links[i]
		l.Type = path.Base(l.Type)
		if !path.IsAbs(l.Target) {
			l.Target = path.Join(folder, l.Target)
		}
	}
	return content.Links, nil
}

func (b *book) mainPart() (string, error) {
	notWorkbook := errors.New("the file is not an xlsx workbook but another kind of zip archive")
	if b.parts["/_rels/.rels"] == nil {
		return "", notWorkbook
	}
	links, err := b.links("/")
	if err != nil {
		return "", err
	}
	for _, l := range links {
		switch {
		case l.Type != "officeDocument":
		case path.Ext(l.Target) == ".bin":
			return "", errors.New("the file is not an xlsx workbook but an xlsb one; open it in a spreadsheet program and save it as xlsx")
		default:
			return l.Target, nil
		}
	}
	return "", notWorkbook
}

func (b *book) readWorkbook(part string) error {
	var content struct {
		XMLName    xml.Name
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			State string `xml:"state,attr"`
			Name  string `xml:"name,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := decodePart(b, part, &content); err != nil {
		return err
	}
	if content.XMLName.Local != "workbook" {
		return errors.New("the file is not a workbook but another kind of Office document")
	}
	b.styles.From1904, b.stale = content.Properties.From1904, content.Calculation.OnLoad
	links, err := b.links(part)
	if err != nil {
		return err
	}
	byID := map[string]link{}
	for _, l := range links {
		byID[l.ID] = l
		switch {
		case b.parts[partKey(l.Target)] == nil: // writers link to shared strings that they had no need to write
		case l.Type == "styles":
			err = b.readStyles(l.Target)
		case l.Type == "sharedStrings":
			err = b.readStrings(l.Target)
		}
		if err != nil {
			return err
		}
	}
	for _, s := range content.Sheets {
		switch l, linked := byID[s.Link]; {
		case !linked && s.Link != "":
			return sheet.Damaged("its sheet %s is missing", diag.Quote(s.Name))
		case l.Type == "worksheet": // not a chart or a macro
			b.hidden = append(b.hidden, s.State == "hidden" || s.State == "veryHidden")
			b.names, b.paths = append(b.names, string(decodeCodes([]byte(s.Name)))), append(b.paths, l.Target)
		}
	}
	return nil
}

func (b *book) readStyles(part string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var content struct {
		Formats []format `xml:"numFmts>numFmt"`
		Styles  []format `xml:"cellXfs>xf"`
	}
	if err := decodePart(b, part, &content); err != nil {
		return err
	}
	for _, f := range content.Formats {
		b.styles.DefineFormat(f.ID, f.Code)
	}
	for _, s := range content.Styles {
		b.styles.AddStyle(s.ID)
	}
	return nil
}

func (b *book) readStrings(part string) error {
	r, err := b.open(part, sheet.HeldLimit())
	if err != nil {
		return err
	}
	b.strings.Reserve(int(b.parts[partKey(part)].UncompressedSize64))
	var text []byte
	s := newScanner(r)
	for s.next() {
		if s.starts("si") {
			text = appendRichText(text[:0], s, "si")
			b.strings.Add(text)
		}
	}
	return s.err
}
