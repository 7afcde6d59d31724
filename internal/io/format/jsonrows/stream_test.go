package jsonrows

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/jsonscan"
)

func cutAll(r io.Reader, at jsonscan.Path, limit int) (records []string, err error) {
	stream, texts := NewStream(r, 1, at, limit), column.NewVector(column.StringType)
	for {
		if _, err := stream.Next(texts); err != nil {
			return records, err
		}
		records = append(records, column.Text(texts, len(records)))
	}
}

func TestOnlyRecordsAreLimited(t *testing.T) {
	long := `"` + strings.Repeat("x", 100) + `"`
	records, err := cutAll(strings.NewReader(`{"skipped":`+long+`,"rows":[1,`+long+`]}`), jsonscan.Path{{Key: "rows"}}, 50)
	if len(records) != 1 || !strings.Contains(err.Error(), "longer than the limit") {
		t.Errorf("got %q, %v", records, err)
	}
}

// FuzzStream checks that a valid array is cut into its elements however it arrives, and that an invalid one never passes for valid.
func FuzzStream(f *testing.F) {
	for _, seed := range []string{``, ` 1 , "a\\" ,{"b":["\"]",{}]},null`, "true\n,\r\n-1e3\t", `1,`, `{"a":1`, `"a`, `1 2`, `[}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, inside string) {
		text := "[" + inside + "]"
		records, err := cutAll(strings.NewReader(text), nil, 1<<20)
		slowly, slowErr := cutAll(iotest.OneByteReader(strings.NewReader(text)), nil, 1<<20)
		if !slices.Equal(records, slowly) || err.Error() != slowErr.Error() {
			t.Fatalf("at once %q, %v; by the byte %q, %v", records, err, slowly, slowErr)
		}
		var want []string
		decoder := json.NewDecoder(strings.NewReader(text))
		for decoder.InputOffset() < int64(len(text)) {
			var document json.RawMessage
			if decoder.Decode(&document) != nil {
				if errors.Is(err, io.EOF) && !slices.ContainsFunc(records, func(r string) bool { return !json.Valid([]byte(r)) }) {
					t.Fatalf("%q passes as %q", text, records)
				}
				return
			}
			elements := []json.RawMessage{document}
			if document[0] != '{' && (document[0] != '[' || json.Unmarshal(slices.Clone(document), &elements) != nil) {
				return
			}
			for _, element := range elements {
				want = append(want, string(element))
			}
		}
		if !errors.Is(err, io.EOF) || !slices.Equal(records, want) {
			t.Fatalf("%q gives %q, %v", text, records, err)
		}
	})
}
