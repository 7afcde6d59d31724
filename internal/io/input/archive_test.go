package input_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zlib"
	"github.com/pierrec/lz4/v4"

	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// zipped packs names and contents, given by turns. Every other member is stored as it is.
func zipped(members ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		member, _ := w.CreateHeader(&zip.FileHeader{Name: members[i], Method: zip.Deflate * uint16(1-i/2%2)})
		_, _ = io.WriteString(member, members[i+1])
	}
	_ = w.Close()
	return out.String()
}

func TestArchives(t *testing.T) {
	plain, one := plan.Input{}, zipped("t.csv", "a\n1\n")
	piped := packedBy(func(out io.Writer) io.WriteCloser {
		w, header := zip.NewWriter(out), &zip.FileHeader{Name: "t.csv"}
		header.SetMode(fs.ModeNamedPipe)
		member, _ := w.CreateHeader(header)
		return struct {
			io.Writer
			io.Closer
		}{member, w}
	}, "a\n2\n")
	runCases(t, []readCase{
		{"piped into zip", plain, files{"x.zip": one, "y.zip": piped}, lines("a", "2: 1", "2: 2")},
		{"a name from Windows", declare(plain, "a int"), files{"x.zip": zipped("gr\x94\xe1e.csv", "a\nx\n")}, lines("a", "error: x.zip/größe.csv:2…")},
		{"what desktops add", plain, files{"x.zip": zipped(`d\Thumbs.db`, "\x00", `d\desktop.ini`, "[a]", "d/Icon\r", "", `d\T.CSV`, "a\r\n1\r\n")}, lines("a", "2: 1")},
		{"a flipped bit", plain, files{"x.zip": strings.Replace(zipped("e.csv", "", "t.csv", "a\n1234\n"), "1234", "1235", 1)}, lines("a", "2: 1235", "error: x.zip/t.csv…checksum")},
		{"cut off", plain, files{"x.zip": one[:len(one)-30]}, lines("error: x.zip…cut off")},
		{"in another", plain, files{"x.zip": zipped("y.zip", one)}, lines(`error: x.zip…another archive, "y.zip"`)},
		{"one name twice", plain, files{"x.zip": zipped("t.csv", "a\n1\n", "t.csv", "a\n2\n")}, lines("error: x.zip…two files")},
		{"beside its own files", plain, files{"x.zip": one, "x/t.csv": "a\n1\n"}, lines("error: x/t.csv seems to be x.zip/t.csv unpacked")},
	})

	content := files{"x.zip": zipped("b.csv", "a\n2\n", `old\c.csv`, "a\n3\n", "a.csv.gz", gzipped("a\n1\n"), "__MACOSX/._b.csv", "\x00\x05", "empty/", "", "README", "text"), "y.csv": "a\n4\n"}
	for path, want := range map[string][]string{
		"x.zip/**/*.csv*": lines("2: 1", "2: 2", "2: 3"),
		"*.zip/b.csv":     lines("2: 2"),
		"x.zip/old":       lines("2: 3"),
		"**/*.csv":        lines("2: 4"),
	} {
		in := inputOver(t, plain, content)
		in.Paths[0].Text = path
		runCases(t, []readCase{{path, *in, nil, append(lines("a"), want...)}})
	}
}

func packedBy[W io.WriteCloser](create func(io.Writer) W, text string) string {
	var out bytes.Buffer
	w := create(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// hadoopBlock packs the chunks of one block.
func hadoopBlock(pack func([]byte) []byte, chunks ...string) string {
	block := binary.BigEndian.AppendUint32(nil, uint32(len(strings.Join(chunks, ""))))
	for _, chunk := range chunks {
		packed := pack([]byte(chunk))
		block = append(binary.BigEndian.AppendUint32(block, uint32(len(packed))), packed...)
	}
	return string(block)
}

func snappyChunk(plain []byte) []byte { return s2.EncodeSnappy(nil, plain) }

func lz4Chunk(plain []byte) []byte {
	packed := make([]byte, lz4.CompressBlockBound(len(plain)))
	n, _ := lz4.CompressBlock(plain, packed, nil)
	return packed[:n]
}

func TestCompressions(t *testing.T) {
	const xz = "\xfd\x37\x7a\x58\x5a\x00\x00\x01\x69\x22\xde\x36\x02\x00\x21\x01\x16\x00\x00\x00\x74\x2f\xe5\xa3\x01\x00\x05\x61\x0a\x31\x0a\x32\x0a\x00\x00\x00\x80\xc2\x7f\x70\x00\x01\x1a\x06\xc5\xea\xc8\x79\x90\x42\x99\x0d\x01\x00\x00\x00\x00\x01\x59\x5a"
	for name, content := range map[string]string{
		"xz.csv.xz":          xz,
		"merged.csv.deflate": packedBy(zlib.NewWriter, "a\n1\n") + packedBy(zlib.NewWriter, "2\n"),
		"hadoop.csv.snappy":  hadoopBlock(snappyChunk, "a\n", "1") + hadoopBlock(snappyChunk) + hadoopBlock(snappyChunk, "\n2\n"),
		"hadoop.csv.lz4":     hadoopBlock(lz4Chunk, "a\n", "1") + hadoopBlock(lz4Chunk, "\n2\n"),
		"framed.csv.lz4":     packedBy(lz4.NewWriter, "a\n1\n2\n"),
		"framed.csv.snappy":  packedBy(func(w io.Writer) *s2.Writer { return s2.NewWriter(w, s2.WriterSnappyCompat()) }, "a\n1\n2\n"),
	} {
		declared := declare(plan.Input{}, "a")
		runCases(t, []readCase{{name, declared, files{name: content}, lines("a", "2: 1", "3: 2")}})
		for what, damaged := range map[string]string{"cut off": content[:len(content)-2], "plain": "a\n1\n2\n3\n4\n5\n6\n"} {
			in, columns, _ := complete(t, inputOver(t, declared, files{name: damaged}))
			if got := transcript(t, in, columns, input.Options{}); !strings.HasPrefix(got[len(got)-1], "error: "+name) {
				t.Errorf("%s, %s: got %q", name, what, got)
			}
		}
	}
}

// A sheet's merged cells take a pass of their own, which first meets the damage, here on behalf of a bad row.
func TestDamageThatABadRowFinds(t *testing.T) {
	link := `<Relationships><Relationship Id="a" Type="%s" Target="%s"/></Relationships>`
	row := func(cells ...string) string {
		return `<row><c t="str"><v>` + strings.Join(cells, `</v></c><c t="str"><v>`) + `</v></c></row>`
	}
	book := zipped(
		"_rels/.rels", fmt.Sprintf(link, "officeDocument", "book.xml"),
		"book.xml", `<workbook><sheets><sheet name="s" id="a"/></sheets></workbook>`,
		"_rels/book.xml.rels", fmt.Sprintf(link, "worksheet", "sheet.xml"),
		"sheet.xml", "<worksheet>"+row("qty", "region")+strings.Repeat(row("5", "East"), 200)+row("many")+row("5", "West")+"</worksheet>")
	damaged := files{"t.xlsx": strings.Replace(book, "West", "Best", 1)}
	in, columns, _ := complete(t, inputOver(t, declare(plan.Input{}, "qty int,region"), damaged))
	if got := transcript(t, in, columns, input.Options{}); !strings.HasPrefix(got[len(got)-1], "error: t.xlsx: the workbook is damaged") {
		t.Errorf("got %q", got[len(got)-1])
	}
}
