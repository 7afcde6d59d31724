package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"mrspec/internal/io/format"
	"mrspec/internal/plan"
)

// report is a workbook that is being written. Its sheets go into the archive one after another.
type report struct {
	*plan.Report
	plain   bool // it is just one table, whose end is the workbook's
	archive *zip.Writer
	names   []string // of the sheets, as Excel accepts them
	codes   []string // the job's number formats
	started int      // sheets
}

func openReport(out io.Writer, r *plan.Report) (*report, error) {
	b := &report{Report: r}
	return b, b.start(out)
}

func (b *report) start(out io.Writer) error {
	b.archive = zip.NewWriter(out)
	b.archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, 2) })
	for _, s := range b.Sheets {
		b.names = append(b.names, b.freeName(s.Name))
		for _, f := range s.Formats {
			if !slices.Contains(b.codes, f.Code.Text) {
				b.codes = append(b.codes, f.Code.Text)
			}
		}
	}
	_, err := b.write(b.firstParts()...)
	return err
}

// freeName numbers a name that Excel would take for an earlier sheet's.
func (b *report) freeName(name string) string {
	free := validSheetName(name, longestSheetName)
	for n := 2; slices.ContainsFunc(b.names, func(taken string) bool { return strings.EqualFold(taken, free) }); n++ {
		number := fmt.Sprintf(" (%d)", n)
		free = validSheetName(name, longestSheetName-len(number)) + number
	}
	return free
}

// write adds parts, each a name and its content, and returns the last.
func (b *report) write(parts ...[2]string) (part io.Writer, err error) {
	for _, p := range parts {
		part, err = b.archive.Create(p[0])
		if err != nil {
			return nil, err
		}
		_, err = io.WriteString(part, xml.Header+p[1])
		if err != nil {
			return nil, err
		}
	}
	return part, nil
}

// Sheet implements format.ReportWriter.
func (b *report) Sheet(s *format.Sheet) (format.BatchWriter, error) { return b.startSheet(s) }

// Close implements format.ReportWriter.
func (b *report) Close([]format.InputCount) error { return b.archive.Close() }
