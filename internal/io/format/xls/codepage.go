package xls

import (
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// encodingOf returns the encoding that a BIFF5 workbook names by its Windows code page.
func encodingOf(page int) (encoding.Encoding, error) {
	name := fmt.Sprintf("windows-%d", page)
	switch page {
	case 367, 1200, 32769: // ASCII; UTF-16, which BIFF5 cannot hold but some writers name; "ANSI"
		name = "windows-1252"
	case 437, 850, 852, 855, 860, 862, 863, 865, 866:
		name = fmt.Sprintf("IBM%d", page)
	case 932:
		name = "Shift_JIS"
	case 949:
		name = "EUC-KR"
	case 950:
		name = "Big5"
	case 10000, 32768:
		name = "macintosh"
	case 65001:
		name = "UTF-8"
	}
	found, err := ianaindex.IANA.Encoding(name)
	if err != nil || found == nil {
		return nil, fmt.Errorf("the workbook's text is in code page %d, which mrspec cannot read; open it in a spreadsheet program and save it as xlsx", page)
	}
	return found, nil
}
