package input_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

func xmlFile(text string) files { return files{"t.xml": text} }

func reaching(path string) func(*plan.Field) { return func(f *plan.Field) { f.At = path } }

func TestXML(t *testing.T) {
	rows := plan.Input{At: "row"}
	ab := declare(rows, "a,b int")
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	runCases(t, []readCase{
		{"attributes and elements", ab, xmlFile("<t>\n<row a='x' b=\"1\"/>\n<g><row><b> 2 </b><a>y</a></row></g>\n<row/></t>"), lines("a|b", "2: x|1", "3: y|2", "4: ∅|∅")},
		{"references", ab, xmlFile(`<row a="&lt;&#233;&#x1F600;&amp;amp;>"/>`), lines("a|b", "1: <é😀&amp;>|∅")},
		{"markup in text", ab, xmlFile(`<row><a>x<!-- <row/> --><![CDATA[<row>&]]><i>y</i><?p <row/>?></a></row>`), lines("a|b", "1: x<row>&y|∅")},
		{"line ends", ab, xmlFile("<t><row><a>x\r\ny</a></row><row a='x\r\ny&#10;z'/></t>"), lines("a|b", "1: x\ny|∅", "2: x y\nz|∅")},
		{"prefixes", ab, xmlFile(`<n:t xmlns:n="u"><n:row xmlns:a="v"><n:b>1</n:b></n:row></n:t>`), lines("a|b", "1: ∅|1")},
		{"a row in a row", ab, xmlFile(`<row a="x"><row a="y"/></row>`), lines("a|b", "1: x|∅", "1: y|∅")},
		{"those under one parent", declare(plan.Input{At: "u.row"}, "a"), xmlFile(`<t><row a="x"/><u><row a="y"/></u></t>`), lines("a", "1: y")},
		{"paths", declare(rows, "id,first,all list(int),own", reaching("u.@id"), reaching("n[0]"), reaching("n"), reaching("$")),
			xmlFile(`<row><u id="7"/><n>1</n><n>2</n></row>`), lines("id|first|all|own", "1: 7|1|[1,2]|12")},
		{"exact names", declare(rows, "own,other", reaching(":a"), reaching("m:a")), xmlFile(`<t><row><a>x</a><m:a>y</m:a></row><row><m:a>z</m:a><A>w</A></row></t>`),
			lines("own|other", "1: x|y", "1: ∅|z")},
		{"a name that outranks another in every row", ab, xmlFile(`<row a="y"><m:a>z</m:a><a>x</a></row>`), lines("a|b", "1: x|∅")},
		{"a number in an element of its own", ab, xmlFile("<row><b>\n<n>1<!-- -->2</n>\n<none/></b></row>"), lines("a|b", "1: ∅|12")},
		{"its declared encoding", ab, xmlFile(encoded(charmap.Windows1252, `<?xml version="1.0" encoding="windows-1252"?><row a="é€"/>`)), lines("a|b", "1: é€|∅")},
		{"UTF-16", ab, xmlFile(encoded(utf16, `<?xml version="1.0" encoding="UTF-16"?><row a="é"/>`)), lines("a|b", "1: é|∅")},
		{"documents that were joined", ab, xmlFile("<?xml version='1.0'?><t><row b='1'/></t>\n\uFEFF<?xml version='1.0'?><t><row b='2'/></t>"), lines("a|b", "1: ∅|1", "2: ∅|2")},
		{"no rows", declare(plan.Input{At: "order"}, "a"), xmlFile(`<t><orders count="0"/></t>`), lines("a")},
		{"compressed", ab, files{"t.xml.gz": gzipped(`<row b="1"/>`)}, lines("a|b", "1: ∅|1")},

		{"a repeat", ab, xmlFile(`<row><a>x</a><a>y</a></row>`), lines("a|b", "error: t.xml:1…list(string)")},
		{"a name with a rival", ab, xmlFile(`<t><row><m:a>z</m:a></row><row><a>x</a><m:a>y</m:a></row></t>`), lines(`error: …write ":a" or "m:a"`)},
		{"an attribute as a rival", ab, xmlFile(`<t><row a="y"><a>x</a></row><row a="z"/></t>`), lines(`error: …write ":a" or "@:a"`)},
		{"a number of two parts", ab, xmlFile(`<row><b><units>12</units><cents>50</cents></b></row>`), lines("a|b", "error: t.xml:1…several values")},
		{"no number", ab, xmlFile("<t><row b='1'/>\n<row b='x1'/></t>"), lines("a|b", "1: ∅|1", "error: t.xml:2…x1")},
		{"an entity", ab, xmlFile(`<!DOCTYPE t [<!ENTITY e SYSTEM "other.txt">]><row><a>&e;</a></row>`), lines("a|b", "error: …needs a DTD")},
		{"a bare ampersand", ab, xmlFile(`<row><a>A & B</a></row>`), lines("a|b", "error: …&amp;")},
		{"cut off", ab, xmlFile("<t><row b='1'/>\n<row b='2'/>"), lines("a|b", "1: ∅|1", "2: ∅|2", "error: t.xml:2…cut off")},
		{"crossed tags", ab, xmlFile("<t><row b='1'/>\n<row><a></row></t>"), lines("a|b", "1: ∅|1", `error: t.xml:2…"</a>" should`)},
		{"invalid bytes", ab, xmlFile("<row a='\xe9'/>"), lines("a|b", "error: …encoding")},
		{"too deep", ab, xmlFile(strings.Repeat("<t>", 1001)), lines("a|b", "error: …1000 deep")},
		{"a mistyped row", declare(plan.Input{At: "rows"}, "a"), xmlFile(`<t><row a="x"/></t>`), lines("a", `error: …at: "row"`)},
		{"a mistyped field", declare(rows, "amuont"), xmlFile(`<row amount="1"/>`), lines(`error: …did you mean at: "@amount"`)},
		{"nothing declared", plan.Input{}, xmlFile(`<row/>`), lines("error: …mrspec init")},
	})
}

// libraryRows returns the text of each element r, as encoding/xml reads them.
func libraryRows(document string) (rows []string, ok bool) {
	decoder := xml.NewDecoder(strings.NewReader(document))
	var open []int // for each element its row, or -1
	for {
		token, err := decoder.Token()
		switch t := token.(type) {
		case nil:
			return rows, errors.Is(err, io.EOF)
		case xml.StartElement:
			open = append(open, -1)
			if t.Name.Local == "r" {
				open[len(open)-1], rows = len(rows), append(rows, "")
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			for _, row := range open {
				if row >= 0 {
					rows[row] += string(t)
				}
			}
		case xml.Directive:
			return nil, false // the library takes any <! for one
		}
	}
}

// FuzzXML checks that the way a document is cut changes nothing, and that rows are what the standard library finds.
func FuzzXML(f *testing.F) {
	f.Add("<t>\n<r a='>'>x&amp;<b>y</b><r>z\r\n</r></r><!-- <r/> --><n:r><![CDATA[<r>]]>&#65;</n:r><r/></t>", uint8(3))
	f.Add(`<?xml version="1.0"?><!DOCTYPE t [<!ELEMENT t ANY>]><t><r>a</r`, uint8(1))
	f.Fuzz(func(t *testing.T, document string, splitSize uint8) {
		in, want, err := complete(t, inputOver(t, declare(plan.Input{At: "r", Trim: new(false)}, "text", reaching("$")), xmlFile(document)))
		if err != nil {
			return
		}
		got := transcript(t, in, want, input.Options{})
		if cut := transcript(t, in, want, input.Options{SplitSize: int64(splitSize) + 1}); !slices.Equal(cut, got) {
			t.Fatalf("got %q whole, and %q in splits", got, cut)
		}
		expected, ok := libraryRows(document)
		if !ok || !utf8.ValidString(document) || len(got) > 0 && strings.HasPrefix(got[len(got)-1], "error: ") {
			return
		}
		for i, line := range got {
			_, text, _ := strings.Cut(line, ": ")
			got[i] = strings.TrimPrefix(text, "∅")
		}
		if !slices.Equal(got, expected) {
			t.Fatalf("got %q, and the library %q", got, expected)
		}
	})
}

func TestLongXMLInSplitsAndPieces(t *testing.T) {
	var document strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&document, "<row a='%d'>\n<b>%s</b></row>", i, strings.Repeat("x", i%50))
	}
	declared := inputOver(t, declare(plan.Input{At: "row"}, "a int,b"), xmlFile("<t>"+document.String()+"</t>"))
	readInPieces(t, declared, 1000)
	in, want := mustComplete(t, declared)
	got := transcript(t, in, want, input.Options{SplitSize: 1000})
	if len(got) != 5000 || got[4951] != "4952: 4951|x" {
		t.Errorf("got %d rows, which end in %q", len(got), got[len(got)-1:])
	}
}

func TestXMLCharacters(t *testing.T) {
	in := declare(plan.Input{At: "r"}, "a")
	row := func(text string) files { return files{"t.xml": "<r><a>" + text + "</a></r>"} }
	runCases(t, []readCase{
		{"halves of an emoji", in, row("&#55357;&#56832;&#xD83D;&#xDE00;!"), lines("a", "1: 😀😀!")},
		{"a lone half", in, row("&#55357;&amp;"), lines("a", `error: t.xml:1…"&#55357;" is only half`)},
		{"a page's encoding in a text", in, row(`<![CDATA[<meta charset="latin1">ä]]>`), lines("a", `1: <meta charset="latin1">ä`)},
	})
}

func TestARowOfXMLHasALimitOfParts(t *testing.T) {
	declared := declare(plan.Input{At: "r", SkipBadRows: true}, "a")
	in, columns := mustComplete(t, inputOver(t, declared, files{"t.xml": "<r a='1'/>\n<r>" + strings.Repeat("<b/>", 1<<20) + "</r>"}))
	compare(t, transcript(t, in, columns, input.Options{}), lines("1: 1", "error: t.xml:2…limit of 1048576 elements"))
}
